#include "results/cross_sections.hpp"

#include "physics/gauss_rule.hpp"

namespace aureole {

void add_derived_quantities(const Problem& problem, double backscatter, CrossSections& sections) {
  const Particle& particle = problem.particle;
  sections.derived.insert(sections.derived.end(), {{"albedo", sections.unabsorbed / sections.extinction},
                                                   {"Cbk", backscatter},
                                                   {"Qbk", backscatter / particle.geometric_cross_section()}});
  if (const auto& density = problem.config.wanted.density) {  // um^2 over um^3 g/cm^3 is m^2/g
    sections.derived.push_back(
        {"MAC", sections.absorption / (*density * 4 * pi / 3 * cube(particle.equivalent_radius()))});
  }
}

CrossSections basic_cross_sections(Problem& problem, const Solution& solved) {
  const EnergyBalance balance = energy_balance(problem, solved);
  CrossSections sections;
  sections.extinction = balance.extinction;
  sections.absorption = balance.absorption;
  sections.decay = balance.decay;
  return sections;
}

double unabsorbed(const Problem& problem, const Solution& solved, const CrossSections& sections) {
  const double difference = sections.extinction - sections.absorption;
  if (problem.plan.substrate || std::abs(difference) >= 0.01 * std::abs(sections.extinction)) return difference;
  const FarField& far = problem.far_field;
  const SphereNodes sphere = sphere_rule(2 * far.degree(4));
  double sum = 0;
  for (auto weight = sphere.weights.begin(); const CVec3& f : far.amplitudes(solved.dipoles(), sphere.directions))
    sum += *weight++ * norm2(f);
  return square(problem.particle.scale.side / far.k) * sum;
}

MieEfficiencies exact_efficiencies(const Config& config, const Particle& particle) {
  const std::vector<double>& diameters = config.particle.shape.sphere_layers;
  std::vector<SphereLayer> layers;
  for (std::size_t i = diameters.size(); i-- > 0;) {
    if (diameters[i] > 0)
      layers.push_back({pi * diameters[i] * particle.scale.extent / config.light.wavelength, particle.indices[i].x});
  }
  return mie_efficiencies(layers);
}

std::vector<Named<Quadrature>> integrate_scattering(Problem& problem, const Solution& solved, CrossSections& sections) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const WantedResults& wanted = problem.config.wanted;
  const AngleRule &polar = wanted.sphere.theta, &around = wanted.sphere.phi;
  const FarField& far = problem.far_field;
  std::vector<Vec3> directions;
  for (Index i = 0; i < polar.nodes(); ++i) {
    for (Index j = 0; j < around.nodes(); ++j) {
      directions.push_back(
          observe_at(solved.frame, far.substrate.has_value(), 0, polar.angle(i), around.angle(j)).direction);
    }
  }
  const std::vector<CVec3> amplitudes = far.amplitudes(solved.dipoles(), directions);

  const double factor = 4 * pi * problem.flux_factor() * square(problem.particle.scale.side / far.k);
  std::vector<Named<Quadrature>> records;
  const auto integral = [&](const std::string& name, auto weight) {
    const Mean2d result = mean_over_two_angles(polar, around, [&](std::span<const NodePair> nodes) {
      std::vector<Values> values;
      for (const auto [i, j] : nodes) {
        const Index at = i * around.nodes() + j;
        const double medium = far.is_in_substrate(directions[at]) ? (1.0 / far.substrate->index.value()).real() : 1;
        values.push_back({medium * norm2(amplitudes[at]) * weight(directions[at])});
      }
      return values;
    });
    records.push_back({"_int_" + name + suffix(solved.polarization), {polar, around, result.report}});
    return factor * result.mean[0];
  };
  if (wanted.scattering || wanted.asymmetry) sections.scattering = integral("Csca", [](const Vec3&) { return 1.0; });
  const double covered =
      (std::cos(polar.min * degree) - std::cos(polar.max * degree)) * (around.max - around.min) / 720;
  if (sections.scattering && covered < 1) sections.scattering_in_cone = covered * *sections.scattering;
  if (!wanted.scattering_vector && !wanted.asymmetry) return records;
  const Frame& frame = solved.frame;
  const std::array basis = far.substrate ? std::array<Vec3, 3>{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}
                                         : std::array{frame.e_x, frame.e_y, frame.direction};
  Vec3& vector = sections.scattering_vector.emplace();
  for (int axis = 0; axis < 3; ++axis) {
    vector[axis] = integral(std::string("asym_") + "xyz"[axis], [&](const Vec3& n) { return dot(n, basis[axis]); });
  }
  if (wanted.asymmetry) sections.asymmetry = 1 / sections.scattering.value() * vector;
  return records;
}

}  // namespace aureole
