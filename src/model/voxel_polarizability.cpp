#include "model/voxel_polarizability.hpp"

#include "model/tensor_materials.hpp"

namespace aureole {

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

Sym3 VoxelPolarizability::block_of(const CutVoxel& cut, const Function& f) const {
  const Laminates::Susceptibility laminate = laminates_.of(cut);
  const auto principal = [&](double weight) {
    const Complex chi = laminate.facing(weight), volume_chi = particle_.lattice.voxel_volume() * chi;
    return f(volume_chi / (1.0 + depolarization_ * chi), volume_chi);
  };
  if (cut.facing.is_smooth()) {
    const Complex parallel = principal(0);
    return Sym3::dyadic(parallel, principal(1) - parallel, cut.facing.normal());
  }
  const Vec3 weights = cut.facing.weights();
  const std::array<Vec3, 3> axes = cut.facing.axes();
  const Complex third = principal(weights.z);
  return Sym3::dyadic(third, principal(weights.x) - third, axes[0]) +
         Sym3::dyadic(0, principal(weights.y) - third, axes[1]);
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
    for (Index i = part.begin; i < part.end; ++i) result[domains + i] = block_of(particle_.cuts[i], f);
  };
  if (threads == nullptr) {
    fill({0, std::ssize(particle_.cuts)});
  } else {
    threads->for_ranges(std::ssize(particle_.cuts), 2048, fill);
  }
  return result;
}

}  // namespace aureole
