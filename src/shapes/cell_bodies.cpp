#include "shapes/cell_bodies.hpp"

#include <memory>
#include <numeric>
#include <ranges>

#include "shapes/axes.hpp"
#include "shapes/compose.hpp"
#include "shapes/mesh.hpp"
#include "shapes/probing.hpp"
#include "shapes/sampled_field.hpp"
#include "shapes/smooth_cells.hpp"

namespace aureole {
namespace {

constexpr int most_smoothed_domains = 16;
constexpr double most_held_cells = 5e8;

/// A value for each cell of a box, and zero beyond it.
template <class T>
struct CellArray {
  Int3 box;
  std::vector<T> values = std::vector<T>(std::size_t(cell_count(box)));

  bool holds(const Int3& c) const {
    return std::min({c.x, c.y, c.z}) >= 0 && c.x < box.x && c.y < box.y && c.z < box.z;
  }
  T& operator[](const Int3& c) { return values[(c.z * box.y + c.y) * box.x + c.x]; }
  T at(const Int3& c) const { return holds(c) ? values[(c.z * box.y + c.y) * box.x + c.x] : T{}; }

  bool has_mirror(int axis) const {
    bool has = true;
    for_each_cell(box, [&](const Int3& cell) {
      Int3 image = cell;
      image[axis] = box[axis] - 1 - cell[axis];
      has = has && at(cell) == at(image);
    });
    return has;
  }
  Symmetry mirrors() const { return {has_mirror(0), has_mirror(1), has_mirror(2), false}; }
};

std::vector<Run> all_runs(const Shape& shape, const Int3& box) { return shape.cells.value().runs(box, {0, box.z}); }

Shape with_runs(Shape shape, const Int3& box, std::vector<Run> runs) {
  shape.cells = listed_cells(box, std::move(runs));
  return shape;
}

/// In the coordinates where the cell (0, 0, 0) spans from the origin to `sides`. The set's own box starts at `first`.
Shape smooth_part(const CellSet& cells, const Int3& first, const Vec3& sides) {
  std::vector<Corner> corners = smooth_surface(cells);
  for (Corner& corner : corners) {
    for (int axis = 0; axis < 3; ++axis) corner.at(axis) = float((corner.at(axis) + double(first[axis])) * sides[axis]);
  }
  return sound_mesh_body(std::move(corners));
}

/// Gives each empty cell beside a filled one the domain of a neighbour, and repeats that.
void spread_domains(CellArray<int>& domains, Index layers) {
  for (Index layer = 0; layer < layers; ++layer) {
    const CellArray<int> old = domains;
    for_each_cell(old.box, [&](const Int3& cell) {
      if (old.at(cell) != outside) return;
      for (const Int3& way : {Int3{1, 0, 0}, Int3{0, 1, 0}, Int3{0, 0, 1}})
        domains[cell] = std::max({domains[cell], old.at(cell + way), old.at(cell - way)});
    });
  }
}

/// Each border between domains must be made once, or slivers of a third domain would lie in it. So the outer surface
/// cuts a partition of space, which takes the domains from the last to the first. Each is continued into the cells that
/// the outside and the later domains have taken.
Shape smooth_domains(const CellArray<int>& cells, int domains, const Vec3& sides) {
  Shape outer = smooth_part({cells.box, [&](const Int3& c) { return cells.at(c) != outside; }}, {}, sides);
  if (domains == 1) return outer;
  constexpr Index overhang = 3;
  const Int3 margin{overhang, overhang, overhang};
  CellArray<int> rest{cells.box + margin + margin};
  for_each_cell(cells.box, [&](const Int3& cell) { rest[cell + margin] = cells.at(cell); });
  Shape everywhere = boxed({}, elementwise(to_real(cells.box), sides));
  everywhere.domain_at = [](Vec3) { return 1; };
  std::vector<Shape> parts{everywhere};
  std::vector<int> numbers{1};
  for (int domain = domains; domain > 1; --domain) {
    if (!std::ranges::contains(rest.values, domain)) continue;
    spread_domains(rest, overhang);
    parts.insert(parts.begin() + 1,
                 smooth_part({rest.box, [&](const Int3& c) { return rest.at(c) == domain; }}, -margin, sides));
    numbers.insert(numbers.begin() + 1, domain);
    std::ranges::replace(rest.values, domain, outside);
  }
  return stencilled(renumbered(joined(parts), numbers, domains), outer, Keep::inside);
}

Shape blocks_of(CellArray<int> array, const Vec3& sides) {
  const auto cells = std::make_shared<const CellArray<int>>(std::move(array));
  const Vec3 counts = to_real(cells->box);
  Shape shape = boxed({}, elementwise(counts, sides));
  const Vec3 cell_sides = 1 / shape.own_size.value() * sides;
  shape.domain_at = [=](Vec3 r) {
    const auto place = [&](int axis) { return Index(std::floor(r[axis] / cell_sides[axis] + counts[axis] / 2)); };
    return cells->at({place(0), place(1), place(2)});
  };
  shape.reach = [=](const Vec3& u) {
    const Vec3 step = elementwise(u, cell_sides);
    double most = -length(counts);
    for_each_cell(cells->box, [&](const Int3& cell) {
      if (cells->at(cell) != outside) most = std::max(most, dot(to_real(cell), step));
    });
    return most - dot(counts - Vec3{1, 1, 1}, step) / 2 + (std::abs(step.x) + std::abs(step.y) + std::abs(step.z)) / 2;
  };
  shape.landmarks = [=] {  // a cell inside the body may differ too
    std::vector<Vec3> points;
    for_each_cell(cells->box, [&](const Int3& cell) {
      if (cells->at(cell) != cells->at(cell + Int3{1, 0, 0}) || cells->at(cell) != cells->at(cell - Int3{1, 0, 0}))
        points.push_back(elementwise(to_real(cell) + Vec3{0.31, 0.43, 0.57} - 0.5 * counts, cell_sides));
    });
    return points;
  };
  return shape;
}

}  // namespace

CellList listed_cells(const Int3& extent, std::vector<Run> runs) {
  const auto all = std::make_shared<const std::vector<Run>>(std::move(runs));
  return {extent, [all](const Int3& /*box*/, Range layers) {
            return std::vector(std::ranges::lower_bound(*all, layers.begin, {}, &Run::z),
                               std::ranges::lower_bound(*all, layers.end, {}, &Run::z));
          }};
}

Shape turned_cells(const Shape& shape, const Int3& box, const Axes& axes) {
  const auto nearest = [](const Vec3& v) { return Int3{std::lround(v.x), std::lround(v.y), std::lround(v.z)}; };
  const Int3 sides = nearest(out_of(axes, to_real(box))),
             new_box{std::abs(sides.x), std::abs(sides.y), std::abs(sides.z)};
  const Vec3 middle = 0.5 * to_real(box - Int3{1, 1, 1}), new_middle = 0.5 * to_real(new_box - Int3{1, 1, 1});
  std::vector<std::pair<Int3, int>> cells;
  for (const Run& run : all_runs(shape, box)) {
    for (Int3 cell{run.x, run.y, run.z}; cell.x < run.x + run.length; ++cell.x)
      cells.emplace_back(nearest(new_middle + out_of(axes, to_real(cell) - middle)), run.material);
  }
  std::ranges::sort(cells, {}, [](const auto& each) { return std::tuple(each.first.z, each.first.y, each.first.x); });
  std::vector<Run> runs;
  for (const auto& [cell, material] : cells) append_voxel(runs, cell, material);
  Shape result = with_runs(shape, new_box, std::move(runs));
  result.own_size = double(new_box.x) / double(box.x);
  result.domain_axes.resize(shape.domains, unturned);
  for (Axes& own : result.domain_axes) own = out_of(axes, own);
  return result;
}

Shape trimmed_cells(const Shape& shape, const Int3& box) {
  std::vector<Run> runs = all_runs(shape, box);
  const std::int32_t lowest = runs.front().z, highest = runs.back().z;
  for (Run& run : runs) run.z -= lowest;
  return with_runs(shape, {box.x, box.y, highest - lowest + 1}, std::move(runs));
}

bool can_smooth_cells(const Shape& shape) {
  return shape.domains <= most_smoothed_domains && cell_count(shape.cells.value().extent) <= most_held_cells;
}

Shape cell_body(const Shape& shape, const Int3& box, const Vec3& sides, CellSurface surface) {
  if (cell_count(box) > most_held_cells)
    throw Error("the voxels' box has over {:g} cells, which is too many to give them a surface", most_held_cells);
  CellArray<int> cells{box};
  double filled = 0;
  for (const Run& run : all_runs(shape, box)) {
    std::fill_n(&cells[{run.x, run.y, run.z}], run.length, run.material + 1);
    filled += run.length;
  }
  const Symmetry symmetry = cells.mirrors();
  const bool is_smooth = surface == CellSurface::smooth && can_smooth_cells(shape);
  Shape body = is_smooth ? reboxed(smooth_domains(cells, shape.domains, sides), {}, elementwise(to_real(box), sides))
                         : blocks_of(std::move(cells), sides);
  if (!is_smooth) body.volume = filled * product(sides) / cube(body.own_size.value());
  body.domains = shape.domains;
  body.domain_axes = shape.domain_axes;
  body.symmetry = symmetry;
  return in_own_lengths(std::move(body));
}

Shape filled_body(const Int3& box, std::vector<float> fractions) {
  if (cell_count(box) != double(fractions.size())) throw Error("the array of fill fractions does not fit its box");
  if (!std::ranges::all_of(fractions, [](float f) { return f >= 0 && f <= 1; }))
    throw Error("a fill fraction is not from 0 to 1");
  const CellArray<float> fills{box, std::move(fractions)};
  const auto contains = [&](const Int3& cell) { return fills.at(cell) >= 0.5; };
  if (std::ranges::none_of(fills.values, [](float f) { return f >= 0.5; }))
    throw Error("no cell is as much as half full");
  // A surface across the row cuts only one cell, which tells its place. Otherwise it passes where a cell is half full.
  const auto shift = [&](const Int3& inner, const Int3& outer) {
    const double in = fills.at(inner), out = fills.at(outer);
    const double deeper = fills.at(inner + inner - outer);
    const bool cuts_one =
        (in == 1 && fills.at(outer + outer - inner) == 0) || (out == 0 && (deeper == 1 || deeper == 0));
    return cuts_one ? in + out - 1 : (in - 0.5) / (in - out) - 0.5;
  };
  Shape body = in_own_lengths(reboxed(smooth_part({box, contains, shift}, {}, {1, 1, 1}), {}, to_real(box)));
  const double given = std::reduce(fills.values.begin(), fills.values.end(), 0.0) / cube(double(box.x));
  constexpr double tolerance = 0.05;
  if (const double found = volume_of(body); std::abs(found / given - 1) > tolerance) {
    throw Error(
        "the fill fractions describe no body with a surface: the one that they suggest has {:.0f}% of their volume. "
        "Use finer cells for thin parts, and an array of indices for a mixture",
        100 * found / given);
  }
  body.name = "fractions";
  body.volume = given;
  body.own_size.reset();
  body.symmetry = fills.mirrors();
  return body;
}

}  // namespace aureole
