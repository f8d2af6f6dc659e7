#include "shapes/boundary.hpp"

#include <map>
#include <optional>
#include <utility>

namespace aureole {
namespace {

constexpr int columns_across = 5, steps_along = 4, halvings = 12;
constexpr double negligible_fraction = 5e-4;

/// The domains at the corners, edge and face centres and centre of a voxel: [z][y][x].
using Stencil = std::array<std::array<std::array<int, 3>, 3>, 3>;

/// The cut voxels of one layer, by the x and y of their centres.
using Surveyed = std::map<std::pair<double, double>, CutVoxel>;

/// Works in voxel sides, from the centre of the box.
class Surveyor {
 public:
  Surveyor(const Shape& shape, const Grid& grid) : shape_(shape), box_(grid.box), scale_(1 / double(grid.box.x)) {}

  /// Appends a layer's runs; cut voxels get the materials shape.domains + their place in `cuts`.
  std::vector<Run> layer(Index z, std::vector<CutVoxel>& cuts) const {
    const Index width = 2 * box_.x + 1;
    std::vector<int> samples(9 * width);  // three rows in y and three in z
    std::vector<Run> runs;
    Surveyed surveyed;
    for (Index y = 0; y < box_.y; ++y) {
      const Vec3 first = to_real({0, y, z}) - 0.5 * to_real(box_ - Int3{1, 1, 1});
      for (int row = 0; row < 9; ++row) {
        int* const values = &samples[row * width];
        if (y > 0 && row % 3 == 0) {
          std::copy_n(values + 2 * width, width, values);
          continue;
        }
        const Line line = along(first + 0.5 * to_real({-1, row % 3 - 1, row / 3 - 1}), 0);
        for (Index i = 0; i < width; ++i) values[i] = line.at(0.5 * double(i));
      }
      for (Index x = 0; x < box_.x; ++x) {
        int domain = samples[2 * x], differences = 0;
        for (Index i = 2 * x; i < 9 * width; i += width)
          differences |= (samples[i] ^ domain) | (samples[i + 1] ^ domain) | (samples[i + 2] ^ domain);
        if (differences != 0) {
          Stencil stencil;
          for (int i = 0; i < 27; ++i) stencil[i / 9][i / 3 % 3][i % 3] = samples[i / 3 * width + 2 * x + i % 3];
          const CutVoxel cut = survey(first + Vec3{double(x), 0, 0}, stencil, surveyed);
          domain = cut.shares[0].domain;
          if (cut.shares[0].fraction < 1 - negligible_fraction) {
            cuts.push_back(cut);
            domain = shape_.domains + int(cuts.size());
          }
        }
        if (domain != outside) append_voxel(runs, {x, y, z}, domain - 1);
      }
    }
    return runs;
  }

 private:
  /// Places on it are offsets from a point.
  struct Line {
    Probe probe;
    double origin, scale;

    int at(double offset) const { return probe.at(scale * (origin + offset)); }
    /// Where the domain `below`, found at `low`, ends before `high`.
    double crossing(double low, double high, int below) const {
      for (int i = 0; i < halvings; ++i) {
        const double middle = (low + high) / 2;
        (at(middle) == below ? low : high) = middle;
      }
      return (low + high) / 2;
    }
  };

  Line along(const Vec3& point, int axis) const { return {{shape_, scale_ * point, axis}, point[axis], scale_}; }

  /// The axis along which the domain changes most often, which is the nearest to the normal.
  static int steepest_axis(const Stencil& s) {
    Int3 changes;
    for (int i = 0; i < 18; ++i) {
      const int a = i % 2, b = i / 2 % 3, c = i / 6;
      changes =
          changes + Int3{s[c][b][a] != s[c][b][a + 1], s[c][a][b] != s[c][a + 1][b], s[a][c][b] != s[a + 1][c][b]};
    }
    return changes.z >= std::max(changes.x, changes.y) ? 2 : changes.y >= changes.x ? 1 : 0;
  }

  /// From the surface's slopes against the axis, at a point on it. None at an edge.
  std::optional<Vec3> normal_at(const Vec3& point, int axis) const {
    constexpr double step = 0.02, reach = 4 * step;
    Vec3 normal;
    normal[axis] = 1;
    for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
      for (const double side : {-step, step}) {
        Vec3 beside = point;
        beside[across] += side;
        const Line line = along(beside, axis);
        const int below = line.at(-reach);
        if (line.at(reach) == below) return std::nullopt;
        normal[across] -= line.crossing(-reach, reach, below) / (2 * side);
      }
    }
    return normalized(normal);
  }

