#include "observables/periodic_answer.hpp"
#include "observables/periodic_sums.hpp"
#include "results/near_field.hpp"

namespace aureole {
namespace {

/// The objective changes by Re(factors.electric . dE + factors.magnetic . dH) at each point.
std::vector<NearField> factors_at_points(Adjoint& adjoint, std::size_t count) {
  std::vector<NearField> factors(count);
  for (const auto& [name, member] : {std::pair{std::string("E"), &NearField::electric}, {"H", &NearField::magnetic}}) {
    const std::vector<double> on_parts = adjoint.weights(name), on_squares = adjoint.weights(name + "2");
    for (std::size_t i = 0; i < on_parts.size() / 2; ++i)
      (factors[i / 3].*member)[Index(i % 3)] = {on_parts[2 * i], -on_parts[2 * i + 1]};
    const std::span<const Complex> field = on_squares.empty() ? std::span<const Complex>{} : adjoint.measured(name);
    for (std::size_t i = 0; i < field.size(); ++i)
      (factors[i / 3].*member)[Index(i % 3)] += 2 * on_squares[i / 3] * std::conj(field[i]);
  }
  return factors;
}

/// By reciprocity, the layers' answer at the voxels to dipoles at the points. A curl is a difference of such dipoles.
void add_transposed_answer(Adjoint& adjoint, std::span<const Vec3> points, std::span<const NearField> factors) {
  const Problem& problem = adjoint.problem;
  const Stack& stack = problem.background->stack();
  constexpr double step = 1e-3;
  const Complex per_curl = 1.0 / Complex{0, 2 * step * problem.particle.lattice.k};
  PointDipoles dipoles;
  const auto add = [&](const Vec3& position, const CVec3& moment) {
    if (moment == CVec3{}) return;
    if (stack.medium_at(position.z) != stack.own())
      throw Error("-gradient: a field has one only at points in the particle's own medium; give the others no weight");
    dipoles.positions.push_back(position);
    dipoles.moments.push_back(moment);
  };
  for (std::size_t i = 0; i < points.size(); ++i) {
    add(points[i], factors[i].electric);
    for (const Vec3& axis : unturned) {
      for (const double side : {1.0, -1.0})
        add(points[i] + side * step * axis, side * per_curl * cross(factors[i].magnetic, axis));
    }
  }
  const Voxels& voxels = adjoint.canvas.particle.voxels;
  if (voxels.count == 0) return;
  std::vector<Vec3> centres(voxels.count);
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
    centres[i] = voxels.position(cell, problem.particle.lattice.sides);
  });
  std::vector<NearField> answer(voxels.count);
  Communicator alone;
  problem.background->add_answer(std::move(dipoles), centres, answer, problem.far_field.sampling.kernels, alone,
                                 problem.context.threads);
  for (Index i = 0; i < voxels.count; ++i) adjoint.field[i] = adjoint.field[i] + answer[i].electric;
}

}  // namespace

void adjoint_of_near_field(Adjoint& adjoint) {
  const Problem& problem = adjoint.problem;
  const std::vector<Vec3> points = field_points(problem);
  const std::vector<NearField> factors = factors_at_points(adjoint, points.size());
  if (std::ranges::none_of(factors, is_weighted)) return;

  Voxels whole = problem.particle.voxels;
  whole.runs = problem.context.ranks.all_gather(std::move(whole.runs));
  const Voxels& canvas = adjoint.canvas.particle.voxels;
  adjoint.field.resize(canvas.count);
  adjoint.inner.resize(canvas.count);
  const TransposedField target{whole, canvas, adjoint.field, adjoint.inner};
  const Stack& stack = problem.background->stack();
  const DirectFieldSetting setting = direct_field_setting(problem);
  Threads& threads = problem.context.threads;
  if (!stack.is_uniform() && !problem.plan.cell) add_transposed_answer(adjoint, points, factors);
  if (const auto& cell = problem.plan.cell) {
    if (!stack.is_uniform())
      adjoint.waves.append_range(
          transposed_periodic_answer(*cell, stack, problem.particle.lattice, whole.box, points, factors));
    std::vector<NearField> direct = factors;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (stack.medium_at(points[i].z) != stack.own()) direct[i] = {};
    }
    const SourceLattice from{whole.box, problem.particle.lattice, Precision::fp64, setting.method.instruction_set};
    add_transposed_periodic_field(*cell, from, points, direct, target, threads);
  } else {
    add_transposed_direct_field(setting, points, factors, target, threads);
  }
  if (std::ranges::all_of(adjoint.inner, [](const CVec3& factor) { return factor == CVec3{}; }) &&
      problem.context.ranks.size() == 1)
    adjoint.inner.clear();
}

}  // namespace aureole
