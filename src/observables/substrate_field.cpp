// Towards a surface the dipoles send the plane waves (i k^2 / 2 pi kappa) P_across(K) exp(i K . r) d^2 q, with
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

/// The dipoles as one face of their medium sees them: z is the distance from that face.
class FacingDipoles {
 public:
  FacingDipoles(const DipolesOverSubstrate& dipoles, bool face_is_ceiling, const HostKernels& kernels)
      : sources_(facing(dipoles, face_is_ceiling)), kernels_(kernels) {
    for (const Columns::Column& column : sources_.all) {
      for (const Columns::Member& member : column.members) moments_.push_back(dipoles.moments[member.number]);
    }
  }

  const Columns& columns() const { return sources_; }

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

 private:
  static Columns facing(const DipolesOverSubstrate& dipoles, bool face_is_ceiling) {
    std::vector<Index> all(dipoles.positions.size());
    std::ranges::iota(all, 0);
    if (!face_is_ceiling) return {dipoles.positions, all, -dipoles.stack.floor()};
    std::vector<Vec3> mirrored = dipoles.positions;
    for (Vec3& r : mirrored) r.z = -r.z;
    return {mirrored, all, dipoles.stack.ceiling()};
  }

  Columns sources_;
  std::vector<CVec3> moments_;  // column by column
  const HostKernels& kernels_;
};

class Shell {
 public:
  Shell(const DipolesOverSubstrate& dipoles, const HostKernels& kernels, const Communicator& ranks, Threads& threads)
      : stack_(dipoles.stack.with_trace_of_loss(true)),
        k_(dipoles.k),
        kernels_(kernels),
        ranks_(ranks),
        threads_(threads) {
    if (stack_.has_floor()) faces_[0].emplace(dipoles, false, kernels);
    if (stack_.has_ceiling()) faces_[1].emplace(dipoles, true, kernels);
    for (const auto& face : faces_) {
      if (!face) continue;
      sources_widest_ = face->columns().widest;
      sources_highest_ = std::max(sources_highest_, face->columns().highest);
    }
  }

  /// From the nearest dipole, or from its image.
  double distance_to(const Vec3& point) const {
    double along_z = Stack::unbounded;
    for (const bool ceiling : {false, true}) {
      if (const auto& face = faces_[ceiling]) {
        along_z = std::min(along_z, std::abs(point.z - (ceiling ? stack_.ceiling() : stack_.floor())) +
                                        face->columns().levels[2].front());
      }
    }
    return std::hypot(std::max(0.0, std::hypot(point.x, point.y) - sources_widest_), along_z);
  }

  /// The rising or the falling waves at points of one medium, which are at least this distant. Their z is from the face
  /// that those waves leave.
  void add(const Columns& targets, int medium, bool rising, double distance, std::span<NearField> fields) const {
    const double k = k_, free = stack_.largest_free_wavenumber(k);
    const double from = std::max(k, std::min(free, lattice_fade_from)),
                 to = std::max(1.2 * k, std::min(free + fade_radians / distance, lattice_fade_to));
    const double widest = targets.widest + sources_widest_,
                 depth = medium != stack_.own() ? stack_.media()[medium].index.real() * targets.highest : 0;
    if (to * (widest + depth) + k * targets.highest > max_radians)
      throw Error("-near_field: with -surf a point is too many wavelengths away; -store_scat_grid gives the far field");
    const std::vector<Ring> rings = sommerfeld_rings(stack_, k, to, widest + depth, targets.highest + sources_highest_);
    const auto waves_in = [&](double q) { return round_up(Index(q * widest + 4 * std::cbrt(q * widest)) + 8, 2); };
    const Index ranks = ranks_.size(), rank = ranks_.rank();  // which take the rings in turn
    const auto make = [&](Index i) {
      Ring ring = rings[i * ranks + rank];
      std::vector<Complex> turns(waves_in(ring.q));
      for (std::size_t j = 0; j < turns.size(); ++j) turns[j] = cis(2 * pi * double(j) / double(turns.size()));
      ring.weight *= std::erfc(6 * ((ring.q - from) / (to - from) - 0.5)) / 2;
      return waves(ring, turns, medium, rising);
    };
    add_rings({ceil_div(std::ssize(rings) - rank, ranks), waves_in(to), to, make}, targets, fields, kernels_, threads_);
  }

