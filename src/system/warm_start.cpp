#include "system/warm_start.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

namespace aureole {
namespace {

/// A mixture inherits the residuals of its parts, so an anchor leaves room for that. Where solves are long, that
/// costs more iterations than it saves.
constexpr double anchor_overshoot = 0.25;
/// The snapshots in a rational function, and in a mixture of least residual.
constexpr Index rational_points = 14, mixed_points = 13;
/// That mixture takes a product for each, which pays where a solve from nothing takes this many iterations.
constexpr Index hard_iterations = 80;
/// Those products may be in single precision down to this tolerance.
constexpr double least_tolerance_in_single = 5e-6;
/// What a snapshot's residual counts for in a rational function, beside the change of the matrix over its reach.
constexpr double noise_weight = 0.1;
/// What rounding may take from the eigenvalues of a Gram matrix with a unit diagonal, and is added to them.
constexpr double gram_rounding = 4e-15;

/// The folding, if the system's operators work on its classes.
Folding* classes_of(LinearSystem& system, const SolverPlan& solver) {
  Folding* const folding = system.folding();
  return folding != nullptr && system.matrix(solver.stages.front().precision)->on_class(*folding, 0) ? folding
                                                                                                     : nullptr;
}

Folding::Parts as_parts(Block& classes) {
  Folding::Parts parts;
  for (std::size_t i = 0; i < classes.size(); ++i) parts.at(i).vector = classes[i].storage ? &classes[i] : nullptr;
  return parts;
}

/// Without a folding the whole is the one class.
Block split(const Vector& whole, LinearSystem& system, Folding* folding) {
  Block classes(folding != nullptr ? folding->classes() : 1);
  for (Vector& each : classes)
    each = folding != nullptr ? folding->space().make(Precision::fp64) : system.space().clone(whole);
  if (folding != nullptr) folding->fold(whole, as_parts(classes));
  return classes;
}

/// The product is taken in this precision, and given in full.
Vector image_of(const Vector& x, Operator& matrix, Space& space, Precision precision) {
  Vector product = space.make(precision);
  matrix.apply(space.clone(x, precision), product);
  return space.clone(product, Precision::fp64);
}

Vector mixture(Space& space, const auto& snapshots, const Matrix& weights) {
  constexpr Index terms_at_once = 4;
  Vector sum = space.make(Precision::fp64);
  Pass pass;
  for (Index first = 0; first < weights.rows; first += terms_at_once) {
    Combination terms = first == 0 ? Combination() : Combination(sum);
    for (Index i = first; i < std::min(first + terms_at_once, weights.rows); ++i)
      terms = terms + weights(i, 0) * snapshots[i].x;
    pass.set(sum, terms);
  }
  space.run(pass);
  return sum;
}

/// gram^-1 side, where the Gram matrix may be singular but for rounding. None if it is not finite.
std::optional<Matrix> solve_gram(Matrix gram, const Matrix& side) {
  for (Index i = 0; i < gram.rows; ++i) gram(i, i) *= 1 + gram_rounding;
  constexpr double least_eigenvalue = gram_rounding / 1e4;  // reached only if that was not enough
  return gram_root(std::move(gram), least_eigenvalue).transform([&](const Root& root) {
    Matrix adjoint = transposed(root.inverse);
    for (Complex& value : adjoint.values) value = std::conj(value);
    return root.inverse * (adjoint * side);
  });
}

}  // namespace

double WarmStart::overshoot() const {
  const bool is_hard = std::ranges::any_of(tracks_ | std::views::values,
                                           [](const Track& track) { return track.most_iterations >= hard_iterations; });
  return is_anchor_ && !is_hard ? anchor_overshoot : 1;
}

WarmStart::Track& WarmStart::track_of(const std::string& solve, const Folding* classes) {
  std::vector<Int3> signs(classes != nullptr ? classes->classes() : 1);
  for (int i = 0; classes != nullptr && i < classes->classes(); ++i) signs[i] = classes->signs(i);
  Track& track = tracks_[solve];
  if (track.signs != signs) track = {signs, std::vector<Basis>(signs.size())};
  return track;
}

WarmStart::Nearest WarmStart::nearest(const Basis& basis, Index count) const {
  Nearest some = basis.snapshots;
  while (std::ssize(some) > count) {
    const bool first_is_farther = position_ - some.front().position > some.back().position - position_;
    some = some.subspan(first_is_farther ? 1 : 0, some.size() - 1);
  }
  return some;
}

/// When the basis is full, the snapshot that its neighbours can best stand in for goes, unless it is one of the
/// nearest.
void WarmStart::add(Basis& basis, Snapshot snapshot) const {
  std::vector<Snapshot>& all = basis.snapshots;
  const auto forget = [&](double position) {
    std::erase_if(all, [&](const Snapshot& each) { return each.position == position; });
    std::erase_if(basis.overlaps,
                  [&](const auto& each) { return each.first.first == position || each.first.second == position; });
  };
  forget(position_);
  all.insert(std::ranges::upper_bound(all, position_, {}, &Snapshot::position), std::move(snapshot));
  if (std::ssize(all) <= capacity_) return;
  const Nearest spared = nearest(basis, std::min(capacity_, rational_points));
  const auto gap_left_by = [&](Index i) {
    if (&all[i] >= spared.data() && &all[i] <= &spared.back()) return std::numeric_limits<double>::infinity();
    if (i == 0 || i + 1 == std::ssize(all)) return std::numeric_limits<double>::max();
    return all[i + 1].position - all[i - 1].position;
  };
  forget(all[std::ranges::min(std::views::iota(Index{0}, std::ssize(all)), {}, gap_left_by)].position);
}

void WarmStart::keep(const std::string& solve, const Vector& x, LinearSystem& system, const SolverPlan& solver,
                     const SolveReport& report) {
  if (report.iterations == 0 || !report.converged) return;
  Folding* const folding = classes_of(system, solver);
  Track& track = track_of(solve, folding);
  track.most_iterations = std::max(track.most_iterations, report.iterations);
  Space& space = folding != nullptr ? folding->space() : system.space();
  const double negligible = square(report.residual / 100) * system.space().norm2(x);
  Block classes = split(x, system, folding);
  for (auto&& [basis, part] : std::views::zip(track.bases, classes)) {
    if (space.norm2(part) > negligible) add(basis, {position_, report.residual, std::move(part)});
  }
}

Vector WarmStart::guess(const std::string& solve, LinearSystem& system, const SolverPlan& solver, SolveReport& report) {
  if (!tracks_.contains(solve)) return {};
  Folding* const folding = classes_of(system, solver);
  Track& track = track_of(solve, folding);
  Space& space = folding != nullptr ? folding->space() : system.space();
  const bool is_hard = track.most_iterations >= hard_iterations;
  const Block sides = is_hard ? split(system.right_side(), system, folding) : Block{};
  Block classes(track.bases.size());
  const Precision precision =
      solver.tolerance >= least_tolerance_in_single ? solver.stages.front().precision : Precision::fp64;
  double enough2 = 0;  // for one class
  for (const Vector& side : sides) enough2 += square(solver.tolerance) * space.norm2(side);
  enough2 /= double(std::ranges::count_if(track.bases, [](const Basis& basis) { return !basis.snapshots.empty(); }));
  Index products = 0;
  for (int i = 0; i < std::ssize(classes); ++i) {
    if (track.bases[i].snapshots.empty()) continue;
    classes[i] = by_rational_function(track.bases[i], space);
    const Nearest snapshots = nearest(track.bases[i], mixed_points);
    if (!is_hard || snapshots.size() < 2) continue;
    auto matrix = system.matrix(precision);
    if (folding != nullptr) matrix = matrix->on_class(*folding, i);
    Vector r = image_of(classes[i], *matrix, space, precision);
    const bool suffices = space.run(Pass().set(r, sides[i] - r).dotc(r, r))[0].real() <= enough2;
    if (!suffices) classes[i] = of_least_residual(snapshots, space, *matrix, precision, sides[i]);
    products = std::max(products, 1 + (suffices ? 0 : std::ssize(snapshots)));
  }
  report.products += products;
  if (folding == nullptr) return std::move(classes.front());
  Vector x = system.space().make(Precision::fp64);
  folding->unfold(as_parts(classes), x);
  return x;
}

/// If A(t) = A(t_j) + (t - t_j) A' and b is constant, the mixture of the x_j with weights c_j of sum 1 has the residual
/// A' times the sum of c_j (t_j - t) x_j. Making that sum least needs no product, and gives a rational function of t,
/// which follows resonances: Pradovera, SIAM J. Numer. Anal. 58, 2265 (2020). The snapshots' own residuals add to it.
Vector WarmStart::by_rational_function(Basis& basis, Space& space) const {
  const Nearest snapshots = nearest(basis, rational_points);
  const Index count = std::ssize(snapshots);
  const double reach = std::max(position_ - snapshots.front().position, snapshots.back().position - position_);
  Matrix gram(count, count), ones(count, 1);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) {
      const Snapshot &left = snapshots[i], &right = snapshots[j];
      const auto [overlap, is_new] = basis.overlaps.try_emplace({left.position, right.position});
      if (is_new) overlap->second = space.dotc(left.x, right.x);
      const double lever = (left.position - position_) * (right.position - position_);
      gram(i, j) = overlap->second * (lever + (i == j ? square(noise_weight * reach * left.residual) : 0));
      gram(j, i) = std::conj(gram(i, j));
    }
    ones(i, 0) = 1;
  }
  Matrix weights = solve_gram(gram, ones).value_or(ones);
  const Complex sum = std::ranges::fold_left(weights.values, Complex{}, std::plus{});
  for (Complex& weight : weights.values) weight /= sum;
  return mixture(space, snapshots, weights);
}

Vector WarmStart::of_least_residual(Nearest snapshots, Space& space, Operator& matrix, Precision precision,
                                    const Vector& b) {
  const Index count = std::ssize(snapshots);
  Block images(count);
  Matrix gram(count, count), side(count, 1);
  for (Index i = 0; i < count; ++i) {
    images[i] = image_of(snapshots[i].x, matrix, space, precision);
    Pass pass;
    for (Index j = 0; j <= i; ++j) pass.dotc(images[i], images[j]);
    const std::vector<Complex> sums = space.run(pass.dotc(images[i], b));
    for (Index j = 0; j <= i; ++j) gram(j, i) = std::conj(gram(i, j) = sums[j]);
    side(i, 0) = sums.back();
  }
  return mixture(space, snapshots, solve_gram(gram, side).value_or(Matrix(count, 1)));
}

}  // namespace aureole
