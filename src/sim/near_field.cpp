// Near the particle the scattered field is found on the lattice, extended by convolution. Its means over the voxels at
// each corner, which have no checkerboard, are interpolated. H is the curl of the potential -ik sum of P exp(ikR)/R.
#include "sim/near_field.hpp"

#include "core/memory.hpp"

namespace aureole {
namespace {

constexpr double near_margin = 8;          // voxels, beyond which a sum over point dipoles is as good
constexpr double cell_cost_in_pairs = 20;  // of the two convolutions, set-up included
constexpr double bytes_per_cell = 450;

CVec3 curl(auto derivative) {
  const CVec3 x = derivative(0), y = derivative(1), z = derivative(2);
  return {y.z - z.y, z.x - x.z, x.y - y.x};
}

struct Source {
  Int3 cell;
  CVec3 dipole, scattered;
};

/// All voxels, on every rank.
std::vector<Source> gather_sources(Problem& problem, Excitation& solved) {
  const Voxels& voxels = problem.particle.voxels;
  const std::vector<Complex> dipoles = problem.space.read(solved.dipoles());
  const std::vector<Complex> scattered =
      problem.space.read(problem.space.clone(solved.internal_field() - solved.light.field(), Precision::full));
  std::vector<CVec3> all(3 * voxels.total);
  voxels.for_each({0, voxels.count}, [&](Index i, const Int3& cell, int) {
    CVec3* own = &all[3 * (voxels.first + i)];
    own[0] = to_complex(to_real(cell));
    for (int c = 0; c < 3; ++c) std::tie(own[1][c], own[2][c]) = std::tie(dipoles[3 * i + c], scattered[3 * i + c]);
  });
  problem.context.ranks.sum(std::span(&all.front().x, 3 * all.size()));
  std::vector<Source> sources;
  for (std::size_t i = 0; i < all.size(); i += 3)
    sources.push_back(
        {{Index(all[i].x.real()), Index(all[i].y.real()), Index(all[i].z.real())}, all[i + 1], all[i + 2]});
  return sources;
}

/// Cells from `low` on, in the numbering of the particle's box.
struct Region {
  Int3 low, size;

  /// With the three cells along each axis that a point, in cell numbers, draws on.
  void include(const Vec3& point) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto first = Index(std::floor(point[axis] - 0.5));
      const Index end = std::max(low[axis] + size[axis], first + 3);
      low[axis] = std::min(low[axis], first);
      size[axis] = end - low[axis];
    }
  }
  Index number(const Int3& cell) const {
    return ((cell.z - low.z) * size.y + cell.y - low.y) * size.x + cell.x - low.x;
  }
};

class LatticeField {
 public:
  LatticeField(const Problem& problem, std::span<const Source> sources, const Region& region)
      : lattice_(problem.particle.lattice), region_(region) {
    if (bytes_per_cell * cell_count(region.size) > memory_limit(1).bytes)
      throw OutOfMemory("-near_field: there is too little memory to extend the lattice");
    Communicator alone;
    PhaseTimer unused;  // phases of the root alone would not be collective
    const Context context{alone, problem.context.threads, unused};
    std::vector<Run> rows;
    for (Index i = 0; i < region.size.y * region.size.z; ++i)
      rows.push_back({0, int(i % region.size.y), int(i / region.size.y), int(region.size.x), 0});
    const Voxels cells = distribute(
        region.size, [&](Range) { return rows; }, alone);
    const auto backend = make_host_backend(context, cells, problem.config.hardware.instruction_set, FftKind::fused);
    const auto convolve = [&](Interaction interaction) {
      std::vector<Complex> values(3 * cells.count);
      for (const Source& source : sources) std::copy_n(&source.dipole.x, 3, &values[3 * region.number(source.cell)]);
      Vector x = backend->space().make(Precision::full);
      backend->space().write(values, x);
      Tensor tensor(std::move(interaction), lattice_);
      backend->convolution({&tensor})->apply(x, x, 1, nullptr);
      return backend->space().read(x);
    };
    const auto spherical = [k = lattice_.k](double r) { return Radial{cis(k * r) / r, 0}; };
    field_ = convolve(make_interaction(problem.plan.interaction, lattice_));
    potential_ = convolve({[=](const Vec3& r) { return spherical(length(r)).at(r); }, spherical});
    occupied_.resize(cells.count);
    const Complex own_potential{2.38 / std::cbrt(lattice_.voxel_volume()), lattice_.k};  // the mean over a cube
    for (const auto& [cell, dipole, scattered] : sources) {
      const Index at = region.number(cell);
      occupied_[at] = true;
      for (int c = 0; c < 3; ++c) {
        field_[3 * at + c] = scattered[c];
        potential_[3 * at + c] += own_potential * dipole[c];
      }
    }
  }

