// The text of ADDA's result files.
#pragma once

#include <functional>

#include "sim/observer.hpp"
#include "sim/particle.hpp"

namespace aureole {

/// Receives a file's text piece by piece, on the root.
using TextSink = std::function<void(std::string_view)>;

std::string cross_sections_text(const CrossSections& sections, double geometric_cross_section);
std::string spectrum_text(std::span<const SweepRow> rows);
std::string orientations_text(std::span<const OrientationRow> rows);
std::string quadrature_text(const Quadrature& quadrature);

void write_amplitudes(const AngularTable& table, Threads& threads, const TextSink& sink);
void write_mueller(const AngularTable& table, Threads& threads, const TextSink& sink);

std::string_view file_stem(VoxelQuantity quantity);
/// Collective.
void write_voxel_values(VoxelQuantity quantity, std::span<const double> values, const Particle& particle,
                        const Context& context, const TextSink& sink);

/// Formats rows [0, count) of every rank in parallel, and hands them to the root's sink in order. Collective.
void write_rows(Index count, Threads& threads, Communicator& ranks,
                const std::function<void(Range, std::string&)>& format, const TextSink& sink);

}  // namespace aureole
