#include "jobs/polarimetry.hpp"

#include "jobs/solve_checkpointer.hpp"
#include "jobs/task_pool.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"
#include "results/polarized_views.hpp"

namespace aureole {
namespace {

/// A kept view's arrays have this prefix, and this first axis.
constexpr std::string_view view_prefix = "view_", view_axis = "view";

/// Gathers the weighted sum of views, and their own arrays.
class ViewList {
 public:
  void add_view(double weight, Dataset view, bool is_kept) {
    if (is_kept) {
      Dataset row = view;
      row.axes.push_back(Axis::counting(std::string(view_axis), 1));
      for (Array& array : row.arrays) {
        array.name.insert(0, view_prefix);
        array.axes.emplace(array.axes.begin(), view_axis);
      }
      append(std::move(row));
    }
    view.erase_if([](const Array& array) { return array.rule == Rule::amplitude; });
    add_weighted(sum_, weight, std::move(view));
  }

  /// What another list gave.
  void add_list(Dataset list) {
    Dataset sum = list;
    drop_kept_views(sum);
    add_weighted(sum_, 1, std::move(sum));
    list.erase_if([](const Array& array) { return !array.has_axis(view_axis); });
    if (!list.arrays.empty()) append(std::move(list));
  }

  Dataset joined() && {
    sum_.merge(std::move(rows_));
    return std::move(sum_);
  }

 private:
  void append(Dataset rows) {
    if (rows_.arrays.empty()) {
      rows_ = std::move(rows);
      return;
    }
    std::ranges::find(rows_.axes, view_axis, &Axis::name)->size += rows.axis(view_axis).size;
    for (const Array& array : rows.arrays) rows_.find(array.name)->values.append_range(array.values);
  }

  Dataset sum_, rows_;
};

/// The dipoles of X from those of Y, where a quarter turn about a beam along z leaves the particle as it is.
Vector turned_from_y_to_x(const Problem& problem, const Vector& dipoles, const Vec3& beam) {
  const Voxels& voxels = problem.particle.voxels;
  const Index side = voxels.box.x;
  const auto place = [&](const Int3& cell) { return ((cell.z - voxels.slab.begin) * side + cell.y) * side + cell.x; };
  std::vector<Index> numbers(voxels.slab.size() * side * side);
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) { numbers[place(cell)] = i; });
  const std::vector<Complex> from = problem.space.read(dipoles);
  std::vector<Complex> to(from.size());
  const double sign = std::copysign(1, beam.z);
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
    const Int3 image = sign > 0 ? Int3{cell.y, side - 1 - cell.x, cell.z} : Int3{side - 1 - cell.y, cell.x, cell.z};
    Complex* turned = &to[3 * numbers[place(image)]];
    turned[0] = sign * from[3 * i + 1];
    turned[1] = -sign * from[3 * i];
    turned[2] = from[3 * i + 2];
  });
  return problem.upload(to);
}

using SolveStep = std::function<SolveReport(Solution&)>;

/// For the first `count` of the frame's Y and X.
SolveReport solve_linear(Problem& problem, const Frame& frame, int count, const SolveStep& solve,
                         PolarizedViews& views) {
  SolveReport total;
  for (int i = 0; i < count; ++i) {
    Solution solution(problem, frame, Polarization(i));
    const SolveReport report = solve(solution);
    total.absorb(report);
    views.add(solution.incident_direction(), problem.space.clone(solution.dipoles()), solution.system(),
              report.iterations);
    if (count == 2 && problem.plan.symmetry.quarter_turn) {
      views.add(to_complex(frame.e_x), turned_from_y_to_x(problem, solution.dipoles(), frame.direction),
                solution.system(), report.iterations);
      break;
    }
  }
  return total;
}

/// For the first `count` of a view's own polarizations.
SolveReport solve_elliptical(Problem& problem, const Frame& view, int count, const SolveStep& solve,
                             PolarizedViews& views) {
  const std::array<CVec3, 2> states = polarization_states(problem.config.wanted.polarimetry->jones, view);
  const auto moduli = [](const CVec3& e) { return Vec3{std::abs(e.x), std::abs(e.y), std::abs(e.z)}; };
  Frame felt = view;  // a polarizability depends on the moduli of the components alone
  felt.e_y = moduli(states[0]);
  felt.e_x = moduli(states[1]);
  const Vector y = make_source(problem, view, Polarization::y)->field(),
               x = make_source(problem, view, Polarization::x)->field();
  SolveReport total;
  for (int i = 0; i < count; ++i) {
    const CVec3& e = states.at(i);
    Solution solution(problem, felt, Polarization(i),
                      problem.space.clone(dot(e, view.e_y) * y + dot(e, view.e_x) * x, Precision::fp64));
    const SolveReport report = solve(solution);
    total.absorb(report);
    views.add(e, problem.space.clone(solution.dipoles()), solution.system(), report.iterations);
  }
  return total;
}

