#include "observables/ring_sums.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/memory.hpp"
#include "observables/wave_grid.hpp"

namespace aureole {
namespace {

constexpr Index rings_at_once = 64, row_width = RingField::width;

/// For the gridded sums, and as much again for a batch of rings.
Index max_table_bytes() { return Index(std::min(largest_wave_table, spare_memory(1) / 4)); }

/// exp(i K r) by level r, then by K. Between equally spaced levels a product takes the place of the sine.
Matrix phases_at(std::span<const double> levels, std::span<const double> wavenumbers) {
  Matrix table(std::ssize(levels), std::ssize(wavenumbers));
  std::vector<Complex> steps(wavenumbers.size());
  double gap = 0;
  for (Index i = 0; i < table.rows; ++i) {
    const double own_gap = levels[i] - (i > 0 ? levels[i - 1] : 0);
    if (i == 0 || std::abs(own_gap - gap) > 1e-12) {
      gap = own_gap;
      std::ranges::transform(wavenumbers, steps.begin(), [=](double wavenumber) { return cis(wavenumber * gap); });
    }
    for (Index j = 0; j < table.columns; ++j) table(i, j) = i > 0 ? table(i - 1, j) * steps[j] : steps[j];
  }
  return table;
}

void add_row(const Complex* row, NearField& field) { field += {{row[0], row[1], row[2]}, {row[3], row[4], row[5]}}; }

/// Sums each ring at the foot of each column, and then the rings at each height.
class ColumnSums {
 public:
  struct Prepared {
    Matrix waves;
    RingPhases phases;
  };

  ColumnSums(const Columns& targets, std::span<NearField> fields, const HostKernels& kernels, Threads& threads)
      : targets_(targets), fields_(fields), kernels_(kernels), threads_(threads) {}

  Index numbers_per_wave() const { return std::ssize(targets_.levels[0]) + std::ssize(targets_.levels[1]); }
  Prepared prepare(RingField field) const { return {std::move(field.waves), {targets_, field.ring}}; }

  void add(std::span<const Prepared> rings) const {
    threads_.for_ranges(std::ssize(targets_.all), 8,
                        [&](Range part) { add_at(std::span(targets_.all).subspan(part.begin, part.size()), rings); });
  }

 private:
  void add_at(std::span<const Columns::Column> columns, std::span<const Prepared> rings) const {
    const Index count = std::ssize(rings);
    Matrix at_feet(std::ssize(columns), row_width * count);
    std::vector<Complex> factors, sums;
    for (Index ring = 0; const auto& [waves, phases] : rings) {
      const auto& [along_x, along_y] = phases.by_axis;
      factors.resize(columns.size() * waves.rows);
      for (auto row = factors.begin(); const Columns::Column& column : columns)
        row = std::transform(&along_x(column.x, 0), &along_x(column.x, 0) + waves.rows, &along_y(column.y, 0), row,
                             std::multiplies{});
      kernels_.matrix_product({at_feet.rows, row_width, waves.rows, factors.data(), waves.rows, 1, waves.values.data(),
                               row_width, &at_feet(0, row_width * ring++), at_feet.columns});
    }
    for (Index i = 0; const auto& [x, y, members] : columns) {
      const Index heights = std::ssize(members);
      factors.resize(heights * count);
      sums.resize(heights * row_width);
      for (Index ring = 0; ring < count; ++ring) {
        for (Index j = 0; j < heights; ++j) factors[ring * heights + j] = rings[ring].phases.normal[members[j].z];
      }
      kernels_.matrix_product(
          {heights, row_width, count, factors.data(), 1, heights, &at_feet(i++, 0), row_width, sums.data(), row_width});
      for (Index j = 0; j < heights; ++j) add_row(&sums[j * row_width], fields_[members[j].number]);
    }
  }

  const Columns& targets_;
  std::span<NearField> fields_;
  const HostKernels& kernels_;
  Threads& threads_;
};

/// For many points at few heights: spreads the waves over a regular grid of wavevectors, whose sum separates by axis.
class GriddedSums {
 public:
  struct Prepared {
    std::array<std::vector<Index>, 2> first_nodes;
    Matrix along_x;  // the weights, by wave
    Matrix along_y;  // the weights times the wave's row
    std::vector<Complex> normal;
  };

  GriddedSums(const Columns& targets, double largest_q, const HostKernels& kernels, Threads& threads)
      : targets_(targets),
        grids_{{{targets.levels[0], -largest_q, largest_q}, {targets.levels[1], -largest_q, largest_q}}},
        heights_(std::ssize(targets.levels[2])),
        kernels_(kernels),
        threads_(threads) {}

  bool pays() const {
    const Index numbers =
        heights_ * grids_[0].nodes() * std::max(grids_[1].nodes(), std::ssize(targets_.levels[1])) * row_width;
    return std::ssize(targets_.all) > heights_ * square(taps) && numbers * Index(sizeof(Complex)) < max_table_bytes();
  }

  static Index numbers_per_wave() { return taps * (1 + row_width); }

  Prepared prepare(const RingField& field) const {
    const Index count = field.waves.rows;
    Prepared ring{{}, {count, taps}, {count, taps * row_width}, {}};
    const std::vector<double> kx = field.ring.along(0), ky = field.ring.along(1);
    std::array<Complex, taps> weights;
    for (Index j = 0; j < count; ++j) {
      ring.first_nodes[0].push_back(grids_[0].weigh(kx[j], {&ring.along_x(j, 0), taps}));
      ring.first_nodes[1].push_back(grids_[1].weigh(ky[j], weights));
      for (Index i = 0; i < taps * row_width; ++i)
        ring.along_y(j, i) = weights[i / row_width] * field.waves(j, i % row_width);
    }
    for (const double z : targets_.levels[2]) ring.normal.push_back(cis(field.ring.kz * z));
    return ring;
  }

