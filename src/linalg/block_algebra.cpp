#include "linalg/block_algebra.hpp"

namespace aureole {
namespace {

constexpr Index strip_bytes = 12 << 10;  // those of two blocks stay in the second-level cache

std::vector<void*> columns_of(std::span<const Vector> block) {
  std::vector<void*> columns;
  for (const Vector& x : block) columns.push_back(host_data(x));
  return columns;
}

void for_strips(Range part, Precision precision, auto visit) {
  const Index strip = strip_bytes / complex_bytes(precision);
  for (Index at = part.begin; at < part.end; at += strip) visit(Range{at, std::min(part.end, at + strip)});
}

void mirror_lower_triangle(Matrix& matrix, bool conjugated) {
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index j = 0; j < i; ++j) matrix(j, i) = conjugated ? std::conj(matrix(i, j)) : matrix(i, j);
  }
}

/// The same for any number of threads.
Index task_size(Index size) { return round_up(std::max<Index>(1, size / 128), 1536); }

}  // namespace

Matrix BlockAlgebra::product(const Block& x, const Block& y, bool conjugated) const {
  const PhaseTimer::Scope scope(context_.timer, Phase::vectors);
  Matrix sums = local_product(x, y, conjugated);
  mirror_lower_triangle(sums, conjugated);
  const PhaseTimer::Scope waiting(context_.timer, Phase::waiting);
  context_.ranks.sum(sums.values);
  return sums;
}

Matrix HostBlockAlgebra::local_product(const Block& x, const Block& y, bool conjugated) const {
  const Precision precision = x.front().precision;
  const std::vector<void*> left = columns_of(x), right = columns_of(y);
  Matrix sums(std::ssize(x), std::ssize(y));
  std::vector<Matrix> partial(ceil_div(size_, task_size(size_)), sums);
  context().threads.for_ranges(size_, task_size(size_), [&](Range task) {
    Complex* const own = partial[task.begin / task_size(size_)].values.data();
    for_strips(task, precision,
               [&](Range part) { kernels_.in(precision).dots(part, left, right, conjugated, true, own); });
  });
  for (const Matrix& part : partial) std::ranges::transform(sums.values, part.values, sums.values.begin(), std::plus{});
  return sums;
}

void HostBlockAlgebra::mix(Block& y, const Block& x, const Matrix& factors, bool accumulate) const {
  const PhaseTimer::Scope scope(context().timer, Phase::vectors);
  const std::vector<void*> sources = columns_of(x), targets = columns_of(y);
  context().threads.for_ranges(size_, task_size(size_), [&](Range task) {
    kernels_.in(x.front().precision).mix(task, sources, factors.values.data(), targets, accumulate);
  });
}

Matrix HostBlockAlgebra::overlaps(std::span<const Vector> u, std::span<const Vector> v) const {
  return transposed_product(columns_of(u), columns_of(v), size_, v.front().precision, kernels_, context().threads);
}

Matrix transposed_product(HostKernels::Columns u, HostKernels::Columns v, Index size, Precision precision,
                          const HostKernels& kernels, Threads& threads) {
  constexpr Index band = 128;
  Matrix product(std::ssize(u), std::ssize(v));
  threads.for_ranges(product.rows, band, [&](Range rows) {
    for_strips({0, size}, precision, [&](Range part) {
      kernels.in(precision).dots(part, u.subspan(rows.begin, rows.size()), v, false, false, &product(rows.begin, 0));
    });
  });
  return product;
}

Matrix gram_matrix(HostKernels::Columns columns, Index size, const HostKernels& kernels, Threads& threads) {
  constexpr Index band = 32;
  const Index count = std::ssize(columns), bands = ceil_div(count, band);
  const auto band_from = [&](Index first) { return columns.subspan(first, std::min(band, count - first)); };
  Matrix gram(count, count);
  threads.for_each(bands * bands, [&](Index task) {
    const Index row = task / bands * band, column = task % bands * band;
    if (column > row) return;
    const HostKernels::Columns left = band_from(row), right = band_from(column);
    Matrix sums(std::ssize(left), std::ssize(right));
    for_strips({0, size}, Precision::fp64,
               [&](Range part) { kernels.fp64.dots(part, left, right, true, row == column, sums.values.data()); });
    for (Index i = 0; i < sums.rows; ++i) std::copy_n(&sums(i, 0), sums.columns, &gram(row + i, column));
  });
  mirror_lower_triangle(gram, true);
  return gram;
}

}  // namespace aureole
