#include "observables/periodic_answer.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "observables/transposed_field.hpp"
#include "physics/lateral_symbols.hpp"

namespace aureole {
namespace {

WaveBounds bounds_for(const Stack& stack, const Lattice& lattice, const Int3& box, std::span<const Vec3> points) {
  const Vec3 half = 0.5 * elementwise(to_real(box), lattice.sides);
  Vec3 furthest;
  for (const Vec3& point : points) {
    for (int axis = 0; axis < 3; ++axis) furthest[axis] = std::max(furthest[axis], std::abs(point[axis]));
  }
  furthest.z += 2 * stack.longest_way();
  // The voxels tell nothing beyond their zone. Nor may an evanescent wave overflow on its way through the box.
  const double finite = 450 / half.z;
  const Vec3 zone = zone_of(lattice);
  return {{std::min(zone.x, finite), std::min(zone.y, finite), 0}, largest_mode(stack, lattice.k), furthest + half};
}

/// In a medium, over the origin.
NearField field_of_sheet(const SheetWaves& sheet, double k, int medium, double z) {
  NearField field;
  for (const bool rising : {true, false}) {
    const CVec3 electric = sheet.electric_field(sheet.answer(medium, rising, z), medium, rising);
    field += {electric, 1 / k * cross(sheet.wavevector(medium, rising), electric)};
  }
  return field;
}

}  // namespace

PeriodicAnswer::PeriodicAnswer(const PeriodicCell& cell, const Stack& stack, double k, const Sampling& sampling,
                               const Vector& dipoles, std::span<const Vec3> points)
    : stack_(stack),
      k_(k),
      points_(points),
      waves_(lateral_waves(cell, bounds_for(stack, {k, sampling.sides}, sampling.voxels.box, points))) {
  std::vector<CVec3> wavevectors;
  std::vector<Complex> weights;
  for (const LateralWaves::Row& row : waves_.rows) {
    for (const LateralWaves::Wave& wave : row.waves) {
      const SheetWaves& sheet = sheets_.emplace_back(stack, k, waves_.wavevector(row, wave), Vec3{0, 1, 0});
      for (const bool rising : {true, false}) wavevectors.push_back(-sheet.wavevector(stack.own(), rising));
      weights.push_back(wave.weight);
    }
  }
  const std::vector<CVec3> sums = fourier_sums(sampling, dipoles, wavevectors);
  for (std::size_t i = 0; i < sheets_.size(); ++i)
    sheets_[i].emit(weights[i] * sums[2 * i], weights[i] * sums[2 * i + 1]);
}

void PeriodicAnswer::add_to(std::span<NearField> fields, Threads& threads) const {
  auto numbers = std::views::iota(Index{0}, std::ssize(points_)) | std::ranges::to<std::vector>();
  std::ranges::sort(numbers, {}, [&](Index i) { return std::pair{points_[i].z, points_[i][1 - waves_.axis]}; });
  std::vector<std::span<const Index>> heights;
  for (const auto group : std::views::chunk_by(numbers, [&](Index a, Index b) { return points_[a].z == points_[b].z; }))
    heights.emplace_back(group);
  threads.for_each(std::ssize(heights), [&](Index i) { add_at_height(heights[i], fields); });
}

void PeriodicAnswer::add_at_height(std::span<const Index> numbers, std::span<NearField> fields) const {
  const double z = points_[numbers.front()].z;
  const int medium = stack_.medium_at(z), along = waves_.axis;
  if (medium > stack_.last()) return;
  struct Term {
    Index row;
    Complex across;
    NearField field;
  };
  std::vector<Term> terms;
  auto sheet = sheets_.begin();
  for (const auto [number, row] : std::views::enumerate(waves_.rows)) {
    for (const LateralWaves::Wave& wave : row.waves) {
      const NearField field = field_of_sheet(*sheet++, k_, medium, z);
      constexpr double negligible = 1e-10;  // of the incident field
      if (norm2(field.electric) > square(negligible)) terms.push_back({number, wave.across, field});
    }
  }
  const auto add = [](NearField& sum, Complex phase, const NearField& term) {
    sum += {phase * term.electric, phase * term.magnetic};
  };
  const auto is_on_same_line = [&](Index a, Index b) { return points_[a][1 - along] == points_[b][1 - along]; };
  for (const auto line : std::views::chunk_by(numbers, is_on_same_line)) {
    std::vector<NearField> by_row(waves_.rows.size());
    for (const Term& term : terms)
      add(by_row[term.row], cis(term.across * points_[line.front()][1 - along]), term.field);
    for (const Index i : line) {
      for (const auto [row, sum] : std::views::zip(waves_.rows, by_row))
        add(fields[i], cis(row.along * points_[i][along]), sum);
    }
  }
}

std::vector<PlaneWave> transposed_periodic_answer(const PeriodicCell& cell, const Stack& stack, const Lattice& lattice,
                                                  const Int3& box, std::span<const Vec3> points,
                                                  std::span<const NearField> factors) {
  const LateralWaves lateral = lateral_waves(cell, bounds_for(stack, lattice, box, points));
  std::vector<PlaneWave> waves;
  for (const LateralWaves::Row& row : lateral.rows) {
    for (const LateralWaves::Wave& wave : row.waves) {
      const LateralWavevector q = lateral.wavevector(row, wave);
      std::map<double, NearField> by_height;
      for (const auto [r, own] : std::views::zip(points, factors)) {
        if (!is_weighted(own) || stack.medium_at(r.z) > stack.last()) continue;
        const Complex phase = wave.weight * cis(q.x * r.x + q.y * r.y);
        by_height[r.z] += {phase * own.electric, phase * own.magnetic};
      }
      SheetWaves sheet(stack, lattice.k, q, {0, 1, 0});
      for (const bool rising : {true, false}) {
        PlaneWave& transposed = waves.emplace_back(CVec3{}, -sheet.wavevector(stack.own(), rising));
        for (int c = 0; c < 3; ++c) {
          CVec3 unit;
          unit[c] = 1;
          sheet.emit(rising ? unit : CVec3{}, rising ? CVec3{} : unit);
          for (const auto& [z, sum] : by_height) {
            const NearField field = field_of_sheet(sheet, lattice.k, stack.medium_at(z), z);
            transposed.amplitude[c] += dot(sum.electric, field.electric) + dot(sum.magnetic, field.magnetic);
          }
        }
      }
    }
  }
  return waves;
}

}  // namespace aureole
