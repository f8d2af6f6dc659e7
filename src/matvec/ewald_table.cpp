#include "matvec/ewald_table.hpp"

#include <algorithm>

#include "physics/ewald.hpp"
#include "physics/green.hpp"

namespace aureole {
namespace {

void add_numbers(const Sym3& tensor, Complex scalar, const CVec3& gradient, Complex factor, std::span<Complex> to) {
  const std::array all{tensor[0], tensor[1], tensor[2],  tensor[3],  tensor[4],
                       tensor[5], scalar,    gradient.x, gradient.y, gradient.z};
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * all[i];
}

}  // namespace

void for_near_images(const PeriodicCell& cell, const LateralOffsets& offsets, double reach, Threads& threads,
                     const std::function<void(Index, Index, const Vec3&, Complex)>& visit) {
  const auto& [xs, ys, sides] = offsets;
  const Vec3 low = elementwise(to_real({xs.begin, ys.begin, 0}), sides),
             high = elementwise(to_real({xs.end - 1, ys.end - 1, 0}), sides), middle = 0.5 * (low + high);
  const Vec3 base = cell.nearest_translation(middle);
  const std::vector<Vec3> steps = cell.translations(reach + length(high - low) / 2 + length(middle - base));
  threads.for_each(ys.size(), [&](Index i) {
    const Index y = ys.begin + i;
    for (const Vec3& step : steps) {
      const Vec3 image = base + step;
      if (std::abs(double(y) * sides.y - image.y) > reach) continue;
      const Complex phase = cis(dot(cell.bloch, image));
      for (Index x = xs.begin; x < xs.end; ++x) {
        constexpr double coincident = 1e-5;
        const Vec3 r = elementwise(to_real({x, y, 0}), sides) - image;
        if (length(r) <= reach) visit(x, y, length(r) < coincident ? Vec3{} : r, phase);
      }
    }
  });
}

OffsetTable ewald_table(const PeriodicCell& cell, double k, const LateralOffsets& offsets, Range zs,
                        EwaldNumbers numbers, InstructionSet set, Threads& threads) {
  const EwaldSplit split(k, cell);
  const auto each = Index(numbers);
  const double height = offsets.sides.z;
  const auto long_parts = [&](const LateralWavevector& q, std::span<Complex> values) {
    if (std::abs(q.squared()) > square(split.bandwidth())) return;
    const Complex ix = imaginary_unit * q.x, iy = imaginary_unit * q.y;
    for (Index i = 0; i < zs.size(); ++i) {
      const auto [f, slope, curvature] = split.long_part(q.squared(), double(zs.begin + i) * height);
      const Sym3 tensor{
          {(k * k + ix * ix) * f, (k * k + iy * iy) * f, k * k * f + curvature, iy * slope, ix * slope, ix * iy * f}};
      add_numbers(tensor, f, {ix * f, iy * f, slope}, 1, values.subspan(i * each, each));
    }
  };
  const Vec3 extent = offsets.extent() + Vec3{0, 0, double(std::max(-zs.begin, zs.end)) * height};
  const LateralWaves waves = lateral_waves(cell, {{split.bandwidth(), split.bandwidth(), 0}, k, extent});
  OffsetTable table = sum_waves(waves, offsets, each * zs.size(), long_parts, set, threads);

  for_near_images(cell, offsets, split.reach(), threads, [&](Index x, Index y, const Vec3& lateral, Complex phase) {
    for (Index i = 0; i < zs.size(); ++i) {
      const Vec3 r = lateral + Vec3{0, 0, double(zs.begin + i) * height};
      if (length(r) > split.reach()) continue;
      const auto f = split.short_part(length(r));
      add_numbers(point_factors(f, k, 0).at(r), f[0], f[1] * r, phase, table.at(x, y).subspan(i * each, each));
    }
  });
  return table;
}

}  // namespace aureole
