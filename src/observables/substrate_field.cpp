// Towards the surface the dipoles send the plane waves (i k^2 / 2 pi kappa) P_across(K) exp(i K . r) d^2 q, with
// K = (q, -kappa) and P(K) = sum of P exp(-i K . r) (Weyl's expansion). Each is reflected or transmitted by Fresnel's
// rules. At a distance D from the dipoles, the waves beyond q = k n + 36/D cancel if they are faded out smoothly, so
// points are taken in shells of distance, each with its own quadrature.
#include "observables/substrate_field.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/error.hpp"
#include "linalg/matrix.hpp"
#include "physics/sommerfeld.hpp"

namespace aureole {
namespace {

constexpr double fade_radians = 36, lattice_fade_from = 0.7 * pi, lattice_fade_to = 1.5 * pi;
constexpr double most_radians = 4000;  // of q times the lateral distance
constexpr Index columns_at_once = 32;

/// Points grouped by x and y, so that a wave's phase is computed once for each distinct coordinate.
struct Columns {
  Columns(std::span<const Vec3> points, const std::vector<Index>& numbers, double depth) {
    std::array<std::map<double, Index>, 3> known;
    std::map<std::pair<Index, Index>, std::vector<Member>> members;
    for (const Index number : numbers) {
      const Vec3 r = points[number] + Vec3{0, 0, depth};
      Int3 place;
      for (int axis = 0; axis < 3; ++axis) {
        const auto [entry, is_new] = known[axis].try_emplace(r[axis], std::ssize(levels[axis]));
        if (is_new) levels[axis].push_back(r[axis]);
        place[axis] = entry->second;
      }
      members[{place.x, place.y}].push_back({number, place.z});
      widest = std::max(widest, std::hypot(r.x, r.y));
      highest = std::max(highest, std::abs(r.z));
    }
    for (auto& [place, inside] : members) all.push_back({place.first, place.second, std::move(inside)});
  }

  struct Member {
    Index number, z;
  };
  struct Column {
    Index x, y;
    std::vector<Member> members;
  };
  std::array<std::vector<double>, 3> levels;  // z is from the surface
  std::vector<Column> all;
  double widest = 0, highest = 0;
};

/// exp(i K . r) for the waves of one ring, which differ in their lateral direction alone.
class RingPhases {
 public:
  RingPhases(const Columns& columns, std::span<const Complex> turns, double q, Complex kz, Threads& threads)
      : columns_(columns) {
    for (const int axis : {0, 1}) {
      Matrix& table = by_axis.at(axis) = Matrix(std::ssize(columns.levels.at(axis)), std::ssize(turns));
      threads.for_ranges(table.rows, 16, [&](Range part) {
        for (Index i = part.begin; i < part.end; ++i) {
          for (Index j = 0, half = table.columns / 2; j < half; ++j) {  // the second half are their opposites
            table(i, j) = cis(q * (axis == 0 ? turns[j].real() : turns[j].imag()) * columns.levels[axis][i]);
            table(i, j + half) = std::conj(table(i, j));
          }
        }
      });
    }
    for (const double z : columns.levels[2]) normal.push_back(cis(kz * z));
  }

  /// A row for each of these columns.
  Matrix lateral(Range part) const {
    Matrix phases(part.size(), by_axis[0].columns);
    for (Index i = 0; i < phases.rows; ++i) {
      const Columns::Column& column = columns_.all[part.begin + i];
      std::transform(&by_axis[0](column.x, 0), &by_axis[0](column.x, 0) + phases.columns, &by_axis[1](column.y, 0),
                     &phases(i, 0), std::multiplies{});
    }
    return phases;
  }

  std::array<Matrix, 2> by_axis;  // by level of x or y, then wave
  std::vector<Complex> normal;

 private:
  const Columns& columns_;
};

class Shell {
 public:
  Shell(const DipolesOverSubstrate& dipoles, const Columns& sources, const HostKernels& kernels, Threads& threads)
      : dipoles_(dipoles), sources_(sources), kernels_(kernels), threads_(threads) {}

  /// For points on one side of the surface, at least this far from the dipoles or their images.
  void add(const Columns& targets, bool below, double distance, std::span<NearField> fields) const {
    const double k = dipoles_.k;
    const Complex m = dipoles_.substrate.index.value_or(1), eps = m * m, plasmon = std::sqrt(eps / (eps + 1.0));
    const double free = k * std::max({1.0, m.real(), std::isfinite(plasmon.real()) ? plasmon.real() : 0});
    const double from = std::max(k, std::min(free, lattice_fade_from)),
                 to = std::max(1.2 * k, std::min(free + fade_radians / distance, lattice_fade_to));
    const double widest = targets.widest + sources_.widest, depth = below ? m.real() * targets.highest : 0;
    if (to * (widest + depth) + k * targets.highest > most_radians)
      throw Error("-near_field: with -surf a point is too many wavelengths away; -store_scat_grid gives the far field");
    for (Ring ring : sommerfeld_rings(eps, k, to, widest + depth, targets.highest + sources_.highest)) {
      const double radians = ring.q * widest;
      std::vector<Complex> turns(round_up(Index(radians + 4 * std::cbrt(radians)) + 8, 2));
      for (std::size_t j = 0; j < turns.size(); ++j) turns[j] = cis(2 * pi * double(j) / double(turns.size()));
      ring.weight *= std::erfc(6 * ((ring.q - from) / (to - from) - 0.5)) / 2;
      add_waves(targets, turns, ring.q, below ? -ring.below : ring.kappa, waves(ring, turns, below), fields);
    }
  }

