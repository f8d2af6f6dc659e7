#include "model/dispersion.hpp"

#include "model/layers.hpp"
#include "model/shape_materials.hpp"

namespace aureole {

Config resolve_dispersion(Config config) {
  OpticsConfig& optics = config.optics;
  if (optics.substrate) config.light.substrate.value().index = optics.substrate->index(config.light.wavelength);
  optics.substrate.reset();
  resolve_layers(config);
  merge_shape_materials(config);
  if (optics.materials.empty() && !optics.host) return config;
  if (config.particle.indices_given && !optics.materials.empty())
    throw Error("-m cannot be used with -m_file, which takes constants too");
  const double wavelength = config.light.wavelength;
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
  if (auto& substrate = config.light.substrate) {
    for (Film& film : substrate->films) film.index /= host.real();
    if (substrate->is_buried()) substrate->top_index /= host.real();
  }
  config.light.wavelength = wavelength / host.real();
  config.light.host_index = host.real();
  optics.materials.clear();
  optics.host.reset();
  return config;
}

}  // namespace aureole