 private:
  /// The amplitude of a medium's wave, for each unit that the dipoles send to their floor and to their ceiling.
  std::array<SP, 2> shares(std::span<const Complex> normals, int medium, bool rising) const {
    const int own = stack_.own();
    std::vector<Stack::Waves> inside(normals.size());
    const std::array<SP, 2> r{stack_.fresnel(normals, own, false, inside).r,
                              stack_.fresnel(normals, own, true, inside).r};
    const Complex crossing = faces_[0] && faces_[1] ? cis(normals[own] * (stack_.ceiling() - stack_.floor())) : 0;
    const int face = medium == own ? int(!rising) : int(medium < own);  // at which the wave arises
    const SP onward = medium == own ? r[face] : rising ? inside[medium].rising : inside[medium].falling;
    std::array<SP, 2> all;
    all[face] = onward * repeated(square(crossing) * r[0] * r[1]);
    all[1 - face] = crossing * r[1 - face] * all[face];
    return all;
  }

  /// E and H of each wave where it leaves its face, with its weight.
  RingField waves(const Ring& ring, const std::vector<Complex>& turns, int medium, bool rising) const {
    const double k = k_;
    const std::vector<Complex> normals = stack_.normals(k, stack_.own(), ring.kappa);
    const std::array<SP, 2> share = shares(normals, medium, rising);
    const Complex weight = imaginary_unit * k * k * ring.q * ring.weight / (double(turns.size()) * ring.kappa);
    const Complex kz = rising ? normals[medium] : -normals[medium], per_eps = 1.0 / stack_.media()[medium].eps();
    std::array<std::vector<CVec3>, 2> moments;
    for (const int face : {0, 1}) {
      if (faces_[face]) moments[face] = faces_[face]->spectrum(ring, turns);
    }
    Matrix rows(std::ssize(turns), RingField::width);
    for (Index j = 0; j < rows.rows; ++j) {
      const Vec3 s{-turns[j].imag(), turns[j].real(), 0};
      const auto direction = [&](Complex normal) { return 1 / k * CVec3{ring.q * s.y, -ring.q * s.x, normal}; };
      SP u;
      for (const int face : {0, 1}) {
        if (!faces_[face]) continue;
        const CVec3& p = moments[face][j];
        u = u + share[face] * SP{dot(s, p), dot(cross(s, direction(face == 0 ? -ring.kappa : ring.kappa)), p)};
      }
      const CVec3 electric = electric_field(weight * u, s, direction(kz), per_eps),
                  magnetic = cross(direction(kz), electric);
      for (int c = 0; c < 3; ++c) std::tie(rows(j, c), rows(j, 3 + c)) = std::pair(electric[c], magnetic[c]);
    }
    return {{ring.q, kz, turns}, std::move(rows)};
  }

  Stack stack_;
  double k_, sources_widest_ = 0, sources_highest_ = 0;
  std::array<std::optional<FacingDipoles>, 2> faces_;  // the floor's, and the ceiling's
  const HostKernels& kernels_;
  const Communicator& ranks_;
  Threads& threads_;
};

}  // namespace

void add_substrate_field(const DipolesOverSubstrate& dipoles, std::span<const Vec3> points, std::span<NearField> fields,
                         const HostKernels& kernels, const Communicator& ranks, Threads& threads) {
  const Stack& stack = dipoles.stack;
  const Shell shell(dipoles, kernels, ranks, threads);
  std::map<std::pair<int, int>, std::vector<Index>> shells;  // by medium and octave
  for (Index i = 0; i < std::ssize(points); ++i) {
    const int medium = stack.medium_at(points[i].z);
    if (medium <= stack.last())
      shells[{medium, std::ilogb(std::max(1.0, shell.distance_to(points[i]) / nearest))}].push_back(i);
  }
  for (auto outer = shells.rbegin(); outer != shells.rend(); ++outer) {
    const auto [medium, octave] = outer->first;
    for (const bool rising : {false, true}) {
      const double face = rising ? stack.media()[medium].bottom : stack.media()[medium].top;
      if (std::isfinite(face))
        shell.add(Columns(points, outer->second, -face), medium, rising, std::ldexp(nearest, octave), fields);
    }
  }
}

double substrate_field_bytes(std::span<const Vec3> points, const Stack& stack) {
  // The nearest shell on one side has the most waves. A map along the surface spreads them on a grid for each height.
  std::array<std::set<double>, 2> heights;
  Vec3 reach;
  for (const Vec3& r : points) {
    if (std::min(std::abs(r.z - stack.floor()), std::abs(r.z - stack.ceiling())) > 2 * nearest) continue;
    heights.at(stack.medium_at(r.z) == stack.own() ? 0 : 1).insert(r.z);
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