  /// Each thread has its own nodes of kx.
  void add(std::span<const Prepared> rings) {
    if (tables_.empty()) tables_.assign(heights_, Matrix(grids_[0].nodes(), grids_[1].nodes() * row_width));
    threads_.for_ranges(grids_[0].nodes(), 8, [&](Range own) {
      for (const Prepared& ring : rings) {
        for (Index j = 0; j < ring.along_x.rows; ++j) spread(ring, j, own);
      }
    });
  }

  void finish(std::span<NearField> fields) const {
    const Matrix along_x = transposed(grids_[0].waves(targets_.levels[0])),
                 along_y = grids_[1].waves(targets_.levels[1]);
    for (Index z = 0; z < std::ssize(tables_); ++z) {
      Matrix lines(along_y.columns, along_x.columns * row_width);  // by level of y, then node of kx
      threads_.for_each(along_x.columns, [&](Index node) {
        kernels_.matrix_product({lines.rows, row_width, along_y.rows, along_y.values.data(), 1, along_y.columns,
                                 &tables_[z](node, 0), row_width, &lines(0, node * row_width), lines.columns});
      });
      threads_.for_each(std::ssize(targets_.all), [&](Index i) {
        for (const auto& [x, y, members] = targets_.all[i]; const Columns::Member& member : members) {
          if (member.z != z) continue;
          std::array<Complex, row_width> sum;
          kernels_.matrix_product(
              {1, row_width, along_x.columns, &along_x(x, 0), 0, 1, &lines(y, 0), row_width, sum.data(), 0});
          add_row(sum.data(), fields[member.number]);
        }
      });
    }
  }

 private:
  static constexpr Index taps = WaveGrid::taps;

  void spread(const Prepared& ring, Index wave, Range own) {
    const Index first = ring.first_nodes[0][wave];
    const Range rows{std::max(first, own.begin), std::min(first + taps, own.end)};
    for (Index z = 0; z < heights_ && rows.size() > 0; ++z) {
      std::array<Complex, taps> factors;
      for (Index i = 0; i < rows.size(); ++i) factors[i] = ring.normal[z] * ring.along_x(wave, rows.begin - first + i);
      kernels_.matrix_product({rows.size(), ring.along_y.columns, 1, factors.data(), 1, 0, &ring.along_y(wave, 0), 0,
                               &tables_[z](rows.begin, ring.first_nodes[1][wave] * row_width), tables_[z].columns,
                               true});
    }
  }

  const Columns& targets_;
  std::array<WaveGrid, 2> grids_;
  Index heights_;
  const HostKernels& kernels_;
  Threads& threads_;
  std::vector<Matrix> tables_;  // by height, node of kx, node of ky
};

template <class Sums>
void feed(const RingSeries& rings, Sums& sums, Threads& threads) {
  const Index ring_bytes = rings.max_waves * sums.numbers_per_wave() * Index(sizeof(Complex));
  const Index at_once = std::clamp<Index>(max_table_bytes() / ring_bytes, 1, rings_at_once);
  std::vector<typename Sums::Prepared> batch;
  for (Index first = 0; first < rings.count; first += at_once) {
    batch.resize(std::min(at_once, rings.count - first));
    threads.for_each(std::ssize(batch), [&](Index i) { batch[i] = sums.prepare(rings.make(first + i)); });
    sums.add(batch);
  }
}

}  // namespace

Columns::Columns(std::span<const Vec3> points, const std::vector<Index>& numbers, double depth) {
  const auto place_of = [&](Index number) { return points[number] + Vec3{0, 0, depth}; };
  for (int axis = 0; axis < 3; ++axis) {
    std::set<double> distinct;
    for (const Index number : numbers) distinct.insert(place_of(number)[axis]);
    levels[axis].assign(distinct.begin(), distinct.end());
  }
  std::map<std::pair<Index, Index>, std::vector<Member>> members;
  for (const Index number : numbers) {
    const Vec3 r = place_of(number);
    const auto level = [&](int axis) { return std::ranges::lower_bound(levels[axis], r[axis]) - levels[axis].begin(); };
    members[{level(0), level(1)}].push_back({number, level(2)});
    widest = std::max(widest, std::hypot(r.x, r.y));
    highest = std::max(highest, std::abs(r.z));
  }
  for (auto& [place, inside] : members) all.push_back({place.first, place.second, std::move(inside)});
}

std::vector<double> WaveRing::along(int axis) const {
  std::vector<double> wavenumbers(turns.size());
  std::ranges::transform(turns, wavenumbers.begin(),
                         [&](Complex turn) { return q * (axis == 0 ? turn.real() : turn.imag()); });
  return wavenumbers;
}

RingPhases::RingPhases(const Columns& columns, const WaveRing& ring)
    : by_axis{phases_at(columns.levels[0], ring.along(0)), phases_at(columns.levels[1], ring.along(1))} {
  for (const double z : columns.levels[2]) normal.push_back(cis(ring.kz * z));
}

void add_rings(const RingSeries& rings, const Columns& targets, std::span<NearField> fields, const HostKernels& kernels,
               Threads& threads) {
  if (GriddedSums gridded(targets, rings.largest_q, kernels, threads); gridded.pays()) {
    feed(rings, gridded, threads);
    gridded.finish(fields);
  } else {
    ColumnSums sums(targets, fields, kernels, threads);
    feed(rings, sums, threads);
  }
}

}  // namespace aureole
