#pragma once

#include "model/plan.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// The scattering angles of the plan's plane, in degrees.
Axis plane_angles(const Plan& plan);

/// The array `mueller` on those angles.
Dataset plane_mueller_dataset(const Plan& plan, std::span<const MuellerMatrix> matrices);

}  // namespace aureole
