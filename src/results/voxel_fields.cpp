// The incident field, the internal field and the dipole moment at each voxel.
#include "results/observable.hpp"

namespace aureole {
namespace {

std::vector<Axis> vector_at_each_voxel(const Problem& problem) {
  return {Axis::voxels(problem.particle.voxels.count), Axis::components()};
}

Dataset describe_voxels(const Problem& problem) {
  const Particle& particle = problem.particle;
  std::vector<double> positions(3 * particle.voxels.count);
  particle.voxels.for_each({0, particle.voxels.count}, [&](Index i, const Int3& cell, int) {
    const Vec3 position = particle.scale.side * particle.voxels.position(cell, particle.lattice.sides);
    std::copy_n(&position.x, 3, &positions[3 * i]);
  });
  Dataset results;
  results.set({"voxel_position", "um", "Centre of each voxel", Rule::per_grid}, vector_at_each_voxel(problem),
              std::move(positions));
  return results;
}

/// A field has no mean over orientations, so an average takes its squared modulus.
void add_field(const Problem& problem, const Vector& field, double scale, Quantity quantity, Dataset& results) {
  std::vector<Complex> values = problem.space.read(field);
  for (Complex& value : values) value *= scale;
  if (!problem.config.is_incoherent()) {
    quantity.rule = Rule::amplitude;
    results.set(std::move(quantity), vector_at_each_voxel(problem), values);
    return;
  }
  std::vector<double> squares(values.size() / 3);
  for (std::size_t i = 0; i < values.size(); ++i) squares[i / 3] += std::norm(values[i]);
  const std::string units = quantity.units == "1" ? "1" : "um^6";
  results.set({quantity.name + "2", units, quantity.meaning + ", squared"}, {vector_at_each_voxel(problem).front()},
              std::move(squares));
}

Dataset measure_voxel_fields(const Solution& solution) {
  const Problem& problem = solution.problem;
  const WantedResults& wanted = problem.config.wanted;
  Dataset results;
  if (wanted.incident_field)
    add_field(problem, solution.light->field(), 1, {"IncBeam", "1", "Incident field"}, results);
  if (wanted.internal_field)
    add_field(problem, solution.internal_field(), 1, {"IntField", "1", "Internal field"}, results);
  if (wanted.dipoles) {
    add_field(problem, solution.dipoles(), cube(problem.particle.scale.side), {"DipPol", "um^3", "Dipole moment"},
              results);
  }
  return results;
}

}  // namespace

extern const Observable voxel_fields{.is_wanted = [](const Config& config) { return config.wanted.stores_voxels(); },
                                     .describe = describe_voxels,
                                     .measure = measure_voxel_fields};

}  // namespace aureole
