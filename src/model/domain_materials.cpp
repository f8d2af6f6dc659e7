// Which of the given materials each domain has.
#include <algorithm>

#include "model/config.hpp"

namespace aureole {

int ParticleConfig::materials() const {
  if (shape.domain_materials.empty()) return domains();
  int last = 0;
  for (const AxisMaterials& each : shape.domain_materials) last = std::max(last, std::ranges::max(each));
  return last + (granules ? 2 : 1);
}

AxisMaterials ParticleConfig::materials_of(int domain) const {
  if (domain < std::ssize(shape.domain_materials)) return shape.domain_materials[domain];
  const int material = shape.domain_materials.empty() ? domain : materials() - 1;
  return {material, material, material};
}

CVec3 ParticleConfig::indices_of(int domain) const {
  const AxisMaterials own = materials_of(domain);
  const auto along = [&](int axis) {
    const std::size_t place = anisotropic ? 3 * own[axis] + axis : own[axis];
    return indices[std::min(place, indices.size() - 1)];  // a prognosis may lack some
  };
  return {along(0), along(1), along(2)};
}

Eigensystem ParticleConfig::permittivity_of(int domain) const {
  const CVec3 m = indices_of(domain);
  Eigensystem eps{{square(m.x), square(m.y), square(m.z)}};
  if (m.x == m.y && m.x == m.z) return eps;
  if (const int material = materials_of(domain)[0]; material < std::ssize(principal_axes))
    eps.axes = principal_axes[material];
  if (domain < std::ssize(shape.domain_axes)) {
    const auto& [x, y, z] = shape.domain_axes[domain];
    eps.axes = Mat3::of_columns(to_complex(x), to_complex(y), to_complex(z)) * eps.axes;
  }
  eps.dual = inverse(eps.axes);
  return eps;
}

bool ParticleConfig::is_anisotropic() const {
  return anisotropic || !std::ranges::all_of(shape.domain_materials, is_one_material);
}

bool ParticleConfig::has_gain() const {
  if (std::ranges::any_of(used_indices(), [](Complex m) { return square(m).imag() < 0; })) return true;
  // The loss is (eps - eps^H) / 2i, which may have a negative eigenvalue though no principal index has gain.
  for (int domain = 0; domain < domains() && !principal_axes.empty(); ++domain) {
    const Mat3 eps = permittivity_of(domain).matrix();
    const CVec3 losses = eigensystem(hermitian_part(-imaginary_unit * eps)).values;
    constexpr double rounding = 1e-10;
    if (std::min({losses.x.real(), losses.y.real(), losses.z.real()}) < -rounding * frobenius_norm(eps)) return true;
  }
  return false;
}

void ParticleConfig::set_permittivities(std::span<const Mat3> tensors) {
  anisotropic = indices_given = true;
  indices.clear();
  principal_axes.clear();
  for (const Mat3& tensor : tensors) {
    const Eigensystem eps = eigensystem(tensor);
    // Adding zero turns an imaginary part of -0, which is on the side of gain, into +0.
    for (int axis = 0; axis < 3; ++axis) indices.push_back(std::sqrt(eps.values[axis] + Complex{}));
    principal_axes.push_back(eps.axes);
  }
}

}  // namespace aureole
