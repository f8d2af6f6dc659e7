#include "matvec/wave_sums.hpp"

#include <algorithm>

#include "linalg/host_kernels.hpp"
#include "linalg/matrix.hpp"

namespace aureole {
namespace {

/// Writes factor exp(i q r) for the offsets r along an axis.
void fill_phases(Complex q, Complex factor, const LateralOffsets& offsets, int axis, Complex* phases) {
  const Range cells = offsets.along(axis);
  const Complex step = cis(q * offsets.sides[axis]);
  factor *= cis(q * offsets.sides[axis] * double(cells.begin));
  for (Index i = 0; i < cells.size(); ++i, factor *= step) phases[i] = factor;
}

/// Adds one row's sum at each offset across it.
void sum_row(const LateralWaves& waves, const LateralWaves::Row& row, const LateralOffsets& offsets, Index width,
             const Symbol& symbol, const HostKernels& kernels, Complex* sums) {
  constexpr Index waves_at_once = 32;
  const Index count = offsets.along(1 - waves.axis).size();
  Matrix values(waves_at_once, width), phases(waves_at_once, count);
  for (Index first = 0; first < std::ssize(row.waves); first += waves_at_once) {
    const Index used = std::min(waves_at_once, std::ssize(row.waves) - first);
    std::ranges::fill(values.values, 0);
    for (Index i = 0; i < used; ++i) {
      const LateralWaves::Wave& wave = row.waves[first + i];
      symbol(waves.wavevector(row, wave), {&values(i, 0), std::size_t(width)});
      fill_phases(wave.across, wave.weight, offsets, 1 - waves.axis, &phases(i, 0));
    }
    kernels.matrix_product({count, width, used, &phases(0, 0), 1, count, &values(0, 0), width, sums, width, true});
  }
}

}  // namespace

OffsetTable::OffsetTable(const LateralOffsets& offsets, Index width, int slow_axis)
    : offsets_(offsets), width_(width), values_(offsets.xs.size() * offsets.ys.size() * width) {
  steps_[1 - slow_axis] = width;
  steps_[slow_axis] = width * offsets.along(1 - slow_axis).size();
}

OffsetTable sum_waves(const LateralWaves& waves, const LateralOffsets& offsets, Index width, const Symbol& symbol,
                      InstructionSet set, Threads& threads) {
  constexpr Index rows_at_once = 32, columns_at_once = 512;
  const HostKernels& kernels = kernels_for<HostKernels>(set);
  const Index count = offsets.along(waves.axis).size(), columns = offsets.along(1 - waves.axis).size() * width;
  OffsetTable table(offsets, width, waves.axis);
  Complex* const result = table.at(offsets.xs.begin, offsets.ys.begin).data();
  Matrix sums(std::min(rows_at_once, std::ssize(waves.rows)), columns), phases(sums.rows, count);
  for (Index first = 0; first < std::ssize(waves.rows); first += rows_at_once) {
    const Index used = std::min(rows_at_once, std::ssize(waves.rows) - first);
    threads.for_each(used, [&](Index i) {
      std::fill_n(&sums(i, 0), columns, 0);
      sum_row(waves, waves.rows[first + i], offsets, width, symbol, kernels, &sums(i, 0));
      fill_phases(waves.rows[first + i].along, 1, offsets, waves.axis, &phases(i, 0));
    });
    threads.for_ranges(columns, columns_at_once, [&](Range part) {
      kernels.matrix_product({count, part.size(), used, &phases(0, 0), 1, count, &sums(0, part.begin), columns,
                              result + part.begin, columns, true});
    });
  }
  return table;
}

}  // namespace aureole
