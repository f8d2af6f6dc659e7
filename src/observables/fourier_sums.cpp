#include "observables/fourier_sums.hpp"

#include <algorithm>
#include <ranges>

#include "matvec/direct_product.hpp"
#include "observables/wave_grid.hpp"

namespace aureole {
namespace {

/// Two wavenumbers whose waves differ by no more than this within the box are one.
constexpr double negligible_phase = 1e-13;

/// Writes exp(i q x) at the positions along one axis as a weighted sum of a few consecutive rows of a matrix.
class AxisBasis {
 public:
  AxisBasis(std::vector<double> positions, std::span<const CVec3> wavevectors, int axis)
      : positions_(std::move(positions)) {
    const Index size = std::ssize(positions_);
    spacing_ = size > 1 ? positions_[1] - positions_[0] : 0;
    double low = wavevectors.front()[axis].real(), high = low;
    bool real = true;
    for (const CVec3& q : wavevectors) {
      low = std::min(low, q[axis].real());
      high = std::max(high, q[axis].real());
      real = real && q[axis].imag() == 0;
    }
    const WaveGrid grid(positions_, low, high);
    const bool gridded = real && size > WaveGrid::taps && grid.nodes() < 4 * size;

    same_within_ = negligible_phase / (std::max(-positions_.front(), positions_.back()) + 1);
    const Index few = gridded ? grid.nodes() : size;
    for (auto q = wavevectors.begin(); q != wavevectors.end() && std::ssize(distinct_) <= few; ++q) {
      if (find((*q)[axis]) == std::ssize(distinct_)) distinct_.push_back((*q)[axis]);
    }
    exact_ = std::ssize(distinct_) <= few;
    if (!exact_ && gridded) grid_ = grid;
    rows_ = exact_ ? std::ssize(distinct_) : few;
  }

  Matrix matrix() const {
    if (grid_) return grid_->waves(positions_);
    Matrix result(rows_, std::ssize(positions_));
    for (Index j = 0; j < result.columns; ++j) {
      for (Index row = 0; row < rows_; ++row)
        result(row, j) = exact_ ? cis(distinct_[row] * positions_[j]) : row == j ? 1 : 0;
    }
    return result;
  }

  Index rows() const { return rows_; }
  Index taps() const { return exact_ ? 1 : grid_ ? WaveGrid::taps : rows_; }

  /// Fills taps() weights and returns the first row.
  Index weigh(Complex q, std::span<Complex> weights) const {
    if (grid_) return grid_->weigh(q.real(), weights);
    if (exact_) {
      weights[0] = 1;
      return find(q);
    }
    // By steps outwards from the middle, which keeps their rounding small.
    const Index middle = rows_ / 2;
    const Complex step = cis(q * spacing_), back = std::conj(step) / std::norm(step);
    weights[middle] = cis(q * positions_[middle]);
    for (Index j = middle + 1; j < rows_; ++j) weights[j] = weights[j - 1] * step;
    for (Index j = middle; j > 0; --j) weights[j - 1] = weights[j] * back;
    return 0;
  }

 private:
  Index find(Complex q) const {
    return std::ranges::find_if(distinct_,
                                [&](Complex known) { return std::norm(q - known) <= square(same_within_); }) -
           distinct_.begin();
  }

