#include "observables/field_tiles.hpp"

#include <algorithm>
#include <limits>

#include "core/memory.hpp"
#include "matvec/convolution_bytes.hpp"
#include "observables/lattice_field.hpp"
#include "observables/outgoing_waves.hpp"

namespace aureole {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
constexpr double near_margin = 8;     // voxels from the box, beyond which a sum over point dipoles is as good
constexpr double wide_margin = 1e6;   // beyond which the lattice is never extended
constexpr Index smallest_tile = 8;    // cells along a side
constexpr double usable_share = 0.5;  // of the spare memory, as the heap keeps some of what earlier tiles freed
constexpr double least_spare_bytes = 8 * megabyte;

// Times in terms of a plain sum, measured on one thread with `-near_field box` round a sphere at grid 32.
constexpr double joined_cell_cost = 2, block_cell_cost = 8, region_cell_cost = 4, tile_cost = 2e4;
constexpr double sorting_cost = 1;  // of each point, to try other tiles for it
// Those of outgoing waves: for each term at a point, and to find the series, for each term and each cell of the box.
constexpr double term_cost = 0.15, coefficient_cost = 200, series_cell_cost = 4;

int longest_axis(const Int3& size) { return size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2; }

/// Returns how many numbers are chosen.
Index move_to_front(std::span<Index> numbers, auto is_chosen) {
  return std::partition(numbers.begin(), numbers.end(), is_chosen) - numbers.begin();
}

double total_cost(std::span<const FieldTile> tiles) {
  double cost = 0;
  for (const FieldTile& tile : tiles) cost += tile.cost;
  return cost;
}

class Divider {
 public:
  Divider(const TileSetting& setting, std::span<const Vec3> points)
      : setting_(setting),
        points_(points),
        middle_(setting.in_cells({})),
        spare_bytes_(std::max(usable_share * setting.spare_bytes, least_spare_bytes)) {}

  /// A point's distance from the box, in cells.
  double gap(const Vec3& in_cells) const {
    const Vec3 offset = in_cells - middle_;
    return std::max({std::abs(offset.x) - middle_.x, std::abs(offset.y) - middle_.y, std::abs(offset.z) - middle_.z});
  }

  /// Of any other tiles for these members. No convolution is cheaper than one on the particle's own box.
  double least_cost(Range members) const {
    return tile_cost + joined_cell_cost * cell_count(setting_.from.box) + sorting_cost * double(members.size());
  }

  /// Appends the cheapest tiles for some members of the order, by halving their region for as long as that may pay.
  void divide(FieldTiles& plan, Range members) const {
    if (members.size() == 0) return;
    const auto numbers = std::span(plan.order).subspan(members.begin, members.size());
    const FieldTile whole = cheapest_way(numbers, members);
    const Int3 size = whole.region.size();
    const int axis = longest_axis(size);
    const double least = least_cost(members);
    const bool may_gain = whole.way != FieldTile::Way::outgoing_waves &&
                          whole.cost > (whole.way == FieldTile::Way::plain_sum ? 1 : 2) * least;
    if (may_gain && size[axis] > smallest_tile) {
      const Index middle = whole.region.low[axis] + size[axis] / 2;
      const auto is_lower = [&](Index i) { return setting_.in_cells(points_[i])[axis] < double(middle); };
      const Index cut = members.begin + move_to_front(numbers, is_lower), before = std::ssize(plan.tiles);
      const auto is_cheaper = [&] { return total_cost(std::span(plan.tiles).subspan(before)) < whole.cost; };
      divide(plan, {members.begin, cut});
      if (is_cheaper()) divide(plan, {cut, members.end});
      if (is_cheaper()) return;
      plan.tiles.resize(before);
    }
    plan.tiles.push_back(whole);
  }

 private:
  FieldTile cheapest_way(std::span<const Index> numbers, Range members) const {
    Vec3 low{never, never, never}, high = -low;
    bool is_near = false;
    double nearest2 = never;
    for (const Index i : numbers) {
      const Vec3& point = points_[i];
      low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
      nearest2 = std::min(nearest2, dot(point, point));
      is_near = is_near || gap(setting_.in_cells(point)) < near_margin;
    }
    const FieldTile plain{
        .members = members,
        .region = Region::around(setting_.in_cells(low)).joined(Region::around(setting_.in_cells(high))),
        .cost = is_near ? never : double(numbers.size()) * setting_.voxels};
    FieldTile best = plain;
    for (FieldTile tile : {on_joined_box(plain), by_blocks(plain)}) {
      const double cells = cell_count(tile.region.size());
      tile.cost += tile_cost + region_cell_cost * cells;
      tile.bytes = std::max(tile.bytes, LatticeField::bytes_per_cell * cells);
      if (tile.bytes <= spare_bytes_ && tile.cost < best.cost) best = tile;
    }
    const FieldTile waves = by_outgoing_waves(plain, std::sqrt(nearest2));
    return !is_near && waves.bytes <= spare_bytes_ && waves.cost < best.cost ? waves : best;
  }

