#include "linalg/real_columns.hpp"

#include <algorithm>

namespace aureole {
namespace {

/// So many columns, each of so many pairs, stay in the second-level cache.
constexpr Index panel_columns = 32, panel_pairs = 384;

Range piece(Index begin, Index size, Index end) { return {begin, std::min(begin + size, end)}; }

template <class Pointer>
std::vector<Pointer> starts_of(auto& matrix, Range columns) {
  std::vector<Pointer> starts;
  starts.reserve(columns.size());
  for (Index j = columns.begin; j < columns.end; ++j) starts.push_back(matrix[j]);
  return starts;
}

}  // namespace

RealColumns ColumnAlgebra::inner_products(const RealColumns& x, const RealColumns& y) const {
  RealColumns products(x.count(), y.count());
  const auto right = starts_of<const void*>(y, {0, y.count()});
  threads.for_ranges(x.count(), panel_columns, [&](Range rows) {
    const auto left = starts_of<const void*>(x, rows);
    std::vector<Complex> sums(left.size() * right.size());
    for (Index at = 0; at < x.pairs(); at += panel_pairs)
      kernels.fp32.dots(piece(at, panel_pairs, x.pairs()), left, right, true, false, sums.data());
    for (Index i = 0; i < rows.size(); ++i) {
      for (Index j = 0; j < y.count(); ++j) products[j][rows.begin + i] = float(sums[i * y.count() + j].real());
    }
  });
  return products;
}

void ColumnAlgebra::add_mixtures(RealColumns& y, const RealColumns& x,
                                 const std::function<double(Index, Index)>& factor) const {
  const Index strips = ceil_div(y.pairs(), panel_pairs);
  threads.for_each(strips * ceil_div(y.count(), panel_columns), [&](Index task) {
    const Range strip = piece(task % strips * panel_pairs, panel_pairs, y.pairs()),
                targets = piece(task / strips * panel_columns, panel_columns, y.count());
    std::vector<Complex> factors;
    for (Index first = 0; first < x.count(); first += panel_columns) {
      const Range sources = piece(first, panel_columns, x.count());
      factors.clear();
      for (Index i = sources.begin; i < sources.end; ++i) {
        for (Index j = targets.begin; j < targets.end; ++j) factors.emplace_back(factor(i, j));
      }
      kernels.fp32.mix(strip, starts_of<const void*>(x, sources), factors.data(), starts_of<void*>(y, targets), true);
    }
  });
}

double ColumnAlgebra::norm2(const RealColumns& x, Index column) const {
  return kernels.fp32.dot(x.pairs(), x[column], x[column], true).real();
}

void ColumnAlgebra::orthonormalise(RealColumns& x) const {
  constexpr double rounding = 1e-5;
  for (Index j = 0; j < x.count(); ++j) {
    const double before = norm2(x, j);
    for (Index step = 0; step < 2 * j; ++step) {  // Gram and Schmidt's, twice
      const float* const other = x[step % j];
      const std::array<HostKernels::Source, 2> terms{
          {{1, x[j], false}, {-kernels.fp32.dot(x.pairs(), other, x[j], true).real(), other, false}}};
      kernels.fp32.combine(x.pairs(), terms.data(), 2, x[j]);
    }
    const double after = norm2(x, j);
    const HostKernels::Source unit{after > square(rounding) * before ? 1 / std::sqrt(after) : 0, x[j], false};
    kernels.fp32.combine(x.pairs(), &unit, 1, x[j]);
  }
}

}  // namespace aureole
