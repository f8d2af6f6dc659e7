#include "model/voxel_polarizability.hpp"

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

std::vector<Sym3> VoxelPolarizability::blocks(const Function& f, Threads* threads) const {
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
