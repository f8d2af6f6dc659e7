#include "observables/far_field.hpp"

#include "observables/great_circles.hpp"
#include "physics/frame.hpp"

namespace aureole {
namespace {

/// By reciprocity, e . F(n) = -i k^3 m sum of W . P, where W is the field of a wave with polarization e arriving from
/// n.
std::vector<CVec3> amplitudes_over_substrate(const FarField& far, const Substrate& substrate, const Vector& dipoles,
                                             std::span<const Vec3> directions) {
  struct Contribution {
    Index direction;
    std::array<CVec3, 2> polarizations, weights;
  };
  std::vector<Contribution> contributions;
  std::vector<CVec3> wavevectors;
  for (Index i = 0; i < std::ssize(directions); ++i) {
    Vec3 n = directions[i];
    const bool grazing = Symmetry::is_zero(n.z);
    if (grazing ? substrate.index != Complex{1} : n.z < 0 && !substrate.index) continue;
    if (grazing) n.z = 1e-15;
    const Frame arriving = laboratory_frame(-n, {});
    const Complex factor = Complex{0, -cube(far.k)} * (n.z < 0 ? substrate.index.value() : 1);
    const auto s_waves = waves_above(substrate, far.k, -n, arriving.e_y, {}, far.evanescent_root),
               p_waves = waves_above(substrate, far.k, -n, arriving.e_x, {}, far.evanescent_root);
    for (std::size_t w = 0; w < s_waves.size(); ++w) {
      wavevectors.push_back(s_waves[w].wavevector);
      const Complex scale = factor * far.voxel_factor(wavevectors.back());
      contributions.push_back(
          {i, {scale * arriving.e_y, scale * arriving.e_x}, {s_waves[w].amplitude, p_waves[w].amplitude}});
    }
  }
  const std::vector<CVec3> sums = fourier_sums(far.sampling, dipoles, wavevectors);
  std::vector<CVec3> result(directions.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const auto& [direction, polarizations, weights] = contributions[i];
    result[direction] =
        result[direction] + dot(weights[0], sums[i]) * polarizations[0] + dot(weights[1], sums[i]) * polarizations[1];
  }
  return result;
}

}  // namespace

Complex FarField::voxel_factor(const CVec3& wavevector) const {
  const Vec3& d = sampling.sides;
  return integrates_voxels
             ? 1.0 - (square(wavevector.x * d.x) + square(wavevector.y * d.y) + square(wavevector.z * d.z)) / 24.0
             : 1;
}

int FarField::degree(double digits) const {
  // The projection across the direction adds two degrees, and so may the factor for finite voxels.
  return band_limit(k * circumradius(sampling), digits) + (integrates_voxels ? 3 : 1);
}

std::vector<CVec3> FarField::amplitudes(const Vector& dipoles, std::span<const Vec3> directions) const {
  const PhaseTimer::Scope scope(sampling.context.timer, Phase::fields);
  if (substrate) return amplitudes_over_substrate(*this, *substrate, dipoles, directions);
  std::vector<CVec3> wavevectors;
  wavevectors.reserve(directions.size());
  for (const Vec3& n : directions) wavevectors.push_back(to_complex(-k * n));
  std::vector<CVec3> result = fourier_sums(sampling, dipoles, wavevectors);
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = Complex{0, -cube(k)} * voxel_factor(wavevectors[i]) *
                (result[i] - dot(result[i], directions[i]) * directions[i]);
  }
  return result;
}

}  // namespace aureole