  std::vector<double> positions_;
  std::vector<Complex> distinct_;
  double spacing_, same_within_;
  bool exact_;  // with a row for each distinct q. Else there is one for each node of the grid, or for each position.
  std::optional<WaveGrid> grid_;
  Index rows_;
};

std::vector<double> positions_along(const Voxels& voxels, const Vec3& sides, int axis, Range cells) {
  std::vector<double> positions;
  for (Index i = cells.begin; i < cells.end; ++i) positions.push_back(voxels.position({i, i, i}, sides)[axis]);
  return positions;
}

void sum_by_axes(const Sampling& s, const Vector& x, std::span<const CVec3> wavevectors, std::span<CVec3> sums) {
  const auto basis = [&](int axis, Range cells) {
    return AxisBasis(positions_along(s.voxels, s.sides, axis, cells), wavevectors, axis);
  };
  const AxisBasis by_x = basis(0, {0, s.voxels.box.x}), by_y = basis(1, {0, s.voxels.box.y}),
                  by_z = basis(2, s.voxels.slab);
  std::array<Matrix, 3> along{by_x.matrix(), by_y.matrix(), by_z.matrix()};
  // Rows are read in whole registers. A plane of zeros makes room for that, with no copy of a table that may be large.
  along[2].values.resize(++along[2].rows * along[2].columns);
  const std::vector<Complex> table = s.space.contract(x, along);
  const Index line = 3 * by_y.rows(), plane = by_x.rows() * line, width = round_up(3 * by_y.taps(), 4);
  s.context.threads.for_ranges(std::ssize(wavevectors), 64, [&](Range part) {
    std::vector<Complex> in_x(by_x.taps()), in_y(by_y.taps()), in_z(by_z.taps()), rows(by_z.taps() * width), row(width);
    for (Index i = part.begin; i < part.end; ++i) {
      const CVec3& q = wavevectors[i];
      const Complex* corner =
          &table[by_z.weigh(q.z, in_z) * plane + by_x.weigh(q.x, in_x) * line + 3 * by_y.weigh(q.y, in_y)];
      for (Index z = 0; z < by_z.taps(); ++z) {
        s.kernels.matrix_product(
            {1, width, by_x.taps(), in_x.data(), 0, 1, corner + z * plane, line, &rows[z * width], 0});
      }
      s.kernels.matrix_product({1, width, by_z.taps(), in_z.data(), 0, 1, rows.data(), width, row.data(), 0});
      for (Index y = 0; y < by_y.taps(); ++y)
        sums[i] = sums[i] + in_y[y] * CVec3{row[3 * y], row[3 * y + 1], row[3 * y + 2]};
    }
  });
}

/// Complex wavevectors, as in a substrate that absorbs, have no coarse grid. They are taken as many values of q_z at a
/// time as there are layers, so that the sum along z is one product of matrices, and is made once for a ring of them.
void sum_by_rings(const Sampling& s, const Vector& x, std::span<const CVec3> wavevectors, std::span<CVec3> sums) {
  const double same_within = negligible_phase / (s.sides.z * double(s.voxels.box.z) / 2 + 1);
  while (!wavevectors.empty()) {
    std::vector<Complex> rings;
    Index count = 0;
    for (; count < std::ssize(wavevectors); ++count) {
      const auto is_own = [&](Complex q) { return std::norm(q - wavevectors[count].z) <= square(same_within); };
      if (std::ranges::any_of(rings, is_own)) continue;
      if (std::ssize(rings) == s.voxels.slab.size()) break;
      rings.push_back(wavevectors[count].z);
    }
    constexpr Index product_advantage = 4;  // in speed, over sums for one wavevector
    if (product_advantage * count < s.voxels.box.x + s.voxels.box.y) count = std::ssize(wavevectors);
    sum_by_axes(s, x, wavevectors.first(count), sums.first(count));
    wavevectors = wavevectors.subspan(count);
    sums = sums.subspan(count);
  }
}

bool is_real(const CVec3& q) { return q.x.imag() == 0 && q.y.imag() == 0 && q.z.imag() == 0; }

void sum_by_kinds(const Sampling& s, const Vector& x, std::span<const CVec3> wavevectors, std::span<CVec3> sums) {
  if (std::ranges::all_of(wavevectors, is_real)) return sum_by_axes(s, x, wavevectors, sums);
  for (const bool real : {true, false}) {
    std::vector<CVec3> alike;
    std::ranges::copy_if(wavevectors, std::back_inserter(alike), [&](const CVec3& q) { return is_real(q) == real; });
    std::vector<CVec3> theirs(alike.size());
    if (!alike.empty()) (real ? sum_by_axes : sum_by_rings)(s, x, alike, theirs);
    for (std::size_t i = 0, next = 0; i < sums.size(); ++i) {
      if (is_real(wavevectors[i]) == real) sums[i] = theirs[next++];
    }
  }
}

void sum_directly(const Sampling& s, const Vector& x, std::span<const CVec3> wavevectors, std::span<CVec3> sums) {
  const std::vector<Complex> values = s.space.read(x);
  s.context.threads.for_ranges(std::ssize(wavevectors), 16, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      s.voxels.for_each({0, s.voxels.count}, [&](Index j, const Int3& cell, int) {
        sums[i] = sums[i] + cis(dot(wavevectors[i], s.voxels.position(cell, s.sides))) *
                                CVec3{values[3 * j], values[3 * j + 1], values[3 * j + 2]};
      });
    }
  });
}

