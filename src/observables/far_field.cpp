#include "observables/far_field.hpp"

#include <ranges>

#include "observables/great_circles.hpp"

namespace aureole {
namespace {

/// The sum of P exp(i K . r) for each wavevector.
using MomentSums = std::function<std::vector<CVec3>(std::span<const CVec3>)>;

std::vector<CVec3> received_amplitudes(const FarField& far, const MomentSums& moments,
                                       std::span<const Vec3> directions) {
  std::vector<std::vector<FarField::Received>> waves(directions.size());
  far.sampling.context.threads.for_ranges(std::ssize(directions), 256, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) waves[i] = far.reception(directions[i]);
  });
  std::vector<CVec3> wavevectors;
  for (const auto& received : waves) {
    for (const FarField::Received& wave : received) wavevectors.push_back(wave.wavevector);
  }
  const std::vector<CVec3> sums = moments(wavevectors);
  std::vector<CVec3> result(directions.size());
  auto sum = sums.begin();
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (const auto& [wavevector, fields, polarizations] : waves[i]) {
      const CVec3 moment = Complex{0, -cube(far.k)} * far.voxel_factor(wavevector) * *sum++;
      result[i] = result[i] + dot(fields[0], moment) * polarizations[0] + dot(fields[1], moment) * polarizations[1];
    }
  }
  return result;
}

std::vector<CVec3> amplitudes_of(const FarField& far, const MomentSums& moments, std::span<const Vec3> directions) {
  if (far.reception) return received_amplitudes(far, moments, directions);
  std::vector<CVec3> wavevectors;
  wavevectors.reserve(directions.size());
  for (const Vec3& n : directions) wavevectors.push_back(to_complex(-far.k * n));
  std::vector<CVec3> result = moments(wavevectors);
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = Complex{0, -cube(far.k)} * far.voxel_factor(wavevectors[i]) *
                (result[i] - dot(result[i], directions[i]) * directions[i]);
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

std::vector<PlaneWave> FarField::transposed(std::span<const Vec3> directions, std::span<const CVec3> factors) const {
  std::vector<PlaneWave> waves;
  const auto add = [&](const CVec3& amplitude, const CVec3& wavevector) {
    waves.push_back({Complex{0, -cube(k)} * voxel_factor(wavevector) * amplitude, wavevector});
  };
  for (const auto [n, a] : std::views::zip(directions, factors)) {
    if (!reception) {
      add(a - dot(a, n) * n, to_complex(-k * n));
      continue;
    }
    for (const auto& [wavevector, fields, polarizations] : reception(n))
      add(dot(a, polarizations[0]) * fields[0] + dot(a, polarizations[1]) * fields[1], wavevector);
  }
  return waves;
}

int FarField::degree(double digits) const {
  // The projection across the direction adds two degrees, and so may the factor for finite voxels.
  return band_limit(k * circumradius(sampling), digits) + (integrates_voxels ? 3 : 1);
}

std::vector<CVec3> FarField::amplitudes(const Vector& dipoles, std::span<const Vec3> directions) const {
  const PhaseTimer::Scope scope(sampling.context.timer, Phase::fields);
  return amplitudes_of(
      *this, [&](std::span<const CVec3> wavevectors) { return fourier_sums(sampling, dipoles, wavevectors); },
      directions);
}

std::vector<CVec3> FarField::amplitudes(const Vec3& position, const CVec3& moment,
                                        std::span<const Vec3> directions) const {
  const auto moments = [&](std::span<const CVec3> wavevectors) {
    std::vector<CVec3> sums;
    sums.reserve(wavevectors.size());
    for (const CVec3& wavevector : wavevectors) sums.push_back(cis(dot(wavevector, position)) * moment);
    return sums;
  };
  return amplitudes_of({sampling, k, reception, false}, moments, directions);
}

}  // namespace aureole
