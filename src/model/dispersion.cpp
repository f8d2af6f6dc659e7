#include "model/dispersion.hpp"

#include "model/scheme.hpp"

namespace aureole {

std::vector<SweepPoint> points_of(const Config& config) {
  const OpticsConfig& optics = config.optics;
  std::vector<SweepPoint> points;
  for (const double size : optics.sizes.empty() ? std::vector{0.0} : optics.sizes) {
    for (const double wavelength :
         optics.wavelengths.empty() ? std::vector{config.light.wavelength} : optics.wavelengths)
      points.emplace_back(wavelength, size);
  }
  return points;
}

Config at_point(Config config, const SweepPoint& point) {
  const auto [wavelength, size] = point;
  OpticsConfig& optics = config.optics;
  const Complex host = optics.host ? optics.host->index(wavelength) : 1;
  if (host.real() <= 0 || std::abs(host.imag()) > 1e-3 * host.real()) {
    throw Error("-mhost: at {:g} um the medium has the index {:g}{:+g}i, but it must be transparent", wavelength,
                host.real(), host.imag());
  }
  auto& indices = config.particle.indices;
  if (!optics.materials.empty()) indices.clear();
  for (const Material& material : optics.materials) indices.push_back(material.index(wavelength));
  for (Complex& index : indices) index /= host.real();
  if (auto& substrate = config.light.substrate; substrate && substrate->index) *substrate->index /= host.real();
  config.light.wavelength = wavelength / host.real();
  config.light.host_index = host.real();
  GridRequest& grid = config.particle.grid;
  if (size > 0) (optics.sizes_are_radii ? grid.equivalent_radius : grid.size) = size;
  optics = {};
  return config;
}

Config resolve_optics(Config config) {
  const OpticsConfig& optics = config.optics;
  if (optics.materials.empty() && !optics.host && !optics.is_sweep()) return config;
  if (config.particle.indices_given && !optics.materials.empty())
    throw Error("-m cannot be used with -m_file, which takes constants too");
  const GridRequest& grid = config.particle.grid;
  if (optics.is_sweep() && optics.sizes.empty() && !grid.size && !grid.equivalent_radius &&
      !config.particle.shape.own_size) {
    throw Error("a sweep over wavelengths needs -size or -eq_rad");
  }
  const std::vector<SweepPoint> points = points_of(config);
  if (points.size() > 1'000'000) throw Error("a sweep may have at most a million points");
  std::vector<Complex> indices;
  const auto demand = [&](const SweepPoint& point) {
    const Config resolved = at_point(config, point);
    const auto used = std::span(resolved.particle.indices)
                          .first(std::min<std::size_t>(resolved.particle.indices.size(), resolved.particle.domains()));
    indices.insert(indices.end(), used.begin(), used.end());
    return std::abs(std::ranges::max(used, {}, [](Complex m) { return std::abs(m); })) *
           std::max(point.second, 1e-100) / resolved.light.wavelength;
  };
  std::vector<double> demands(points.size());
  std::ranges::transform(points, demands.begin(), demand);
  Config resolved = at_point(config, points[std::ranges::max_element(demands) - demands.begin()]);
  if (!resolved.discretisation) resolved.discretisation = choose_discretisation(resolved, indices);
  if (optics.is_sweep()) resolved.sweep = std::make_shared<const Config>(std::move(config));
  return resolved;
}

}  // namespace aureole
