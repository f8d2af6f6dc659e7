// Within a voxel the filter's kernel is a cubic along each axis. So a voxel that the surface crosses is, for each
// domain, 4 x 4 x 4 volumes at its Gauss nodes, and the filter spreads each node over the voxels around, axis by axis.
#include <map>

#include "shapes/boundary.hpp"
#include "shapes/cut_layers.hpp"
#include "shapes/survey.hpp"

namespace aureole {
namespace {

constexpr int gauss_order = 4;
constexpr std::array<double, gauss_order> gauss_nodes{-0.4305681557970263, -0.1699905217924281, 0.1699905217924281,
                                                      0.4305681557970263};
constexpr std::array<double, gauss_order> gauss_weights{0.1739274225687269, 0.3260725774312731, 0.3260725774312731,
                                                        0.1739274225687269};
constexpr Index filter_width = 2 * filter_halo + 1;
constexpr double negligible_share = 1e-3;

/// For the voxels from filter_halo before to filter_halo after.
using Taps = std::array<float, filter_width>;

/// How each node is spread. Each row has the sum 1 and its node as its mean, and together they have no variance: so the
/// filter keeps the volume, and the field of a long wave to third order. The five free numbers are a least-squares fit
/// at four to five voxels per wavelength, to the particles of `bench/large.py --only fitted`, which refits them.
constexpr std::array<Taps, gauss_order> node_taps{{{-0.1757426F, 0.6948069F, 0.5611376F, -0.0731571F, -0.0070448F},
                                                   {0.0222175F, 0.0579412F, 1.0409524F, -0.1746080F, 0.0534969F},
                                                   {0.0534969F, -0.1746080F, 1.0409524F, 0.0579412F, 0.0222175F},
                                                   {-0.0070448F, -0.0731571F, 0.5611376F, 0.6948069F, -0.1757426F}}};

/// How a whole voxel is spread.
constexpr Taps voxel_taps = [] {
  Taps sum{};
  for (int node = 0; node < gauss_order; ++node) {
    for (Index tap = 0; tap < filter_width; ++tap) sum[tap] += float(gauss_weights[node]) * node_taps[node][tap];
  }
  return sum;
}();

/// How normals are spread: a Gaussian 0.8 voxels wide.
constexpr Taps normal_taps{0.044F, 0.458F, 1, 0.458F, 0.044F};

/// The integral from 0 to u of the cubic that is 1 at this node and 0 at the others.
double lagrange_integral(int node, double u) {
  const double own = gauss_nodes.at(node), other2 = square(gauss_nodes.at(node ^ 1));
  // The cubic is (u + own) (u^2 - other^2) over its value at its own node.
  return u * (cube(u) / 4 + own * u * u / 3 - other2 * u / 2 - own * other2) / (2 * own * (own * own - other2));
}

Range widened_by(Range range, Index margin) { return {range.begin - margin, range.end + margin}; }
Range common_part(Range a, Range b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }
Range hull_of(Range a, Range b) {
  return a.size() == 0 ? b : Range{std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

/// A value for each cell of a rectangle.
template <class T>
class Plane {
 public:
  Plane(Range xs, Range ys) : xs(xs), ys(ys), values_(xs.size() * ys.size()) {}
  T& operator()(Index x, Index y) { return values_[(y - ys.begin) * xs.size() + x - xs.begin]; }

  const Range xs, ys;

 private:
  std::vector<T> values_;
};

/// What one layer has of one domain, before the filter.
struct Section {
  struct Part {
    std::int32_t x, y;
    std::array<std::array<float, square(gauss_order)>, gauss_order> volumes;  // by z, then y and x
  };
  std::vector<Run> whole;
  std::vector<Part> parts;
  Range xs, ys;  // that hold them all

  void include(const Run& run) {
    xs = hull_of(xs, {run.x, run.x + run.length});
    ys = hull_of(ys, {run.y, run.y + 1});
  }

  void add(const Run& cell, const Stretch& stretch, int bundles) {
    if (parts.empty() || parts.back().x != cell.x || parts.back().y != cell.y) {
      parts.push_back({cell.x, cell.y, {}});
      include(cell);
    }
    const auto& [axis, column, from, to, domain] = stretch;
    const double area = gauss_weights.at(column[0]) * gauss_weights.at(column[1]) / bundles;
    Int3 node;
    node[(axis + 1) % 3] = column[0];
    node[(axis + 2) % 3] = column[1];
    for (int along = 0; along < gauss_order; ++along) {
      node[axis] = along;
      parts.back().volumes[node.z][gauss_order * node.y + node.x] +=
          float(area * (lagrange_integral(along, to) - lagrange_integral(along, from)));
    }
  }
};

struct SurveyedLayer {
  struct Patch {
    std::int32_t x, y;
    NormalSum normals;
  };
  std::map<int, Section> sections;  // by domain
  std::vector<Patch> patches;
};

SurveyedLayer survey_layer(const Surveyor& surveyor, Range xs, Range ys, Index z) {
  SurveyedLayer layer;
  Sounding sounding;
  for (const Run& run : surveyor.scan(xs, ys, z)) {
    if (run.material >= 0) {
      Section& section = layer.sections[run.material + 1];
      section.whole.push_back(run);
      section.include(run);
      continue;
    }
    for (Run cell{run.x, run.y, run.z, 1, run.material}; cell.x < run.x + run.length; ++cell.x) {
      surveyor.sound({cell.x, cell.y, z}, run.material, sounding);
      layer.patches.push_back({cell.x, cell.y, sounding.normals});
      for (const Stretch& stretch : sounding.stretches) {
        if (stretch.domain != outside) layer.sections[stretch.domain].add(cell, stretch, sounding.bundles);
      }
    }
  }
  return layer;
}

/// Something that the filter spreads into a layer, by one of its taps along z.
template <class T>
struct Tapped {
  const T* source;
  Index tap;
};

void spread_whole_voxels(std::span<const Tapped<Section>> sections, Plane<float>& fractions) {
  const Range xs = widened_by(fractions.xs, filter_halo);
  Plane<float> in_z(xs, widened_by(fractions.ys, filter_halo));
  for (const auto& [section, tap] : sections) {
    for (const Run& run : section->whole) {
      for (float& value : std::span(&in_z(run.x, run.y), run.length)) value += voxel_taps[tap];
    }
  }
  std::vector<float> in_y(xs.size());
  for (Index y = fractions.ys.begin; y < fractions.ys.end; ++y) {
    const float* const last_row = &in_z(xs.begin, y + filter_halo);
    for (Index i = 0; i < xs.size(); ++i) {
      in_y[i] = 0;
#pragma GCC unroll 5
      for (Index tap = 0; tap < filter_width; ++tap) in_y[i] += voxel_taps[tap] * last_row[i - tap * xs.size()];
    }
    for (Index i = 0; i < fractions.xs.size(); ++i) {
      float& sum = fractions(fractions.xs.begin + i, y);
#pragma GCC unroll 5
      for (Index tap = 0; tap < filter_width; ++tap) sum += voxel_taps[tap] * in_y[i + 2 * filter_halo - tap];
    }
  }
}

void spread_part(const Section::Part& part, Index tap_z, Plane<float>& fractions) {
  std::array<float, square(gauss_order)> in_z{};
  for (int z = 0; z < gauss_order; ++z) {
    for (std::size_t i = 0; i < in_z.size(); ++i) in_z[i] += node_taps[z][tap_z] * part.volumes[z][i];
  }
  std::array<Taps, gauss_order> in_x{};
  for (std::size_t i = 0; i < in_z.size(); ++i) {
#pragma GCC unroll 5
    for (Index tap = 0; tap < filter_width; ++tap)
      in_x[i / gauss_order][tap] += in_z[i] * node_taps[i % gauss_order][tap];
  }
  for (Index tap_y = 0; tap_y < filter_width; ++tap_y) {
    Taps sum{};
    for (int y = 0; y < gauss_order; ++y) {
#pragma GCC unroll 5
      for (Index tap = 0; tap < filter_width; ++tap) sum[tap] += node_taps[y][tap_y] * in_x[y][tap];
    }
    float* const row = &fractions(part.x - filter_halo, part.y + tap_y - filter_halo);
    for (Index tap = 0; tap < filter_width; ++tap) row[tap] += sum[tap];
  }
}

/// Of one domain, in all cells of a layer that it reaches.
Plane<float> filtered_fractions(std::span<const Tapped<Section>> sections) {
  Range xs, ys;
  for (const auto& [section, tap] : sections) {
    xs = hull_of(xs, section->xs);
    ys = hull_of(ys, section->ys);
  }
  Plane<float> fractions(widened_by(xs, filter_halo), widened_by(ys, filter_halo));
  spread_whole_voxels(sections, fractions);
  for (const auto& [section, tap] : sections) {
    for (const Section::Part& part : section->parts) spread_part(part, tap, fractions);
  }
  return fractions;
}

using Normals = std::array<float, 6>;

/// A voxel faces as the surface nearest to it does.
void spread_normals(const SurveyedLayer::Patch& patch, Index tap_z, Plane<Normals>& sums) {
  std::array<Normals, filter_width> in_x;
  for (Index tap = 0; tap < filter_width; ++tap) {
    for (int e = 0; e < 6; ++e) in_x[tap][e] = normal_taps[tap_z] * normal_taps[tap] * float(patch.normals[e]);
  }
  for (Index tap_y = 0; tap_y < filter_width; ++tap_y) {
    Normals* const row = &sums(patch.x - filter_halo, patch.y + tap_y - filter_halo);
    for (Index tap = 0; tap < filter_width; ++tap) {
#pragma GCC unroll 6
      for (int e = 0; e < 6; ++e) row[tap][e] += normal_taps[tap_y] * in_x[tap][e];
    }
  }
}

class BoundaryFilter {
 public:
  BoundaryFilter(const Shape& shape, const Grid& grid, const UniquePart& part, Range layers, Threads& threads)
      : grid_(grid), part_(part), zs_(to_survey(layers, 2)), surveyed_(std::max<Index>(0, zs_.size())) {
    const Surveyor surveyor(shape, grid, {gauss_nodes.begin(), gauss_nodes.end()});
    const Range xs = to_survey(part.along(0), 0), ys = to_survey(part.along(1), 1);
    threads.for_each(std::ssize(surveyed_),
                     [&](Index i) { surveyed_[i] = survey_layer(surveyor, xs, ys, zs_.begin + i); });
  }

  CutLayer layer(Index z) const {
    const Range xs = part_.along(0), ys = part_.along(1);
    std::map<int, std::vector<Tapped<Section>>> by_domain;
    Plane<Normals> normals(widened_by(xs, 2 * filter_halo), widened_by(ys, 2 * filter_halo));
    for (const auto& [source, tap] : sources_of(z)) {
      for (const auto& [domain, section] : source->sections) by_domain[domain].push_back({&section, tap});
      for (const SurveyedLayer::Patch& patch : source->patches) spread_normals(patch, tap, normals);
    }
    Plane<CutVoxel::Shares> shares(xs, ys);
    Plane<float> filled(xs, ys);
    for (const auto& [domain, sections] : by_domain) {
      Plane<float> fractions = filtered_fractions(sections);
      const Range columns = common_part(xs, fractions.xs), rows = common_part(ys, fractions.ys);
      for (Index y = rows.begin; y < rows.end; ++y) {
        for (Index x = columns.begin; x < columns.end; ++x) {
          if (fractions(x, y) != 0) shares(x, y).insert(domain, fractions(x, y));
          filled(x, y) += fractions(x, y);
        }
      }
    }
    CutLayer layer;
    for (Index y = ys.begin; y < ys.end; ++y) {
      for (Index x = xs.begin; x < xs.end; ++x) {
        if (shares(x, y)[0].fraction == 0) continue;
        if (std::abs(1 - filled(x, y)) >= negligible_share) shares(x, y).insert(outside, 1 - filled(x, y));
        NormalSum sum{};
        std::ranges::copy(normals(x, y), sum.begin());
        part_.append({x, y, z}, shares(x, y), negligible_share, sum, layer);
      }
    }
    return layer;
  }

 private:
  /// The cells that reach these, within the shape's own box and one more, which finds a face that lies on that box.
  Range to_survey(Range cells, int axis) const {
    const Range box{0, grid_.box[axis]};
    return common_part(widened_by(cells, filter_halo), common_part(box, widened_by(box, 1 - grid_.halo[axis])));
  }

  /// The layers that the filter spreads into this one, or into its mirror images in the ends of the box.
  std::vector<Tapped<SurveyedLayer>> sources_of(Index z) const {
    const Index period = 2 * grid_.box.z;
    const Range near = common_part(zs_, widened_by({z, z + 1}, filter_halo));
    std::vector<Tapped<SurveyedLayer>> sources;
    for (Index source = near.begin; source < near.end; ++source) {
      for (Index tap = 0; tap < filter_width; ++tap) {
        const Index target = (source + tap - filter_halo + period) % period;
        if (target == z || period - 1 - target == z) sources.push_back({&surveyed_[source - zs_.begin], tap});
      }
    }
    return sources;
  }

  const Grid& grid_;
  const UniquePart& part_;
  Range zs_;  // of the layers surveyed
  std::vector<SurveyedLayer> surveyed_;
};

}  // namespace

LayerSource filtered_boundary(const Shape& shape, const Grid& grid, Threads& threads, std::vector<CutVoxel>& cuts) {
  return [&](Range layers) {
    const UniquePart part(shape, grid);
    const auto make = [&](Range some) {
      const BoundaryFilter filter(shape, grid, part, some, threads);
      std::vector<CutLayer> made(some.size());
      threads.for_each(some.size(), [&](Index i) { made[i] = filter.layer(some.begin + i); });
      return made;
    };
    return part.whole_layers(layers, make, threads, cuts);
  };
}

}  // namespace aureole
