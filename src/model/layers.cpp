#include "model/layers.hpp"

#include <utility>

#include "model/instruments.hpp"
#include "physics/stack.hpp"

namespace aureole {
namespace {

void take_as_host(Config& config) {
  Substrate& substrate = config.light.substrate.value();
  const Stack stack(substrate);
  if (stack.medium_at(0) > stack.last()) throw Error("-surf: the particle's centre lies within the mirror");
  Complex& own = stack.own() <= std::ssize(substrate.films) ? substrate.films[stack.own() - 1].index : *substrate.index;
  std::optional<Material>& host = config.optics.host;
  if (own == 1.0 && !host) return;
  const double wavelength = config.light.wavelength;
  const Complex top = host ? host->index(wavelength) : substrate.top_index;
  for (const auto& [index, which] : {std::pair{own, "that holds the particle"}, {top, "over the stack"}}) {
    if (index.real() <= 0 || !is_clear(index)) {
      throw Error("-surf: at {:g} um the medium {} has the index {:g}{:+g}i, but it must be transparent", wavelength,
                  which, index.real(), index.imag());
    }
  }
  own = own.real();
  substrate.top_index = top.real();
  host = Material::constant(own);
}

}  // namespace

void resolve_layers(Config& config) {
  std::optional<Substrate>& substrate = config.light.substrate;
  if (!substrate) {
    if (config.optics.layers.empty()) return;
    throw Error("-layers needs -surf or -substrate for what lies under them; a free membrane has the index 1 there");
  }
  for (const auto& [thickness, material] : std::exchange(config.optics.layers, {})) {
    if (thickness != 0) substrate->films.push_back({thickness, material.index(config.light.wavelength)});
  }
  for (const auto& [thickness, index] : substrate->films) {
    if (!(thickness > 0 && std::isfinite(thickness))) throw Error("-layers: a thickness must be positive");
    if (!std::isnormal(std::abs(index)) || index.real() < 0 || index.imag() < 0)
      throw Error("-layers: a refractive index must be finite, not zero, and have no negative part");
  }
  if (substrate->is_buried()) take_as_host(config);
}

Substrate place_substrate(const LightConfig& light, const Particle& particle, double depth) {
  const double side = particle.scale.side;
  Substrate substrate = light.substrate.value();
  substrate.depth = depth;
  for (Film& film : substrate.films) film.thickness /= side;
  substrate.reflection = !substrate.index && substrate.is_plain()
                             ? ReflectionKind::image
                             : light.reflection.value_or(ReflectionKind::sommerfeld);
  const Stack stack(substrate);
  const double outermost = -particle.voxels.position({}, particle.lattice.sides).z;
  if (!substrate.is_buried() && outermost >= depth) {
    throw Error("-surf: the particle reaches into the substrate; the height of its centre must exceed {:.6g}",
                outermost * side);
  }
  if (outermost >= std::min(-stack.floor(), stack.ceiling())) {
    throw Error("-surf: the buried particle crosses an interface; its centre must be more than {:.6g} from each",
                outermost * side);
  }
  if (light.beam.kind != BeamKind::dipole) return substrate;
  std::vector<Vec3> places = light.scan.points;
  places.push_back(beam_centre(light));
  for (const Vec3& place : places) {
    if (place.z / side <= stack.floor() || place.z / side >= stack.ceiling()) {
      throw Error("-beam dipole: the source must be {}",
                  substrate.is_buried() ? "in the medium that holds the particle" : "above the substrate");
    }
  }
  return substrate;
}

double room_for_particle(const Substrate& substrate) {
  const Stack stack(substrate);
  return std::min(-stack.floor(), stack.ceiling());
}

}  // namespace aureole
