#include "model/voxel_polarizability.hpp"

#include <bit>

#include "model/tensor_materials.hpp"

namespace aureole {
namespace {

Sym3 with_principal_values(const Facing& facing, const CVec3& values) {
  if (facing.is_smooth()) return Sym3::dyadic(values.z, values.x - values.z, facing.normal());
  const std::array<Vec3, 3> axes = facing.axes();
  return Sym3::dyadic(values.z, values.x - values.z, axes[0]) + Sym3::dyadic(0, values.y - values.z, axes[1]);
}

}  // namespace

VoxelPolarizability::VoxelPolarizability(const Plan& plan, const Frame& frame, Polarization polarization,
                                         Damping damping)
    : particle_(plan.particle), damping_(damping), laminates_(particle_, damping) {
  PolarizabilityModel model = plan.polarizability;
  model.average_polarization = model.average_polarization || polarization == Polarization::given;
  for (const CVec3& m : particle_.indices) {
    by_domain_.push_back(
        polarizability(model, m, particle_.lattice, frame.direction, frame.polarization(polarization)));
  }
  if (particle_.discretisation.smooth) depolarization_ = lattice_depolarization(model, particle_.lattice);
}

std::optional<Complex> VoxelPolarizability::uniform() const {
  const Complex first = by_domain_.front().x;
  const bool same =
      std::ranges::all_of(by_domain_, [&](const CVec3& alpha) { return alpha == CVec3{first, first, first}; });
  return same && !particle_.discretisation.smooth ? std::optional(first) : std::nullopt;
}

CVec3 VoxelPolarizability::principal_values(const CutVoxel& cut, const Function& f) const {
  const Laminates::Susceptibility laminate = laminates_.of(cut);
  const auto principal = [&](double weight) {
    const Complex chi = laminate.facing(weight), volume_chi = particle_.lattice.voxel_volume() * chi;
    return f(volume_chi / (1.0 + depolarization_ * chi), volume_chi);
  };
  const Vec3 weights = cut.facing.weights();
  const Complex third = principal(weights.z);
  return {principal(weights.x), cut.facing.is_smooth() ? third : principal(weights.y), third};
}

/// Mirror images and the voxels of a flat face differ only in their axes, so recent principal values are kept.
void VoxelPolarizability::fill_blocks(std::span<const CutVoxel> cuts, const Function& f, Sym3* blocks) const {
  const auto are_alike = [may_be_damped = !particle_.interfaces.empty()](const CutVoxel& a, const CutVoxel& b) {
    return a.shares == b.shares && a.facing.weights() == b.facing.weights() &&
           (!may_be_damped || a.facing.tilt() == b.facing.tilt());
  };
  constexpr std::uint32_t places = 1021;
  std::vector<std::pair<const CutVoxel*, CVec3>> recent(places);
  for (const CutVoxel& cut : cuts) {
    auto& [known, values] = recent[std::bit_cast<std::uint32_t>(cut.shares[1].fraction) % places];
    if (known == nullptr || !are_alike(*known, cut)) values = principal_values(*(known = &cut), f);
    *blocks++ = with_principal_values(cut.facing, values);
  }
}

MaterialMatrices VoxelPolarizability::of_tensors(const Function& f, const std::function<Mat3(const Mat3&)>& finish,
                                                 Threads* threads) const {
  const std::vector<Eigensystem>& domains = particle_.tensors->domains;
  const std::vector<Eigensystem>& cuts = particle_.tensors->cuts.at(std::size_t(damping_));
  const double volume = particle_.lattice.voxel_volume();
  const auto matrix_of = [&](std::size_t material) {
    CVec3 values;
    if (material < domains.size()) {
      for (int i = 0; i < 3; ++i)
        values[i] = f(by_domain_[material][i], volume * susceptibility(particle_.indices[material][i]));
      return domains[material].with_values(values);
    }
    const Eigensystem& chi = cuts[material - domains.size()];
    for (int i = 0; i < 3; ++i)
      values[i] = f(volume * chi.values[i] / (1.0 + depolarization_ * chi.values[i]), volume * chi.values[i]);
    return chi.with_values(values);
  };
  const auto count = Index(domains.size() + cuts.size());
  MaterialMatrices result{std::vector<Sym3>(count), std::vector<CVec3>(particle_.is_reciprocal() ? 0 : count)};
  const auto fill = [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      const Mat3 b = finish ? finish(matrix_of(i)) : matrix_of(i);
      const CVec3 upper{b[1].z, b[0].z, b[0].y}, lower{b[2].y, b[2].x, b[1].x}, mean = 0.5 * (upper + lower);
      result.symmetric[i] = {{b[0].x, b[1].y, b[2].z, mean.x, mean.y, mean.z}};
      if (!result.skew.empty()) result.skew[i] = upper - mean;
    }
  };
  threads == nullptr ? fill({0, count}) : threads->for_ranges(count, 1024, fill);
  return result;
}

MaterialMatrices VoxelPolarizability::matrices(const Function& f, Threads* threads) const {
  return particle_.tensors ? of_tensors(f, {}, threads) : MaterialMatrices{blocks(f, threads)};
}

MaterialMatrices VoxelPolarizability::losses(const Function& loss, const std::function<double(double)>& of,
                                             Threads* threads) const {
  if (!particle_.tensors || particle_.tensors->is_clear) {  // the principal axes are orthogonal
    if (!of) return matrices(loss, threads);
    return matrices([&](Complex alpha, Complex volume_chi) { return of(loss(alpha, volume_chi).real()); }, threads);
  }
  // Otherwise W is the Hermitian part of i/alpha less the radiated share, to which Re 1/alpha contributes too.
  const auto with_reactive_part = [&](Complex alpha, Complex volume_chi) {
    return alpha == 0.0 ? 0 : Complex{loss(alpha, volume_chi).real(), (1.0 / alpha).real()};
  };
  const auto finish = [&](const Mat3& matrix) {
    if (!of) return hermitian_part(matrix);
    const Eigensystem w = eigensystem(hermitian_part(matrix));
    return w.with_values({of(w.values.x.real()), of(w.values.y.real()), of(w.values.z.real())});
  };
  return of_tensors(with_reactive_part, finish, threads);
}

std::vector<Sym3> VoxelPolarizability::blocks(const Function& f, Threads* threads) const {
  if (particle_.tensors) return of_tensors(f, {}, threads).symmetric;
  const double volume = particle_.lattice.voxel_volume();
  const Index domains = std::ssize(by_domain_);
  std::vector<Sym3> result(domains + particle_.cuts.size());
  for (Index i = 0; i < domains; ++i) {
    for (int axis = 0; axis < 3; ++axis)
      result[i][axis] = f(by_domain_[i][axis], volume * susceptibility(particle_.indices[i][axis]));
  }
  const auto fill = [&](Range part) {
    fill_blocks(std::span(particle_.cuts).subspan(part.begin, part.size()), f, result.data() + domains + part.begin);
  };
  if (particle_.cuts.empty()) return result;
  if (threads == nullptr) {
    fill({0, std::ssize(particle_.cuts)});
  } else {
    threads->for_ranges(std::ssize(particle_.cuts), 4096, fill);
  }
  return result;
}

}  // namespace aureole