  NearField at(const Vec3& point) const {
    Int3 first;
    std::array<Vec3, 3> means, slopes;
    double variance = 0;
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = Index(std::floor(point[axis] - 0.5));
      const double t = point[axis] - 0.5 - double(first[axis]);
      means.at(axis) = {(1 - t) / 2, 0.5, t / 2};
      slopes.at(axis) = 1 / lattice_.sides[axis] * Vec3{t - 1, 1 - 2 * t, t};
      variance += (0.25 + t * (1 - t)) * square(lattice_.sides[axis]) / 3;
    }
    int filled = 0;
    for (int i = 0; i < 27; ++i) filled += occupied_[region_.number(first + Int3{i % 3, i / 3 % 3, i / 9})] ? 1 : 0;
    const double unsmoothing = filled == 0 ? 1 + square(lattice_.k) * variance / 2 : 1;  // by Helmholtz's equation
    const auto sum = [&](const std::vector<Complex>& values, int differentiated) {
      CVec3 result;
      for (int i = 0; i < 27; ++i) {
        const Int3 tap{i % 3, i / 3 % 3, i / 9};
        double weight = unsmoothing;
        for (int axis = 0; axis < 3; ++axis) weight *= (axis == differentiated ? slopes : means)[axis][tap[axis]];
        const Complex* value = &values[3 * region_.number(first + tap)];
        result = result + weight * CVec3{value[0], value[1], value[2]};
      }
      return result;
    };
    return {sum(field_, -1), Complex{0, -lattice_.k} * curl([&](int axis) { return sum(potential_, axis); }),
            filled == 0    ? NearField::outside
            : filled == 27 ? NearField::inside
                           : NearField::at_surface};
  }

 private:
  Lattice lattice_;
  Region region_;
  std::vector<Complex> field_, potential_;
  std::vector<bool> occupied_;
};

NearField sum_of_dipoles(std::span<const Source> sources, const Lattice& lattice, const Vec3& point) {
  NearField sum{};
  for (const Source& source : sources) {
    const Vec3 r = elementwise(point - to_real(source.cell), lattice.sides);
    const auto f = spherical_wave_derivatives<3>(lattice.k, length(r));
    sum.electric = sum.electric + point_factors(f, lattice.k, 0).at(r) * source.dipole;
    sum.magnetic = sum.magnetic + Complex{0, -lattice.k} * f[1] * cross(r, source.dipole);
  }
  return sum;
}

}  // namespace

std::vector<NearField> near_fields(Problem& problem, Excitation& solved) {
  const PhaseTimer::Scope scope(problem.context.timer, Phase::fields);
  const std::vector<Source> sources = gather_sources(problem, solved);
  if (!problem.context.job.is_root()) return {};
  const Particle& particle = problem.particle;
  const Lattice& lattice = particle.lattice;
  const std::vector<Vec3>& points = problem.config.wanted.near_field.points;
  const Vec3 middle = 0.5 * to_real(particle.grid.box - Int3{1, 1, 1}),
             scale{1 / lattice.sides.x, 1 / lattice.sides.y, 1 / lattice.sides.z};
  const auto in_cells = [&](const Vec3& point) { return middle + elementwise(1 / particle.scale.side * point, scale); };
  const auto is_within = [&](const Vec3& point, double margin) {
    const Vec3 offset = in_cells(point) - middle;
    return !problem.plan.direct_product && std::max({std::abs(offset.x) - middle.x, std::abs(offset.y) - middle.y,
                                                     std::abs(offset.z) - middle.z}) < margin;
  };
  const auto region_within = [&](double margin) {
    Region region{{}, particle.grid.box};
    for (const Vec3& point : points) {
      if (is_within(point, margin)) region.include(in_cells(point));
    }
    return region;
  };
  constexpr double wide_margin = 2000;
  const auto distant =
      double(std::ranges::count_if(points, [&](const Vec3& point) { return !is_within(point, near_margin); }));
  const double wide_cells = cell_count(region_within(wide_margin).size);
  const bool wide = cell_cost_in_pairs * wide_cells < distant * double(sources.size()) &&
                    bytes_per_cell * wide_cells < memory_limit(1).bytes / 2;
  const double margin = wide ? wide_margin : near_margin;
  std::optional<LatticeField> on_lattice;
  if (!problem.plan.direct_product && (wide || distant < double(points.size())))
    on_lattice.emplace(problem, sources, region_within(margin));

  const FieldFunction incident = incident_field(problem, solved.frame, solved.polarization);
  const double step = difference_step(lattice.k);
  std::vector<NearField> fields(points.size());
  problem.context.threads.for_ranges(std::ssize(points), 64, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      NearField& field = fields[i] = is_within(points[i], margin)
                                         ? on_lattice->at(in_cells(points[i]))
                                         : sum_of_dipoles(sources, lattice, in_cells(points[i]));
      const Vec3 r = 1 / particle.scale.side * points[i];
      field.electric = field.electric + incident(r);
      field.magnetic = field.magnetic + Complex{0, -0.5 / (step * lattice.k)} * curl([&](int axis) {
                                          Vec3 shift;
                                          shift[axis] = step;
                                          return incident(r + shift) - incident(r - shift);
                                        });
      if (!std::isfinite(norm2(field.electric))) throw Error("-near_field: a point lies on a dipole");
    }
  });
  return fields;
}

}  // namespace aureole