 private:
  /// P(K) for each wave of the ring, summed over z, y and x in turn.
  std::vector<CVec3> spectrum(const Ring& ring, std::span<const Complex> turns) const {
    const RingPhases phases(sources_, turns, -ring.q, ring.kappa, threads_);
    const Matrix &along_x = phases.by_axis[0], &along_y = phases.by_axis[1];
    Matrix plane(along_y.rows, round_up(3 * along_x.rows, 4));
    threads_.for_ranges(std::ssize(sources_.all), 256, [&](Range part) {
      for (const auto& [x, y, members] : std::span(sources_.all).subspan(part.begin, part.size())) {
        for (const auto [number, z] : members) {
          if (std::norm(phases.normal[z]) < 1e-16) continue;
          for (int c = 0; c < 3; ++c) plane(y, 3 * x + c) += phases.normal[z] * dipoles_.moments[number][c];
        }
      }
    });
    std::vector<CVec3> sums(turns.size());
    threads_.for_ranges(std::ssize(turns), 32, [&](Range part) {
      Matrix rows(part.size(), plane.columns);
      kernels_.matrix_product({rows.rows, rows.columns, plane.rows, &along_y(0, part.begin), 1, along_y.columns,
                               plane.values.data(), plane.columns, rows.values.data(), rows.columns});
      for (Index j = part.begin; j < part.end; ++j) {
        for (Index i = 0; i < 3 * along_x.rows; ++i) sums[j][i % 3] += along_x(i / 3, j) * rows(j - part.begin, i);
      }
    });
    return sums;
  }

  /// E and H on the surface of each reflected or transmitted wave, with its weight, in a row of eight.
  Matrix waves(const Ring& ring, std::span<const Complex> turns, bool below) const {
    const double k = dipoles_.k;
    const std::vector<CVec3> moments = spectrum(ring, turns);
    const Fresnel r(dipoles_.substrate.index, ring.kappa, ring.below);
    const Complex weight = imaginary_unit * k * k * ring.q * ring.weight / (double(turns.size()) * ring.kappa);
    const Complex s_factor = weight * (below ? 1.0 + r.s : r.s),
                  p_factor = weight * (below ? (1.0 + r.p) / square(dipoles_.substrate.index.value_or(1)) : r.p);
    Matrix rows(std::ssize(moments), 8);
    for (Index j = 0; j < rows.rows; ++j) {
      const Vec3 s{-turns[j].imag(), turns[j].real(), 0};
      const auto direction = [&](Complex kz) { return 1 / k * CVec3{ring.q * s.y, -ring.q * s.x, kz}; };
      const CVec3 p = moments[j], out = direction(below ? -ring.below : ring.kappa);
      const CVec3 electric =
                      s_factor * dot(s, p) * s + p_factor * dot(cross(s, direction(-ring.kappa)), p) * cross(s, out),
                  magnetic = cross(out, electric);
      for (int c = 0; c < 3; ++c) std::tie(rows(j, c), rows(j, 3 + c)) = std::pair(electric[c], magnetic[c]);
    }
    return rows;
  }

  void add_waves(const Columns& targets, std::span<const Complex> turns, double q, Complex kz, const Matrix& waves,
                 std::span<NearField> fields) const {
    const RingPhases phases(targets, turns, q, kz, threads_);
    threads_.for_ranges(std::ssize(targets.all), columns_at_once, [&](Range part) {
      const Matrix lateral = phases.lateral(part);
      Matrix sums(part.size(), 8);
      kernels_.matrix_product({sums.rows, 8, waves.rows, lateral.values.data(), lateral.columns, 1, waves.values.data(),
                               8, sums.values.data(), 8});
      for (Index i = 0; i < part.size(); ++i) {
        const CVec3 electric{sums(i, 0), sums(i, 1), sums(i, 2)}, magnetic{sums(i, 3), sums(i, 4), sums(i, 5)};
        for (const auto [number, z] : targets.all[part.begin + i].members)
          fields[number] += {phases.normal[z] * electric, phases.normal[z] * magnetic};
      }
    });
  }

  const DipolesOverSubstrate& dipoles_;
  const Columns& sources_;
  const HostKernels& kernels_;
  Threads& threads_;
};

}  // namespace

void add_substrate_field(const DipolesOverSubstrate& dipoles, std::span<const Vec3> points, std::span<NearField> fields,
                         const HostKernels& kernels, Threads& threads) {
  const double depth = dipoles.substrate.depth;
  std::vector<Index> all(dipoles.positions.size());
  std::iota(all.begin(), all.end(), 0);
  const Columns sources(dipoles.positions, all, depth);
  const double lowest = std::ranges::min(sources.levels[2]);

  constexpr double nearest = fade_radians / lattice_fade_to;  // within which all need the same waves
  std::map<std::pair<bool, int>, std::vector<Index>> shells;  // by side and octave
  for (Index i = 0; i < std::ssize(points); ++i) {
    const double z = points[i].z + depth, aside = std::max(0.0, std::hypot(points[i].x, points[i].y) - sources.widest);
    const int octave = std::ilogb(std::max(1.0, std::hypot(aside, std::abs(z) + lowest) / nearest));
    if (z >= 0 || dipoles.substrate.index) shells[{z < 0, octave}].push_back(i);
  }
  const Shell shell(dipoles, sources, kernels, threads);
  for (auto outer = shells.rbegin(); outer != shells.rend(); ++outer) {
    const auto [below, octave] = outer->first;
    shell.add(Columns(points, outer->second, depth), below, std::ldexp(nearest, octave), fields);
  }
}

}  // namespace aureole