/// Any two polarizations give all others, unless each has its own polarizability. Those along the lattice keep the
/// particle's mirror planes.
SolveReport solve_views(Problem& problem, const Incidence& incidence, const SolveStep& solve, PolarizedViews& views) {
  const Polarimetry& asked = *problem.config.wanted.polarimetry;
  const bool can_mix = !problem.plan.polarizability.depends_on_polarization(), is_lone = incidence.turns.size() == 1;
  if (!can_mix && !is_lone) throw std::logic_error("these turns cannot share their solves");
  if (can_mix && (asked.polarizations == 2 || !is_lone)) {
    const Frame unturned = in_particle_frame(problem.plan.laboratory, {0, incidence.beta, incidence.gamma});
    return solve_linear(problem, unturned, 2, solve, views);
  }
  Frame frame = views.frame(0);
  const auto& [x, y] = asked.jones;
  if (!Symmetry::is_zero((std::conj(x) * y).imag()))
    return solve_elliptical(problem, frame, asked.polarizations, solve, views);
  const Complex phase = std::abs(x) > std::abs(y) ? x / std::abs(x) : y / std::abs(y);
  frame.e_y = (x / phase).real() * frame.e_x + (y / phase).real() * frame.e_y;
  frame.e_x = cross(frame.e_y, frame.direction);
  return solve_linear(problem, frame, asked.polarizations, solve, views);
}

Dataset measure_incidence(Problem& problem, const Incidence& incidence, const SolveStep& solve) {
  PolarizedViews views(problem, incidence);
  const SolveReport solves = solve_views(problem, incidence, solve, views);
  ViewList list;
  for (Index turn = 0; turn < std::ssize(incidence.turns); ++turn)
    list.add_view(incidence.turns[turn].weight, views.measure(turn), problem.config.wanted.polarimetry->keeps_views);
  Dataset results = std::move(list).joined();
  results.merge(to_dataset(solves));
  results.set({"directions", "1", "Nodes of the integrals over directions", Rule::worst}, double(views.nodes()));
  return results;
}

}  // namespace

Dataset run_polarimetry(Problem& problem, Observer& observer, CheckpointStore& checkpoints) {
  const std::vector<Incidence>& incidences = problem.config.wanted.polarimetry->incidences;
  if (incidences.size() == 1) {
    SolveCheckpointer checkpointer(problem, observer, checkpoints);
    return measure_incidence(problem, incidences.front(), [&](Solution& each) { return checkpointer.solve(each); });
  }

  const auto solve_unwatched = [](Solution& solution) {
    SolveHooks none;
    return solution.solve(none);
  };
  TaskPool pool(problem.context, checkpoints, "incidences", {problem.concurrent_solves()},
                [&](const TaskPool::Bundle& keys, int /*lane*/) {
                  std::vector<Dataset> results;
                  for (const TaskPool::Key& key : keys)
                    results.push_back(measure_incidence(problem, incidences[Index(key.first)], solve_unwatched));
                  return results;
                });
  std::vector<TaskPool::Key> keys;
  keys.reserve(std::ssize(incidences));
  for (Index i = 0; i < std::ssize(incidences); ++i) keys.emplace_back(double(i), 0);
  pool.complete(TaskPool::bundled(keys, 1),
                [&](auto /*done*/) { observer.progressed(double(pool.results().size()) / double(keys.size())); });
  if (checkpoints.wants_last()) pool.save(true);
  ViewList list;
  for (const TaskPool::Key& key : keys) list.add_list(pool.results().at(key));
  return std::move(list).joined();
}

void drop_kept_views(Dataset& results) {
  results.erase_if([](const Array& array) { return array.has_axis(view_axis); });
}

Dataset kept_view(const Dataset& results, Index view) {
  Dataset own;
  for (const Array& array : results.arrays) {
    if (!array.has_axis(view_axis)) continue;
    Quantity quantity = array;
    quantity.name.erase(0, view_prefix.size());
    std::vector<Axis> axes = results.axes_of(array);
    const Index size = std::ssize(array.values) / axes.front().size;
    axes.erase(axes.begin());
    own.set(std::move(quantity), axes,
            std::vector(std::from_range, std::span(array.values).subspan(view * size, size)));
  }
  return own;
}

}  // namespace aureole