  /// Mirror images are surveyed at the same place, so that the voxels keep the shape's symmetry.
  CutVoxel survey(const Vec3& centre, const Stencil& stencil, Surveyed& surveyed) const {
    const Symmetry& symmetry = shape_.symmetry;
    const std::array mirrors{symmetry.mirror_x, symmetry.mirror_y, symmetry.mirror_z};
    Vec3 signs;
    for (int axis = 0; axis < 3; ++axis) signs[axis] = mirrors.at(axis) && centre[axis] < 0 ? -1 : 1;
    Vec3 image = elementwise(signs, centre);
    const bool diagonal = symmetry.quarter_turn && symmetry.mirror_x && symmetry.mirror_y;  // is a mirror plane too
    const bool swapped = diagonal && image.x < image.y;
    if (swapped) std::swap(image.x, image.y);
    const auto [known, is_new] = surveyed.try_emplace({image.x, image.y});
    const int steepest = steepest_axis(stencil);
    if (is_new) known->second = measure(image, swapped && steepest < 2 ? 1 - steepest : steepest);
    CutVoxel cut = known->second;
    if (swapped) std::swap(cut.normal.x, cut.normal.y);
    if (diagonal && image.x == image.y && std::abs(cut.normal.x - cut.normal.y) < 0.3)
      cut.normal.x = cut.normal.y = (cut.normal.x + cut.normal.y) / 2;
    for (int axis = 0; axis < 3; ++axis) {
      // On the mirror plane a smooth surface is normal to it. An edge there keeps the normal of one of its faces.
      if (mirrors.at(axis) && centre[axis] == 0 && std::abs(cut.normal[axis]) < 0.1) signs[axis] = 0;
    }
    cut.normal = normalized(elementwise(signs, cut.normal));
    return cut;
  }

  /// Integrates exactly along a bundle of columns, and takes the normal at the crossing nearest to the mean one.
  CutVoxel measure(const Vec3& centre, int axis) const {
    std::map<int, double> fractions{{outside, 0}};  // by domain
    std::vector<Vec3> crossings;
    Vec3 sum;
    for (int column = 0; column < square(columns_across); ++column) {
      Vec3 foot = centre;
      foot[(axis + 1) % 3] += (column % columns_across + 0.5) / columns_across - 0.5;
      foot[(axis + 2) % 3] += (int(column / columns_across) + 0.5) / columns_across - 0.5;
      const Line line = along(foot, axis);
      int below = line.at(-0.5);
      for (int step = 0; step < steps_along; ++step) {
        const double low = double(step) / steps_along - 0.5, high = low + 1.0 / steps_along;
        const int above = line.at(high);
        const double border = above == below ? high : line.crossing(low, high, below);
        fractions[below] += (border - low) / square(columns_across);
        fractions[above] += (high - border) / square(columns_across);
        if (above != below) {
          crossings.emplace_back(foot)[axis] += border;
          sum = sum + crossings.back();
        }
        below = above;
      }
    }
    CutVoxel cut;
    for (CutVoxel::Share& share : cut.shares) {
      const auto largest = std::ranges::max_element(fractions, {}, &std::pair<const int, double>::second);
      share = {largest->first, std::exchange(largest->second, 0)};
    }
    cut.normal[axis] = 1;
    const Vec3 mean = 1 / std::max(1.0, double(crossings.size())) * sum;
    std::ranges::stable_sort(crossings, {}, [&](const Vec3& point) { return dot(point - mean, point - mean); });
    for (const Vec3& point : crossings) {
      if (const auto normal = normal_at(point, axis)) return {cut.shares, *normal};
    }
    return cut;
  }

  const Shape& shape_;
  Int3 box_;
  double scale_;
};

}  // namespace

double CutVoxel::filled() const {
  double sum = 0;
  for (const auto& [domain, fraction] : shares) sum += domain == outside ? 0 : fraction;
  return sum;
}

LayerSource smooth_boundary(const Shape& shape, const Grid& grid, Threads& threads, std::vector<CutVoxel>& cuts) {
  return [&](Range layers) {
    const Surveyor surveyor(shape, grid);
    std::vector<std::vector<CutVoxel>> by_layer(layers.size());
    std::vector<Run> runs =
        collect_layers(layers, threads, [&](Index z) { return surveyor.layer(z, by_layer[z - layers.begin]); });
    cuts.clear();
    for (Run& run : runs) {
      if (run.material < shape.domains) continue;
      cuts.push_back(by_layer[run.z - layers.begin][run.material - shape.domains]);
      run.material = shape.domains + std::int32_t(cuts.size()) - 1;
    }
    return runs;
  };
}

}  // namespace aureole
