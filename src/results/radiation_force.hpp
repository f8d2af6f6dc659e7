#pragma once

#include "results/dataset.hpp"

namespace aureole {

/// From 8 pi times the force of the incident field, and -8 pi times that of the scattered one, along X, Y and the beam.
Dataset pressure_dataset(const Vec3& incident, const Vec3& scattered);
/// The arrays Ctrq.X, Ctrq.Y and Ctrq.a.
Dataset torque_dataset(const Vec3& torque);

}  // namespace aureole
