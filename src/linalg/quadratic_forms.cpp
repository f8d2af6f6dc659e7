#include "linalg/quadratic_forms.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

namespace aureole {

QuadraticForms::QuadraticForms(Parts vectors, std::vector<double> offsets, const ColumnAlgebra& algebra)
    : algebra_(algebra), vectors_(std::move(vectors)) {
  history_.push_back({std::move(offsets), lengths_left()});
}

std::vector<double> QuadraticForms::lengths_left() const {
  std::vector<double> squares(vectors_.front().count());
  algebra_.threads.for_ranges(std::ssize(squares), 64, [&](Range some) {
    for (const RealColumns& part : vectors_) {
      for (Index i = some.begin; i < some.end; ++i) squares[i] += algebra_.norm2(part, i);
    }
  });
  return squares;
}

/// Random mixtures of the vectors, after one step of the power method. A vector with a small form has more say.
const QuadraticForms::Parts& QuadraticForms::next_block() {
  constexpr double least_weight = 1e-3;
  std::vector<double> weights = history_.back().forms;
  for (double& weight : weights) weight = std::abs(weight);
  const double floor = least_weight * std::ranges::max(weights);
  for (double& weight : weights) weight = history_.size() > 1 && weight > floor ? floor / weight : 1;

  block_.clear();
  coefficients_.clear();
  for (const RealColumns& part : vectors_) {
    const auto basis_of = [&](const std::function<double(Index, Index)>& factor) {
      RealColumns basis(part.length(), width);
      algebra_.add_mixtures(basis, part, factor);
      algebra_.orthonormalise(basis);
      return basis;
    };
    std::vector<double> random(part.count() * width);
    for (double& number : random) number = double(std::int64_t(generator_())) * 0x1p-63;
    const RealColumns overlaps = algebra_.inner_products(
        part, basis_of([&](Index i, Index j) { return std::sqrt(weights[i]) * random[i * width + j]; }));
    block_.push_back(basis_of([&](Index i, Index j) { return weights[i] * overlaps[j][i]; }));
    coefficients_.push_back(algebra_.inner_products(part, block_.back()));
  }
  return block_;
}

double QuadraticForms::sensitivity() const {
  if (history_.size() == 1) return std::numeric_limits<double>::infinity();
  return relative_mean([&](Index i) {
    double taken = 0;
    for (const RealColumns& c : coefficients_) {
      for (Index j = 0; j < width; ++j) taken += square(c[j][i]);
    }
    return std::sqrt(taken * history_.back().left[i]);
  });
}

void QuadraticForms::add(Parts products) {
  std::vector<double> forms = history_.back().forms;
  for (const auto& [r, q, c, h] : std::views::zip(vectors_, block_, coefficients_, products)) {
    // With r + r' = 2 r - Q Q^T r, this is twice c^T h^T r for h = H Q - Q Q^T H Q / 2.
    const RealColumns within = algebra_.inner_products(q, h);
    algebra_.add_mixtures(h, q, [&](Index i, Index j) { return -within[j][i] / 2; });
    const RealColumns overlaps = algebra_.inner_products(r, h);
    for (Index j = 0; j < width; ++j) {
      for (Index i = 0; i < r.count(); ++i) forms[i] += 2.0 * c[j][i] * overlaps[j][i];
    }
    algebra_.add_mixtures(r, q, [&](Index j, Index i) { return -c[j][i]; });
  }
  history_.push_back({std::move(forms), lengths_left()});
}

double QuadraticForms::value_after(std::size_t blocks, Index i) const {
  const Progress &now = history_[blocks], &then = history_[earlier(blocks)];
  constexpr double rounding = 1e-12;
  const double rate = (now.forms[i] - then.forms[i]) / std::max(then.left[i] - now.left[i], rounding);
  return now.forms[i] + (now.left[i] < rounding ? 0 : rate * now.left[i]);
}

double QuadraticForms::relative_mean(const std::function<double(Index)>& error) const {
  const std::vector<double>& forms = history_.back().forms;
  double sum = 0;
  for (Index i = 0; i < std::ssize(forms); ++i) sum += forms[i] == 0 ? 0 : square(error(i) / forms[i]);
  return std::sqrt(sum / double(forms.size()));
}

std::vector<double> QuadraticForms::values() const {
  std::vector<double> forms(history_.back().forms.size());
  for (Index i = 0; i < std::ssize(forms); ++i) forms[i] = value_after(history_.size() - 1, i);
  return forms;
}

double QuadraticForms::error() const {
  const std::size_t blocks = history_.size() - 1;
  const std::vector<double> now = values();
  return std::min(relative_mean([&](Index i) { return now[i] - history_.back().forms[i]; }),
                  relative_mean([&](Index i) { return now[i] - value_after(earlier(blocks), i); }));
}

}  // namespace aureole
