#include <set>

#include "fixture.hpp"
#include "observables/lattice_sums.hpp"

namespace aureole {
namespace {

/// One of each shape that is a formula. Those read from files, and the line, are tested with the whole program.
std::vector<Shape> sample_shapes() {
  const std::vector<std::vector<std::string>> samples{{"bicoated", "1.2", "0.5"},
                                                      {"biellipsoid", "0.8", "1.1", "0.6", "1.4", "0.7"},
                                                      {"bisphere", "0.7"},
                                                      {"box", "0.6", "1.7"},
                                                      {"capsule", "1.3"},
                                                      {"chebyshev", "0.2", "3"},
                                                      {"chebyshev", "-0.15", "4"},
                                                      {"coated", "0.4", "0.1", "0", "0.2"},
                                                      {"coated2", "0.7", "0.3"},
                                                      {"cylinder", "0.4"},
                                                      {"egg", "0.6", "0.3"},
                                                      {"ellipsoid", "0.7", "1.6"},
                                                      {"onion", "0.8", "0.5"},
                                                      {"onion_ell", "1.3", "0.6", "0.5"},
                                                      {"plate", "0.3"},
                                                      {"prism", "3", "0.8"},
                                                      {"prism", "6", "1.5"},
                                                      {"prism", "8", "0.5"},
                                                      {"rbc", "0.35", "0.15", "0.65"},
                                                      {"sphere"},
                                                      {"spherebox", "0.6"},
                                                      {"superellipsoid", "0.8", "1.2", "0.5", "1.5"}};
  std::vector<Shape> shapes;
  for (const auto& words : samples) {
    Args args("shape", words);
    shapes.push_back(make_shape(args));
  }
  return shapes;
}

int domain_of_point(const Shape& shape, const Vec3& r) { return Probe(shape, r, 0).at(r.x); }

/// Evenly spread over a little more than the shape's box, by the additive recurrence of the root of x^4 = x + 1.
Vec3 spread_point(const Shape& shape, Index number, double margin) {
  constexpr double root = 1.2207440846057596;
  const auto along = [&](double step) { return std::fmod(0.5 + double(number) * step, 1) - 0.5; };
  return margin * elementwise(shape.extent, {along(1 / root), along(1 / square(root)), along(1 / cube(root))});
}

TEST(Shapes, FillTheirBoxWithTheVolumeAndTheDomainsThatTheyState) {
  constexpr Index points = 60'000;
  constexpr double margin = 1.1;
  for (const Shape& shape : sample_shapes()) {
    double inside = 0;
    std::set<int> domains;
    Vec3 low, high;
    for (Index i = 0; i < points; ++i) {
      const Vec3 r = spread_point(shape, i, margin);
      const int domain = domain_of_point(shape, r);
      if (domain == outside) continue;
      ++inside;
      domains.insert(domain);
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], r[axis] / shape.extent[axis]);
        high[axis] = std::max(high[axis], r[axis] / shape.extent[axis]);
      }
    }
    const double volume = inside / points * cube(margin) * product(shape.extent);
    EXPECT_NEAR(volume / shape.volume.value_or(volume), 1, 5e-3) << shape.name;
    EXPECT_EQ(std::ssize(domains), shape.domains) << shape.name;
    for (int axis = 0; axis < 3; ++axis) {
      for (const double reach : {-low[axis], high[axis]}) {
        EXPECT_LE(reach, 0.5 + 1e-9) << shape.name << " " << axis;
        EXPECT_GT(reach, 0.48) << shape.name << " " << axis;
      }
    }
  }
}

TEST(Shapes, HaveTheSymmetriesThatTheyState) {
  for (const Shape& shape : sample_shapes()) {
    const Symmetry& stated = shape.symmetry;
    for (Index i = 1; i < 2000; ++i) {
      const Vec3 r = spread_point(shape, i, 1);
      for (const auto& [holds, image] : {std::pair{stated.mirror_x, Vec3{-r.x, r.y, r.z}},
                                         {stated.mirror_y, {r.x, -r.y, r.z}},
                                         {stated.mirror_z, {r.x, r.y, -r.z}},
                                         {stated.quarter_turn, {-r.y, r.x, r.z}}})
        ASSERT_TRUE(!holds || domain_of_point(shape, image) == domain_of_point(shape, r)) << shape.name;
    }
  }
}

TEST(Shapes, AStaircaseHoldsTheCellsWhoseCentresAreInside) {
  Threads threads(2);
  Communicator alone;
  for (const Shape& shape : sample_shapes()) {
    GridRequest request;
    request.cells.x = 14;
    const Grid grid = choose_grid(shape, request, {2 * pi, 15});
    const Voxels voxels = distribute(grid.box, staircase(shape, grid, threads), alone);
    const Region box{{}, grid.box};
    std::vector<int> domains(Index(cell_count(grid.box)), outside);
    voxels.for_each({0, voxels.count},
                    [&](Index, const Int3& cell, int material) { domains[box.number(cell)] = material + 1; });
    for (Index i = 0; i < std::ssize(domains); ++i) {
      const Int3 cell{i % grid.box.x, i / grid.box.x % grid.box.y, i / grid.box.x / grid.box.y};
      const Vec3 centre = 1.0 / 14 * voxels.position(cell, grid.sides);
      // A centre on a surface may round to either side.
      ASSERT_TRUE(domains[i] == domain_of_point(shape, (1 - 1e-12) * centre) ||
                  domains[i] == domain_of_point(shape, (1 + 1e-12) * centre))
          << shape.name;
    }
  }
}

}  // namespace
}  // namespace aureole