void add_by_axes(const Sampling& s, std::span<const PlaneWave> waves, std::span<CVec3> field) {
  const auto wavevectors = waves | std::views::transform(&PlaneWave::wavevector) | std::ranges::to<std::vector>();
  const auto basis = [&](int axis, Range cells) {
    return AxisBasis(positions_along(s.voxels, s.sides, axis, cells), wavevectors, axis);
  };
  const AxisBasis by_x = basis(0, {0, s.voxels.box.x}), by_y = basis(1, {0, s.voxels.box.y}),
                  by_z = basis(2, s.voxels.slab);
  // The table is by z, y, x and the component. Its lines are whole registers long.
  const Index line = round_up(3 * by_x.rows(), HostKernels::granule), plane = by_y.rows() * line;
  std::vector<Complex> table(by_z.rows() * plane);
  std::vector<Complex> in_x(by_x.taps()), in_y(by_y.taps()), in_z(by_z.taps()), row(3 * by_x.taps());
  for (const auto& [amplitude, q] : waves) {
    Complex* corner = &table[by_z.weigh(q.z, in_z) * plane + by_y.weigh(q.y, in_y) * line + 3 * by_x.weigh(q.x, in_x)];
    for (Index i = 0; i < std::ssize(row); ++i) row[i] = in_x[i / 3] * amplitude[i % 3];
    for (Index z = 0; z < by_z.taps(); ++z) {
      for (Index y = 0; y < by_y.taps(); ++y) {
        const Complex weight = in_z[z] * in_y[y];
        for (Index i = 0; i < std::ssize(row); ++i) corner[z * plane + y * line + i] += weight * row[i];
      }
    }
  }
  const Matrix along_x = transposed(by_x.matrix()), along_y = transposed(by_y.matrix()),
               along_z = transposed(by_z.matrix());
  s.context.threads.for_each(s.voxels.slab.size(), [&](Index z) {
    std::vector<Complex> layer(plane), lines(along_y.rows * line);
    s.kernels.matrix_product({1, plane, along_z.columns, &along_z(z, 0), 0, 1, table.data(), plane, layer.data(), 0});
    s.kernels.matrix_product({along_y.rows, line, along_y.columns, &along_y(0, 0), along_y.columns, 1, layer.data(),
                              line, lines.data(), line});
    for (const Run& run : s.voxels.layer(s.voxels.slab.begin + z)) {
      const auto* terms = reinterpret_cast<const CVec3*>(&lines[run.y * line]);
      for (Index i = 0; i < run.length; ++i) {
        CVec3 sum = field[run.offset + i];
        for (Index term = 0; term < along_x.columns; ++term) sum = sum + along_x(run.x + i, term) * terms[term];
        field[run.offset + i] = sum;
      }
    }
  });
}

void add_directly(const Sampling& s, std::span<const PlaneWave> waves, std::span<CVec3> field) {
  s.context.threads.for_ranges(s.voxels.count, 16, [&](Range part) {
    s.voxels.for_each(part, [&](Index i, const Int3& cell, int) {
      const Vec3 r = s.voxels.position(cell, s.sides);
      for (const auto& [amplitude, q] : waves) field[i] = field[i] + cis(dot(q, r)) * amplitude;
    });
  });
}

}  // namespace

void add_waves(const Sampling& sampling, std::span<const PlaneWave> waves, std::span<CVec3> field) {
  const bool sparse = prefers_direct_product(double(sampling.voxels.total), sampling.voxels.box);
  for (const bool real : {true, false}) {
    std::vector<PlaneWave> alike;
    std::ranges::copy_if(waves, std::back_inserter(alike),
                         [&](const auto& each) { return is_real(each.wavevector) == real; });
    if (!alike.empty() && sampling.voxels.count > 0) (sparse ? add_directly : add_by_axes)(sampling, alike, field);
  }
}

std::vector<CVec3> fourier_sums(const Sampling& sampling, const Vector& x, std::span<const CVec3> wavevectors) {
  std::vector<CVec3> sums(wavevectors.size());
  if (sums.empty()) return sums;
  if (sampling.voxels.count > 0) {
    const bool sparse = prefers_direct_product(double(sampling.voxels.total), sampling.voxels.box);
    (sparse ? sum_directly : sum_by_kinds)(sampling, x, wavevectors, sums);
  }
  sampling.context.ranks.sum(std::span(&sums.front().x, 3 * sums.size()));
  return sums;
}

SeparableField separate(const PlaneWave& wave, const Voxels& voxels, const Vec3& sides) {
  SeparableField field{wave.amplitude, {}};
  for (int axis = 0; axis < 3; ++axis) {
    for (const double position : positions_along(voxels, sides, axis, {0, voxels.box[axis]})) {
      field.along[axis].push_back(cis(wave.wavevector[axis] * position));
    }
  }
  return field;
}

}  // namespace aureole
