// Near fields and particles, for NumPy and in VTK's legacy format for ParaView.
#pragma once

#include "io/result_files.hpp"

namespace aureole {

/// For a grid of points, in version 1.0 of NumPy's format.
void write_near_field_npy(const FieldPoints& where, const Dataset& results, const std::string& ending,
                          const TextSink& sink);
void write_near_field_vtk(const FieldPoints& where, const Dataset& results, const std::string& ending, Threads& threads,
                          const TextSink& sink);

/// The box's cells with their domains, 0 outside. Collective.
void write_particle_vtk(const Particle& particle, const Context& context, const TextSink& sink);

}  // namespace aureole
