// Towards the surface the dipoles send the plane waves (i k^2 / 2 pi kappa) P_across(K) exp(i K . r) d^2 q, with
// K = (q, -kappa) and P(K) = sum of P exp(-i K . r) (Weyl's expansion). Each is reflected or transmitted by Fresnel's
// rules. At a distance D from the dipoles, the waves beyond q = k n + 36/D cancel if they are faded out smoothly, so
// points are taken in shells of distance, each with its own quadrature.
#include "observables/substrate_field.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/memory.hpp"
#include "observables/ring_sums.hpp"
#include "observables/wave_grid.hpp"
#include "physics/sommerfeld.hpp"

namespace aureole {
namespace {

constexpr double fade_radians = 36, lattice_fade_from = 0.7 * pi, lattice_fade_to = 1.5 * pi;
constexpr double nearest = fade_radians / lattice_fade_to;  // within which all need the same waves
constexpr double max_radians = 4000;                        // of q times the lateral distance

class Shell {
 public:
  Shell(const DipolesOverSubstrate& dipoles, const Columns& sources, const HostKernels& kernels,
        const Communicator& ranks, Threads& threads)
      : dipoles_(dipoles), sources_(sources), kernels_(kernels), ranks_(ranks), threads_(threads) {
    for (const Columns::Column& column : sources.all) {
      for (const Columns::Member& member : column.members) moments_.push_back(dipoles.moments[member.number]);
    }
  }

  /// For points on one side of the surface, at least this far from the dipoles or their images.
  void add(const Columns& targets, bool below, double distance, std::span<NearField> fields) const {
    const double k = dipoles_.k;
    const Complex m = dipoles_.substrate.index.value_or(1), eps = m * m, plasmon = std::sqrt(eps / (eps + 1.0));
    const double free = k * std::max({1.0, m.real(), std::isfinite(plasmon.real()) ? plasmon.real() : 0});
    const double from = std::max(k, std::min(free, lattice_fade_from)),
                 to = std::max(1.2 * k, std::min(free + fade_radians / distance, lattice_fade_to));
    const double widest = targets.widest + sources_.widest, depth = below ? m.real() * targets.highest : 0;
    if (to * (widest + depth) + k * targets.highest > max_radians)
      throw Error("-near_field: with -surf a point is too many wavelengths away; -store_scat_grid gives the far field");
    const std::vector<Ring> rings = sommerfeld_rings(eps, k, to, widest + depth, targets.highest + sources_.highest);
    const auto waves_in = [&](double q) { return round_up(Index(q * widest + 4 * std::cbrt(q * widest)) + 8, 2); };
    const Index ranks = ranks_.size(), rank = ranks_.rank();  // which take the rings in turn
    const auto make = [&](Index i) {
      Ring ring = rings[i * ranks + rank];
      std::vector<Complex> turns(waves_in(ring.q));
      for (std::size_t j = 0; j < turns.size(); ++j) turns[j] = cis(2 * pi * double(j) / double(turns.size()));
      ring.weight *= std::erfc(6 * ((ring.q - from) / (to - from) - 0.5)) / 2;
      return RingField{{ring.q, below ? -ring.below : ring.kappa, turns}, waves(ring, turns, below)};
    };
    add_rings({ceil_div(std::ssize(rings) - rank, ranks), waves_in(to), to, make}, targets, fields, kernels_, threads_);
  }

 private:
  /// P(K) for each wave of the ring, summed over z, y and x in turn.
  std::vector<CVec3> spectrum(const Ring& ring, const std::vector<Complex>& turns) const {
    const RingPhases phases(sources_, {-ring.q, ring.kappa, turns});
    const Matrix &along_x = phases.by_axis[0], &along_y = phases.by_axis[1];
    const Index reached = std::ranges::count_if(phases.normal, [](Complex phase) { return std::norm(phase) > 1e-16; });
    Matrix plane(along_y.rows, round_up(3 * along_x.rows, 4));
    for (auto moment = moments_.begin(); const auto& [x, y, members] : sources_.all) {
      CVec3 sum;
      for (const Columns::Member& member : members) {
        if (member.z < reached) sum = sum + phases.normal[member.z] * *moment;
        ++moment;
      }
      std::copy_n(&sum.x, 3, &plane(y, 3 * x));
    }
    Matrix rows(std::ssize(turns), plane.columns);
    kernels_.matrix_product({rows.rows, rows.columns, plane.rows, along_y.values.data(), 1, along_y.columns,
                             plane.values.data(), plane.columns, rows.values.data(), rows.columns});
    std::vector<CVec3> sums(turns.size());
    for (Index j = 0; j < rows.rows; ++j) {
      for (Index i = 0; i < along_x.rows; ++i)
        sums[j] = sums[j] + along_x(i, j) * CVec3{rows(j, 3 * i), rows(j, 3 * i + 1), rows(j, 3 * i + 2)};
    }
    return sums;
  }

