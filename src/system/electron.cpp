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

double charge_density(double distance) {
  const double s = square(distance / charge_width) / 2;
  return s < charge_ends ? std::exp(-s) / (2 * pi * square(charge_width)) : 0;
}

/// By domain, for a whole voxel at unit density. A length L loses 4 pi k L Im(-1/eps) / beta^2 for each unit of ln q^2,
/// where q is the wavenumber across the path. The Gaussian has those up to q^2 = exp(-Euler's constant) / width^2, and
/// the spectrometer takes them up to its aperture.
std::vector<double> bulk_loss_rates(const Problem& problem, const Frame& frame) {
  const LightConfig& light = problem.config.light;
  const Particle& particle = problem.particle;
  const Electron& electron = light.beam.electron;
  const double logarithm =
      2 * std::log(electron.widest_wavenumber() * particle.scale.side * charge_width) + std::numbers::egamma;
  const double rate = 4 * pi * particle.lattice.k * particle.lattice.voxel_volume() * logarithm /
                      square(light.host_index * electron.speed());
  std::vector<double> rates(particle.indices.size());
  for (int domain = 0; domain < std::ssize(rates); ++domain)
    rates[domain] = rate * loss_function(problem.config.particle.permittivity_of(domain).matrix(), frame);
  return rates;
}

/// Calls visit(domain, fraction) for what a voxel of this material holds. Domains count from 0.
void for_contents(const Particle& particle, Index material, auto visit) {
  if (material < std::ssize(particle.indices)) return visit(material, 1.0);
  for (const auto& [domain, fraction] : particle.cuts[material - particle.indices.size()].shares) {
    if (domain != outside) visit(domain - 1, fraction);
  }
}

}  // namespace

ElectronProfile::ElectronProfile(const Problem& problem) {
  const LightConfig& light = problem.config.light;
  const double beta = light.host_index * light.beam.electron.speed();
  wavenumber_ = problem.particle.lattice.k / beta;
  gamma_ = 1 / std::sqrt(1 - square(beta));
  amplitude_ = 2 * wavenumber_ / problem.particle.scale.side / (beta * gamma_);
}

/// With u = kR / (beta gamma), a point charge has E = 2k / (beta^2 gamma) exp(ikz/beta) [i K0(u) z/gamma - K1(u)
/// R/|R|]. The Gaussian takes E1(s)/2 from K0 and exp(-s)/u from K1, where s is R^2 over twice its variance.
ElectronProfile::Value ElectronProfile::at(double distance) const {
  constexpr double nearest = 1e-5;  // within which both parts have their values on the path
  distance = std::max(distance, nearest);
  const double u = wavenumber_ * distance / gamma_, s = square(distance / charge_width) / 2;
  double k0 = std::exp(-u) * gsl_sf_bessel_K0_scaled(u), k1 = std::exp(-u) * gsl_sf_bessel_K1_scaled(u);
  if (s < charge_ends) {
    k0 -= gsl_sf_expint_E1(s) / 2;
    k1 -= std::exp(-s) / u;
  }
  return {amplitude_ * k0 / gamma_, -amplitude_ * k1 / distance, charge_density(distance)};
}

std::function<CVec3(const Vec3&)> electron_field(const Problem& problem, const Frame& frame) {
  return [frame, profile = ElectronProfile(problem)](const Vec3& r) {
    const double z = dot(r - frame.centre, frame.direction);
    const Vec3 offset = r - frame.centre - z * frame.direction;
    const ElectronProfile::Value value = profile.at(length(offset));
    return cis(profile.wavenumber() * z) *
           (Complex{0, value.along} * frame.direction + to_complex(value.across * offset));
  };
}

std::vector<double> bulk_losses(const Problem& problem, const Frame& frame) {
  if (problem.config.light.beam.kind != BeamKind::electron) return {};
  const Particle& particle = problem.particle;
  const std::vector<double> rates = bulk_loss_rates(problem, frame);
  std::vector<double> losses(rates.size());
  particle.voxels.for_each({0, particle.voxels.count}, [&](Index, const Int3& cell, int material) {
    const Vec3 across = cross(particle.voxels.position(cell, particle.lattice.sides) - frame.centre, frame.direction);
    if (const double density = charge_density(length(across)); density > 0)
      for_contents(particle, material,
                   [&](Index domain, double share) { losses[domain] += density * share * rates[domain]; });
  });
  problem.context.ranks.sum(losses);
  return losses;
}

std::vector<double> bulk_loss_by_material(const Problem& problem, const Frame& frame) {
  const Particle& particle = problem.particle;
  const std::vector<double> rates = bulk_loss_rates(problem, frame);
  std::vector<double> losses(particle.indices.size() + particle.cuts.size());
  for (Index material = 0; material < std::ssize(losses); ++material)
    for_contents(particle, material, [&](Index domain, double share) { losses[material] += share * rates[domain]; });
  return losses;
}

}  // namespace aureole
