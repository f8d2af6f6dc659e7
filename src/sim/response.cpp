#include "sim/response.hpp"

namespace aureole {

Response::Response(const Plan& plan, const Frame& frame, Polarization polarization) : particle_(plan.particle) {
  for (const CVec3& m : particle_.indices) {
    by_domain_.push_back(
        polarizability(plan.polarizability, m, particle_.lattice, frame.direction, frame.polarization(polarization)));
  }
}

std::optional<Complex> Response::uniform() const {
  const Complex first = by_domain_.front().x;
  const bool same = std::ranges::all_of(by_domain_, [&](const CVec3& alpha) {
    return alpha == CVec3{first, first, first};
  });
  return same ? std::optional(first) : std::nullopt;
}

std::vector<Sym3> Response::blocks(const Function& f) const {
  const double volume = particle_.lattice.voxel_volume();
  std::vector<Sym3> result(by_domain_.size());
  for (std::size_t i = 0; i < by_domain_.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis)
      result[i][axis] = f(by_domain_[i][axis], volume * susceptibility(particle_.indices[i][axis]));
  }
  return result;
}

}  // namespace aureole
