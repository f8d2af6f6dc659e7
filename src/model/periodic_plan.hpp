// What a period asks of a configuration, and adds to a plan.
#pragma once

#include "matvec/periodic_tensor.hpp"
#include "model/plan.hpp"

namespace aureole {

/// Refuses periods that are no lattice, and what a periodic target does not have.
void check_periods(const Config& config);

/// Refuses voxels that overlap their images. Collective.
void check_clear_of_images(const Config& config, const Particle& particle, Communicator& ranks);

/// Sets the plan's cell, and what its Bloch vector leaves of the matrix's symmetries.
void resolve_cell(const Config& config, Plan& plan);

PeriodicSetting periodic_setting(const Plan& plan);

/// For estimates, with or without a period: the box of a lone particle whose tensor is as large as the plan's, and the
/// cells of one whose product costs as much.
Int3 tensor_box(const Plan& plan);
double product_cells(const Plan& plan);

/// Whether an order nearly grazes. Its term then dwarfs the rest of the matrix, beyond the digits of single precision.
bool is_near_anomaly(const Plan& plan);

}  // namespace aureole
