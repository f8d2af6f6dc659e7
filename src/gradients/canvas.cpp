#include "gradients/canvas.hpp"

#include "model/tensor_materials.hpp"
#include "shapes/voxel_numbers.hpp"
#include "shapes/voxelize.hpp"

namespace aureole {
namespace {

Plan transposed_plan(Plan plan) {
  if (plan.cell) plan.cell->bloch = -plan.cell->bloch;
  if (plan.particle.is_reciprocal()) return plan;
  auto tensors = std::make_shared<TensorMaterials>(*plan.particle.tensors);
  for (std::vector<Eigensystem>* list : {&tensors->domains, &tensors->cuts[0], &tensors->cuts[1]}) {
    for (Eigensystem& each : *list) each = {each.values, transposed(each.dual), transposed(each.axes)};
  }
  plan.particle.tensors = std::move(tensors);
  return plan;
}

/// All of one material. Each rank keeps its layers, and the outer ranks get those that are new.
Voxels united_voxels(const Voxels& own, std::span<const Canvas::Cells> added, Communicator& ranks) {
  Voxels all{.box = own.box, .runs = {}, .cuts = own.cuts, .slab = {}};
  for (const Canvas::Cells& cells : added) {
    for (int axis = 0; axis < 3; ++axis) all.box[axis] = std::max(all.box[axis], cells.box[axis]);
  }
  for (Index& cut : all.cuts) cut += shift_between(own.box, all.box).z;
  all.cuts.front() = 0;
  all.cuts.back() = all.box.z;
  all.slab = {all.cuts[ranks.rank()], all.cuts[ranks.rank() + 1]};
  std::vector<Run> pieces;
  const auto include = [&](const Canvas::Cells& cells) {
    const Int3 shift = shift_between(cells.box, all.box);
    const Index before = std::ssize(pieces);
    for (const Run& run : cells.runs) {
      if (all.slab.contains(run.z + shift.z))
        pieces.push_back({int(run.x + shift.x), int(run.y + shift.y), int(run.z + shift.z), run.length, 0});
    }
    std::ranges::inplace_merge(pieces, pieces.begin() + before, {},
                               [](const Run& run) { return std::tuple(run.z, run.y, run.x); });
  };
  include({own.box, own.runs});
  std::ranges::for_each(added, include);
  for (const Run& piece : pieces) {
    Run* last = all.runs.empty() ? nullptr : &all.runs.back();
    if (last != nullptr && last->z == piece.z && last->y == piece.y && piece.x <= last->x + last->length) {
      last->length = std::max(last->length, piece.x + piece.length - last->x);
    } else {
      all.runs.push_back(piece);
    }
  }
  number_voxels(all, layer_counts(all.box.z, all.runs, ranks));
  return all;
}

}  // namespace

DerivedProblem::DerivedProblem(const Problem& base, const Config& config, Plan plan)
    : plan(std::move(plan)),
      bench(base.context.ranks.all(this->plan.particle.voxels == base.particle.voxels)
                ? std::make_unique<BackendCache>(base.bench)
                : base.bench.for_voxels(this->plan.particle.voxels)),
      problem(config, this->plan, base.context, *bench) {
  problem.cancelled = base.cancelled;
  problem.is_signalled = base.is_signalled;
}

Plan without_solver(Plan plan) {
  plan.solver.stages = {SolverStage{nullptr}};
  plan.reversing_axes.clear();
  return plan;
}

Canvas::Canvas(Problem& problem, std::span<const Cells> added) : problem_(problem) {
  const Plan& plan = problem.plan;
  if (!plan.particle.is_reciprocal() || (plan.cell && plan.cell->bloch != Vec3{}))
    transposed_ = std::make_unique<DerivedProblem>(problem, problem.config, transposed_plan(plan));
  if (added.empty()) return;
  const Voxels& own = plan.particle.voxels;
  Voxels all = united_voxels(own, added, problem.context.ranks);
  if (all.total == own.total) return;
  numbers_on_particle_ = numbers_among(own, all);
  numbers_on_canvas_ = numbers_among(all, own);
  Plan on_all = without_solver(transposed().plan);
  on_all.particle.grid.box = all.box;
  on_all.particle.voxels = std::move(all);
  wide_ = std::make_unique<DerivedProblem>(problem, problem.config, std::move(on_all));
}

Vector Canvas::widened(const Vector& x) const {
  return wide_ ? wide().upload(picked(problem_.download(x), numbers_on_particle_)) : problem_.space.clone(x);
}

Vector Canvas::narrowed(const Vector& x) const {
  return wide_ ? problem_.upload(picked(wide().download(x), numbers_on_canvas_)) : problem_.space.clone(x);
}

std::shared_ptr<Convolution> Canvas::interaction() const {
  return wide_ ? wide().convolutions.transposed_interaction(Precision::fp64)
               : problem_.convolutions.interaction(Precision::fp64);
}

}  // namespace aureole