  FieldTile by_outgoing_waves(FieldTile tile, double nearest) const {
    const double radius = setting_.radius.value_or(length(elementwise(middle_, setting_.from.lattice.sides)));
    const std::optional<int> degree = OutgoingWaves::degree_for(setting_.from, radius, nearest);
    if (!degree) return tile;
    const double terms = square(*degree + 1.0);
    tile.way = FieldTile::Way::outgoing_waves;
    tile.degree = *degree;
    tile.cost = tile_cost + series_cell_cost * cell_count(setting_.from.box) +
                terms * (coefficient_cost + term_cost * double(tile.members.size()));
    tile.bytes = OutgoingWaves::bytes(setting_.from, setting_.voxels, *degree);
    return tile;
  }

  FieldTile on_joined_box(FieldTile tile) const {
    const Int3 joined = tile.region.joined({{}, setting_.from.box}).size();
    const double cells = cell_count(tile.region.size());
    const double vector = sizeof(CVec3) * std::min(cells + setting_.voxels, cell_count(joined));
    const double width = setting_.from.precision == Precision::fp32 ? 0.5 : 1;
    const ConvolutionBytes arrays = convolution_bytes(joined, setting_.from.precision, setting_.from.instruction_set);
    // The work array leaves out the columns along y that hold no cell.
    const auto columns = [](const Int3& size) { return double(size.x * size.z); };
    const double work =
        arrays.work * std::min(1.0, (columns(tile.region.size()) + columns(setting_.from.box)) / columns(joined));
    // The peak is in the second convolution, or as its result is copied out.
    const double convolving = arrays.table + arrays.set_up + width * vector, copying = 2 * vector;
    tile.way = FieldTile::Way::joined_box;
    tile.cost = joined_cell_cost * arrays.table / (width * sizeof(Sym3));
    tile.bytes = sizeof(CVec3) * cells + width * vector + work + arrays.scratch + std::max(convolving, copying);
    return tile;
  }

  FieldTile by_blocks(FieldTile tile) const {
    const Int3& box = setting_.from.box;
    const double sums = 2 * sizeof(CVec3) * cell_count(tile.region.size());
    tile.way = FieldTile::Way::blocks;
    tile.bytes = never;
    if (sums > spare_bytes_) return tile;
    for (Int3 parts{1, 1, 1};;) {
      for (int axis = 0; axis < 3; ++axis) tile.block[axis] = ceil_div(box[axis], parts[axis]);
      const double cells = cell_count(block_transform_lengths(tile.region, tile.block));
      tile.cost = block_cell_cost * cells * cell_count(parts);
      tile.bytes = sums + block_transform_bytes * cells;
      const int axis = longest_axis(tile.block);
      if (tile.bytes <= spare_bytes_ || tile.block[axis] <= smallest_tile) return tile;
      parts[axis] += ceil_div(parts[axis], 2);
    }
  }

  const TileSetting& setting_;
  std::span<const Vec3> points_;
  Vec3 middle_;
  double spare_bytes_;
};

}  // namespace

FieldTiles divide_into_tiles(const TileSetting& setting, std::span<const Vec3> points) {
  const Divider divider(setting, points);
  FieldTiles together;
  together.order.reserve(points.size());
  for (Index i = 0; i < std::ssize(points); ++i) {
    if (points[i].z >= setting.floor) together.order.push_back(i);
  }
  // Moves the points within a margin to the front of the first `count`, and returns how many they are.
  const auto within = [&](FieldTiles& plan, Index count, double margin) {
    const auto is_within = [&](Index i) { return divider.gap(setting.in_cells(points[i])) < margin; };
    return move_to_front(std::span(plan.order).first(count), is_within);
  };
  const Index all = std::ssize(together.order), reached = setting.is_sparse ? 0 : within(together, all, wide_margin);
  const Index near = within(together, reached, near_margin);
  together.tiles.push_back({.members = {reached, all}});
  FieldTiles apart = together;
  divider.divide(together, {0, reached});
  if (near == 0 || near == reached || total_cost(together.tiles) < 2 * divider.least_cost({0, reached}))
    return together;
  // A few distant points should not break up the lattice round the particle.
  divider.divide(apart, {0, near});
  divider.divide(apart, {near, reached});
  return total_cost(apart.tiles) < total_cost(together.tiles) ? apart : together;
}

}  // namespace aureole
