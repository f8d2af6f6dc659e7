#include "model/shape_materials.hpp"

#include <algorithm>
#include <utility>

namespace aureole {

void merge_shape_materials(Config& config) {
  const std::vector<std::optional<Material>> named = std::exchange(config.optics.shape_materials, {});
  if (named.empty()) return;
  ParticleConfig& particle = config.particle;
  std::vector<Material>& materials = config.optics.materials;
  const auto unnamed = std::ranges::count_if(named, [](const auto& each) { return !each; });  // they come first
  if (materials.empty() && (std::exchange(particle.indices_given, false) || unnamed > 0)) {
    for (const Complex index : particle.indices) materials.push_back(Material::constant(index));
  }
  const Index parts = particle.anisotropic ? 3 : 1, wanted = unnamed + particle.domains() - particle.shape.domains;
  if (std::ssize(materials) != parts * wanted) {
    throw Error(
        "-m: the scene names {} of its materials, so {} are left for its other bodies, -coat and -granul, but {} given",
        std::ssize(named) - unnamed, wanted, std::ssize(materials) / parts);
  }
  for (Index i = unnamed; i < std::ssize(named); ++i) {
    materials.insert(materials.begin() + parts * i, parts, named[i].value());
    if (!particle.principal_axes.empty())
      particle.principal_axes.insert(particle.principal_axes.begin() + i, Mat3::scalar(1));
  }
}

}  // namespace aureole
