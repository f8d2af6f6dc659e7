#pragma once

#include "io/result_files.hpp"

namespace aureole {

enum class GeometryFormat { text, text_ext, ddscat6, ddscat7, vtk };

/// Collective.
void write_geometry(GeometryFormat format, const std::string& title, const ParticleConfig& config,
                    const Particle& particle, const Context& context, const TextSink& sink);

void write_granules(const std::string& title, const Particle::GranuleSummary& granules, const TextSink& sink);

}  // namespace aureole