  /// E and H on the surface of each reflected or transmitted wave, with its weight.
  Matrix waves(const Ring& ring, const std::vector<Complex>& turns, bool below) const {
    const double k = dipoles_.k;
    const std::vector<CVec3> moments = spectrum(ring, turns);
    const Fresnel r(dipoles_.substrate.index, ring.kappa, ring.below);
    const Complex weight = imaginary_unit * k * k * ring.q * ring.weight / (double(turns.size()) * ring.kappa);
    const Complex s_factor = weight * (below ? 1.0 + r.s : r.s),
                  p_factor = weight * (below ? (1.0 + r.p) / square(dipoles_.substrate.index.value_or(1)) : r.p);
    Matrix rows(std::ssize(moments), RingField::width);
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

  const DipolesOverSubstrate& dipoles_;
  const Columns& sources_;
  std::vector<CVec3> moments_;  // column by column
  const HostKernels& kernels_;
  const Communicator& ranks_;
  Threads& threads_;
};

}  // namespace

void add_substrate_field(const DipolesOverSubstrate& dipoles, std::span<const Vec3> points, std::span<NearField> fields,
                         const HostKernels& kernels, const Communicator& ranks, Threads& threads) {
  const double depth = dipoles.substrate.depth;
  std::vector<Index> all(dipoles.positions.size());
  std::iota(all.begin(), all.end(), 0);
  const Columns sources(dipoles.positions, all, depth);
  const double lowest = sources.levels[2].front();

  std::map<std::pair<bool, int>, std::vector<Index>> shells;  // by side and octave
  for (Index i = 0; i < std::ssize(points); ++i) {
    const double z = points[i].z + depth, aside = std::max(0.0, std::hypot(points[i].x, points[i].y) - sources.widest);
    const int octave = std::ilogb(std::max(1.0, std::hypot(aside, std::abs(z) + lowest) / nearest));
    if (z >= 0 || dipoles.substrate.index) shells[{z < 0, octave}].push_back(i);
  }
  const Shell shell(dipoles, sources, kernels, ranks, threads);
  for (auto outer = shells.rbegin(); outer != shells.rend(); ++outer) {
    const auto [below, octave] = outer->first;
    shell.add(Columns(points, outer->second, depth), below, std::ldexp(nearest, octave), fields);
  }
}

double substrate_field_bytes(std::span<const Vec3> points, double depth) {
  // The nearest shell on one side has the most waves. A map along the surface spreads them on a grid for each height.
  std::array<std::set<double>, 2> heights;
  Vec3 reach;
  for (const Vec3& r : points) {
    if (std::abs(r.z + depth) > 2 * nearest) continue;
    heights.at(r.z + depth < 0 ? 1 : 0).insert(r.z);
    reach = {std::max(reach.x, std::abs(r.x)), std::max(reach.y, std::abs(r.y)), 0};
  }
  const auto nodes = [](double half) {
    const double across = std::min(half, 6 * nearest);  // about that shell's width, round a usual particle
    return double(WaveGrid(std::array{-across, across}, -lattice_fade_to, lattice_fade_to).nodes());
  };
  const double grids = double(std::max(heights[0].size(), heights[1].size())) * nodes(reach.x) * nodes(reach.y);
  constexpr double batch_of_rings = 32 * megabyte;  // typical
  return batch_of_rings + std::min(grids * RingField::width * sizeof(Complex), largest_wave_table);
}

}  // namespace aureole
