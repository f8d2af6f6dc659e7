#include "observables/forces.hpp"

namespace aureole {

Forces radiation_forces(Space& space, const std::function<std::shared_ptr<Convolution>(int axis)>& derivative,
                        const Vector& dipoles, const std::function<Vector(int axis)>& incident_gradient,
                        bool by_voxel) {
  Forces forces;
  const std::vector<Complex> moments = by_voxel ? space.read(dipoles) : std::vector<Complex>{};
  forces.by_voxel.resize(moments.size() / 3);
  Vector gradient = space.make(Precision::fp64);
  for (int axis = 0; axis < 3; ++axis) {
    derivative(axis)->apply(dipoles, gradient, 1, nullptr);
    forces.scattered[axis] = space.dotc(dipoles, gradient).real() / 2;
    const Vector incident = incident_gradient(axis);
    forces.incident[axis] = space.dotc(dipoles, incident).real() / 2;
    if (!by_voxel) continue;
    space.run(Pass().set(gradient, gradient + incident));
    const std::vector<Complex> slopes = space.read(gradient);
    for (std::size_t i = 0; i < slopes.size(); ++i)
      forces.by_voxel[i / 3][axis] += (std::conj(moments[i]) * slopes[i]).real() / 2;
  }
  return forces;
}

}  // namespace aureole
