#include "shapes/crystal_domains.hpp"

namespace aureole {

Axes dielectric_frame(double theta, double phi, double beta) {
  const Vec3 first{std::cos(theta), std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi)};
  const Vec3 polar{-std::sin(theta), std::cos(theta) * std::cos(phi), std::cos(theta) * std::sin(phi)};
  const Vec3 second = std::cos(beta) * polar + std::sin(beta) * cross(first, polar);
  return {first, second, cross(first, second)};
}

int CrystalDomains::domain_of(const AxisMaterials& materials, const Axes& axes) {
  const Axes& own = is_one_material(materials) ? unturned : axes;
  const std::array key{own[0].x, own[0].y, own[0].z, own[1].x, own[1].y, own[1].z};
  const auto [entry, is_new] = numbers_.try_emplace({materials, key}, int(numbers_.size()) + 1);
  if (is_new) {
    materials_.push_back(materials);
    axes_.push_back(own);
  }
  return entry->second;
}

bool CrystalDomains::has_anisotropy() const { return !std::ranges::all_of(materials_, is_one_material); }

void CrystalDomains::describe(Shape& shape) const {
  shape.domains = int(materials_.size());
  shape.domain_materials = materials_;
  const bool is_turned = std::ranges::any_of(axes_, [](const Axes& axes) { return axes != unturned; });
  shape.domain_axes = is_turned ? axes_ : std::vector<Axes>{};
}

}  // namespace aureole
