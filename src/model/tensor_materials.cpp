#include "model/tensor_materials.hpp"

#include <ranges>

#include "model/tensor_laminate.hpp"

namespace aureole {
namespace {

/// Of a tensor's norm: elements below this are the rounding of a rotation.
constexpr double tensor_rounding = 1e-13;

/// A mirror reverses the elements that couple its axis to the others. A quarter turn takes x to y, and y to -x.
void keep_symmetries_of(const Mat3& eps, Symmetry& symmetry) {
  const auto vanish = [least = square(tensor_rounding * frobenius_norm(eps))](Complex a, Complex b) {
    return std::norm(a) + std::norm(b) <= least;
  };
  const bool xy = !vanish(eps[0].y, eps[1].x), xz = !vanish(eps[0].z, eps[2].x), yz = !vanish(eps[1].z, eps[2].y);
  if (xy || xz) symmetry.mirror_x = false;
  if (xy || yz) symmetry.mirror_y = false;
  if (xz || yz) symmetry.mirror_z = false;
  if (xz || yz || !vanish(eps[0].x - eps[1].y, eps[0].y + eps[1].x)) symmetry.quarter_turn = false;
}

/// Values that are only rounding are made zero, since their reciprocals are needed.
Eigensystem principal_susceptibility(const Mat3& eps, bool is_clear) {
  const Mat3 chi = 1 / (4 * pi) * (eps - Mat3::scalar(1));
  Eigensystem principal = eigensystem(chi);
  const double least = 1e-14 + 1e-9 * frobenius_norm(chi);
  for (int i = 0; i < 3; ++i) {
    if (is_clear) principal.values[i].imag(0);
    if (std::norm(principal.values[i]) < square(least)) principal.values[i] = 0;
  }
  return principal;
}

}  // namespace

void add_tensors(const ParticleConfig& config, Threads& threads, Particle& particle) {
  particle.tensors.reset();
  particle.has_symmetric_tensors = true;
  const auto is_isotropic = [&](int domain) { return particle.is_isotropic(domain); };
  const bool is_plasmonic = has_plasmonic_laminates(particle);
  if (!is_plasmonic && std::ranges::all_of(std::views::iota(1, config.domains() + 1), is_isotropic)) return;
  auto tensors = std::make_shared<TensorMaterials>();
  Symmetry kept;
  for (int domain = 0; domain < config.domains(); ++domain) {
    const Mat3 eps = tensors->domains.emplace_back(config.permittivity_of(domain)).matrix();
    const double rounding = tensor_rounding * frobenius_norm(eps);
    keep_symmetries_of(eps, kept);
    if (tensors->domains.back().axes != Mat3::scalar(1)) tensors->is_turned = true;
    if (frobenius_norm(eps - transposed(eps)) > rounding) particle.has_symmetric_tensors = false;
    if (frobenius_norm(eps - hermitian_part(eps)) > rounding) tensors->is_clear = false;
    for (int axis = 0; axis < 3; ++axis) {
      if (Complex& m = particle.indices[domain][axis]; std::abs(m - 1.0) < tensor_rounding) m = 1;
    }
  }
  Symmetry& symmetry = particle.grid.symmetry;
  symmetry = {symmetry.mirror_x && kept.mirror_x, symmetry.mirror_y && kept.mirror_y,
              symmetry.mirror_z && kept.mirror_z, symmetry.quarter_turn && kept.quarter_turn};
  particle.mirrors_x = particle.mirrors_x && kept.mirror_x;
  particle.mirrors_y = particle.mirrors_y && kept.mirror_y;
  particle.mirrors_z = particle.mirrors_z && kept.mirror_z;
  if (!tensors->is_turned && !particle.discretisation.smooth) return;

  if (has_metal_laminates(particle)) tensors->is_clear = false;  // they are damped
  for (const Damping damping : dampings_of(particle)) {
    const TensorLaminates laminates(particle, tensors->domains, damping);
    const Laminates isotropic(particle, damping);
    std::vector<Eigensystem>& cuts = tensors->cuts.at(std::size_t(damping));
    cuts.resize(particle.cuts.size());
    threads.for_ranges(std::ssize(cuts), 256, [&](Range part) {
      for (Index i = part.begin; i < part.end; ++i) {
        const CutVoxel& cut = particle.cuts[i];
        const bool is_corrected =
            is_plasmonic && std::ranges::all_of(cut.shares, is_isotropic, &CutVoxel::Share::domain);
        cuts[i] = is_corrected ? isotropic.principal_susceptibility(cut)
                               : principal_susceptibility(laminates.permittivity(cut), tensors->is_clear);
      }
    });
  }
  particle.tensors = std::move(tensors);
}

}  // namespace aureole
