// How a weighted sum F of results changes with the dipole moments of one solution: dF = Re sum of h . dP, with no
// conjugate. An observable adds its part of h, and gradients/ does the rest.
#pragma once

#include <map>
#include <set>

#include "results/dataset.hpp"
#include "system/solution.hpp"

namespace aureole {

inline CVec3 conj(const CVec3& a) { return {std::conj(a.x), std::conj(a.y), std::conj(a.z)}; }

/// The weights of F, by the names of arrays that observables measure. They are laid out as the arrays' values are.
using ResultWeights = std::map<std::string, std::vector<double>>;

class Adjoint {
 public:
  /// `solutions` are those of all polarizations, Y and X first, and `results` what was measured on them. The field h is
  /// wanted on the voxels of `canvas`, which has the particle's and may have empty ones.
  Adjoint(const Solution& solution, std::span<const Solution* const> solutions, const Dataset& results,
          const ResultWeights& weights, const Problem& canvas);

  /// The weights on an array that this polarization gives, with half of those on unpolarized light. Empty if none.
  std::vector<double> weights(const std::string& stem);
  double weight(const std::string& stem);
  /// Those on an array that Y and X give together.
  std::span<const double> joint_weights(const std::string& name);
  /// A complex array that this polarization gave.
  std::span<const Complex> measured(const std::string& stem) const;

  // Each adds a term to F.
  void add_extinction(double weight);
  void add_absorption(double weight);
  /// Re sum of factor . amplitude, in directions of the particle's frame.
  void add_amplitudes(std::span<const Vec3> directions, std::span<const CVec3> factors);
  /// The sum of weight times scattered_intensities, where the amplitudes are those given.
  void add_intensities(std::span<const Vec3> directions, std::span<const CVec3> amplitudes,
                       std::span<const double> weights);

  const Solution& solution;
  const Problem& problem;
  const std::span<const Solution* const> solutions;
  const Problem& canvas;

  // The parts of h.
  Complex incident, conjugate_incident;  ///< Multiples of the incident field, and of its conjugate.
  std::vector<PlaneWave> waves;
  VoxelField field;  ///< Any other, on the canvas. It may stay empty, as may the next.
  VoxelField inner;  ///< F gains Re of this times the field that the voxels make within themselves, in free space.
  double dissipation = 0;  ///< F gains this times Solution::dissipation.

  /// The names whose weights were asked for, and whether any of them were joint.
  std::set<std::string> taken;
  bool took_joint = false;

 private:
  const Dataset& results_;
  const ResultWeights& weights_;
};

/// For a real function of a complex number z that is at most quadratic: the a with which it changes by Re a dz. `step`
/// is about the size of z, and z is left as it was.
Complex quadratic_slope(Complex& z, double step, const auto& function) {
  const Complex centre = z;
  const auto slope = [&](Complex shift) {
    z = centre + shift;
    const double ahead = function();
    z = centre - shift;
    return (ahead - function()) / (2 * step);
  };
  const Complex result{slope(step), -slope({0, step})};
  z = centre;
  return result;
}

}  // namespace aureole
