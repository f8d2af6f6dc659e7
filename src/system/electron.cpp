#include "system/electron.hpp"

#include <gsl/gsl_sf_bessel.h>
#include <gsl/gsl_sf_expint.h>

namespace aureole {
namespace {

/// The charge's standard deviation along each axis across the path, in voxel sides. A narrower one would show the grid.
constexpr double charge_width = 0.7;
/// Of R^2 over twice the variance, beyond which there is no charge.
constexpr double charge_ends = 25;

/// Im(-1/eps) for waves across the path, in the mean over their directions.
double loss_function(const Mat3& eps, const Frame& frame) {
  const CVec3 of_x = eps * frame.e_x, of_y = eps * frame.e_y;
  const Complex xx = dot(frame.e_x, of_x), yy = dot(frame.e_y, of_y),
                xy = (dot(frame.e_x, of_y) + dot(frame.e_y, of_x)) / 2.0;
  const Complex mean = (xx + yy) / 2.0, split = std::sqrt(square(xx - yy) / 4.0 + xy * xy);
  return (-1.0 / (std::sqrt(mean + split + Complex{}) * std::sqrt(mean - split + Complex{}))).imag();
}

}  // namespace

/// With u = kR / (beta gamma), a point charge has E = 2k / (beta^2 gamma) exp(ikz/beta) [i K0(u) z/gamma - K1(u)
/// R/|R|]. The Gaussian takes E1(s)/2 from K0 and exp(-s)/u from K1, where s is R^2 over twice its variance.
std::function<CVec3(const Vec3&)> electron_field(const Problem& problem, const Frame& frame) {
  const LightConfig& light = problem.config.light;
  const double beta = light.host_index * light.beam.electron.speed(), gamma = 1 / std::sqrt(1 - square(beta));
  const double k = problem.particle.lattice.k, amplitude = 2 * k / problem.particle.scale.side / (square(beta) * gamma);
  return [=](const Vec3& r) {
    const double z = dot(r - frame.centre, frame.direction);
    const Vec3 across = r - frame.centre - z * frame.direction;
    constexpr double nearest = 1e-5;  // within which both parts have their values on the path
    const double distance = std::max(length(across), nearest), u = k * distance / (beta * gamma);
    const double s = square(distance / charge_width) / 2;
    double k0 = std::exp(-u) * gsl_sf_bessel_K0_scaled(u), k1 = std::exp(-u) * gsl_sf_bessel_K1_scaled(u);
    if (s < charge_ends) {
      k0 -= gsl_sf_expint_E1(s) / 2;
      k1 -= std::exp(-s) / u;
    }
    return amplitude * cis(k * z / beta) *
           (Complex{0, k0 / gamma} * frame.direction - to_complex(k1 / distance * across));
  };
}

/// A length L loses 4 pi k L Im(-1/eps) / beta^2 for each unit of ln q^2, where q is the wavenumber across the path.
/// The Gaussian has those up to q^2 = exp(-Euler's constant) / width^2, and the spectrometer takes them up to its
/// aperture.
std::vector<double> bulk_losses(const Problem& problem, const Frame& frame) {
  const LightConfig& light = problem.config.light;
  if (light.beam.kind != BeamKind::electron) return {};
  const Particle& particle = problem.particle;
  std::vector<double> losses(particle.indices.size());  // at first, the length of the path in each domain
  const double per_voxel = particle.lattice.voxel_volume() / (2 * pi * square(charge_width));
  particle.voxels.for_each({0, particle.voxels.count}, [&](Index, const Int3& cell, int material) {
    const Vec3 across = cross(particle.voxels.position(cell, particle.lattice.sides) - frame.centre, frame.direction);
    const double s = dot(across, across) / (2 * square(charge_width));
    if (s >= charge_ends) return;
    if (material < std::ssize(losses)) {
      losses[material] += per_voxel * std::exp(-s);
      return;
    }
    for (const auto& [domain, fraction] : particle.cuts[material - losses.size()].shares) {
      if (domain != outside) losses[domain - 1] += fraction * per_voxel * std::exp(-s);
    }
  });
  problem.context.ranks.sum(losses);
  const Electron& electron = light.beam.electron;
  const double logarithm =
      2 * std::log(electron.widest_wavenumber() * particle.scale.side * charge_width) + std::numbers::egamma;
  const double rate = 4 * pi * particle.lattice.k * logarithm / square(light.host_index * electron.speed());
  for (int domain = 0; domain < std::ssize(losses); ++domain) {
    if (losses[domain] != 0)
      losses[domain] *= rate * loss_function(problem.config.particle.permittivity_of(domain).matrix(), frame);
  }
  return losses;
}

}  // namespace aureole
