#include "model/voxel_polarizability.hpp"

namespace aureole {

VoxelPolarizability::VoxelPolarizability(const Plan& plan, const Frame& frame, Polarization polarization,
                                         Damping damping)
    : particle_(plan.particle), damping_(damping) {
  PolarizabilityModel model = plan.polarizability;
  model.average_polarization = model.average_polarization || polarization == Polarization::given;
  for (const CVec3& m : particle_.indices) {
    by_domain_.push_back(
        polarizability(model, m, particle_.lattice, frame.direction, frame.polarization(polarization)));
  }
  if (particle_.cuts.empty()) return;
  // With the lattice interaction, 1/alpha - 1/(V chi) is the same for all materials. The voxels have unit volume.
  const Complex depolarization =
      1.0 / polarizability(model, {2, 2, 2}, particle_.lattice, {}, {}).x - 1.0 / susceptibility(2);
  const auto principal = [&](Complex eps) {
    const Complex chi = (eps - 1.0) / (4 * pi);
    return Principal{chi / (1.0 + depolarization * chi), chi};
  };
  const Laminates laminates(particle_, damping);
  cuts_.reserve(particle_.cuts.size());
  for (const CutVoxel& cut : particle_.cuts) {
    const auto [along, across] = laminates.of(cut);
    cuts_.push_back({principal(along), principal(across)});
  }
}

std::optional<Complex> VoxelPolarizability::uniform() const {
  const Complex first = by_domain_.front().x;
  const bool same = std::ranges::all_of(by_domain_, [&](const CVec3& alpha) {
    return alpha == CVec3{first, first, first};
  });
  return same && !particle_.discretisation.smooth ? std::optional(first) : std::nullopt;
}

std::vector<Sym3> VoxelPolarizability::blocks(const Function& f) const {
  const double volume = particle_.lattice.voxel_volume();
  std::vector<Sym3> result(by_domain_.size());
  for (std::size_t i = 0; i < by_domain_.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis)
      result[i][axis] = f(by_domain_[i][axis], volume * susceptibility(particle_.indices[i][axis]));
  }
  result.reserve(result.size() + cuts_.size());
  for (auto cut = particle_.cuts.begin(); const auto& [along, across] : cuts_) {
    const Complex parallel = f(along.alpha, along.volume_chi);
    result.push_back(Sym3::dyadic(parallel, f(across.alpha, across.volume_chi) - parallel, cut++->normal));
  }
  return result;
}

}  // namespace aureole
