#include "sim/response.hpp"

namespace aureole {

Response::Response(const Plan& plan, const Frame& frame, Polarization polarization, Damping damping)
    : plan_(plan), particle_(plan.particle), damping_(damping) {
  PolarizabilityModel model = plan.polarizability;
  model.average_polarization = model.average_polarization || polarization == Polarization::given;
  for (const CVec3& m : particle_.indices) {
    by_domain_.push_back(
        polarizability(model, m, particle_.lattice, frame.direction, frame.polarization(polarization)));
  }
}

std::optional<Complex> Response::uniform() const {
  const Complex first = by_domain_.front().x;
  const bool same = std::ranges::all_of(by_domain_, [&](const CVec3& alpha) {
    return alpha == CVec3{first, first, first};
  });
  return same && !particle_.discretisation.smooth ? std::optional(first) : std::nullopt;
}

std::vector<Sym3> Response::blocks(const Function& f) const {
  const double volume = particle_.lattice.voxel_volume();
  std::vector<Sym3> result(by_domain_.size());
  for (std::size_t i = 0; i < by_domain_.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis)
      result[i][axis] = f(by_domain_[i][axis], volume * susceptibility(particle_.indices[i][axis]));
  }
  const auto of_permittivity = [&](Complex eps) {
    const Complex m = std::sqrt(eps);
    return f(polarizability(plan_.polarizability, {m, 1, 1}, particle_.lattice, {}, {}).x, volume * susceptibility(m));
  };
  const Laminates laminates(particle_, damping_);
  for (const CutVoxel& cut : particle_.cuts) {
    const auto [along, across] = laminates.of(cut);
    const Complex parallel = of_permittivity(along);
    result.push_back(Sym3::dyadic(parallel, of_permittivity(across) - parallel, cut.normal));
  }
  return result;
}

}  // namespace aureole
