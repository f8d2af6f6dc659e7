#include <random>

#include "core/memory.hpp"
#include "fixture.hpp"
#include "observables/field_tiles.hpp"
#include "observables/lattice_field.hpp"
#include "physics/green.hpp"

namespace aureole {
namespace {

/// Random dipoles in about half the cells of a box.
std::vector<VoxelDipole> scattered_sources(const Int3& box) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::vector<VoxelDipole> sources;
  for (Index i = 0; i < box.x * box.y * box.z; ++i) {
    CVec3 dipole;
    for (int c = 0; c < 3; ++c) dipole[c] = {normal(random), normal(random)};
    if (normal(random) > 0) sources.push_back({{i % box.x, i / box.x % box.y, i / box.x / box.y}, dipole, {}});
  }
  return sources;
}

struct ExactSums {
  CVec3 electric, magnetic, potential;
};

ExactSums exact_sums(const Lattice& lattice, std::span<const VoxelDipole> sources, const Vec3& point) {
  ExactSums sums;
  for (const VoxelDipole& source : sources) {
    const Vec3 r = elementwise(point - to_real(source.cell), lattice.sides);
    const double k = lattice.k, distance = length(r);
    if (distance == 0) continue;
    const Complex wave = cis(k * distance) / distance;
    sums.electric = sums.electric + point_tensor(k, distance).at(r) * source.dipole;
    sums.magnetic = sums.magnetic + wave * k * Complex{k, 1 / distance} * cross(normalized(r), source.dipole);
    sums.potential = sums.potential + wave * source.dipole;
  }
  return sums;
}

TEST(LatticeSums, EqualPlainSumsInsideAndOutsideTheBox) {
  Threads threads(2);
  const SourceLattice from{{7, 5, 6}, {0.6, {1, 0.8, 0.5}}, Precision::fp64, best_instruction_set()};
  const std::vector<VoxelDipole> sources = scattered_sources(from.box);
  for (const Region& region : {Region{{-2, 1, 3}, {4, 8, 7}}, Region{{20, -15, -9}, {25, -11, -3}}}) {
    for (const LatticeSums& sums :
         {sums_on_joined_box(from, sources, region, threads), sums_by_blocks(from, sources, region, from.box, threads),
          sums_by_blocks(from, sources, region, {3, 2, 4}, threads)}) {
      const Int3 size = region.size();
      for (Index i = 0; i < size.x * size.y * size.z; ++i) {
        const Int3 cell = region.low + Int3{i % size.x, i / size.x % size.y, i / size.x / size.y};
        const ExactSums exact = exact_sums(from.lattice, sources, to_real(cell));
        ASSERT_LT(norm2(sums.field[i] - exact.electric), 1e-20);
        ASSERT_LT(norm2(sums.potential[i] - exact.potential), 1e-20);
      }
    }
  }
}

TEST(LatticeField, FollowsADistantWaveOnACoarseLattice) {
  Threads threads(1);
  const SourceLattice from{{8, 8, 8}, {0.9, {1, 1, 1}}, Precision::fp64, best_instruction_set()};
  const std::vector<VoxelDipole> sources = scattered_sources(from.box);
  for (const Vec3& point : {Vec3{3.3, 4.6, 60.5}, {-30.2, 40.5, 20.9}, {500.4, -0.5, 7.7}}) {
    const Region region = Region::around(point);
    const LatticeField lattice(from, sources, region, sums_by_blocks(from, sources, region, from.box, threads),
                               threads);
    const NearField found = lattice.at(point);
    const ExactSums exact = exact_sums(from.lattice, sources, point);
    EXPECT_LT(norm2(found.electric - exact.electric), square(1e-3) * norm2(exact.electric));
    EXPECT_LT(norm2(found.magnetic - exact.magnetic), square(1e-3) * norm2(exact.magnetic));
  }
}

TEST(FieldTiles, HoldEveryPointOnceAndFitTheMemory) {
  std::mt19937 random(2);
  for (const double reach : {30.0, 100.0, 1e4, 1e12}) {
    for (const double spare : {0.0, 50 * megabyte, 1e10}) {
      std::uniform_real_distribution<double> uniform(-1, 1);
      std::vector<Vec3> points(3000);
      for (std::size_t i = 0; i < points.size(); ++i)
        points[i] = (i % 2 == 0 ? 25 : reach) * Vec3{uniform(random), uniform(random), uniform(random)};
      const TileSetting setting{
          {{50, 40, 30}, {0.5, {1, 1, 1}}, Precision::fp32, best_instruction_set()}, 3e4, false, -20, spare};
      const FieldTiles plan = divide_into_tiles(setting, points);
      std::vector<int> visits(points.size());
      for (const FieldTile& tile : plan.tiles) {
        EXPECT_LE(tile.bytes, std::max(spare, 8 * megabyte));
        for (Index member = tile.members.begin; member < tile.members.end; ++member) {
          const Index i = plan.order[member];
          ++visits[i];
          if (tile.way == FieldTile::Way::plain_sum) {
            ASSERT_GT(length(points[i]), 20);
          } else {
            ASSERT_EQ(tile.region.joined(Region::around(setting.in_cells(points[i]))).size(), tile.region.size());
          }
        }
      }
      for (std::size_t i = 0; i < points.size(); ++i) ASSERT_EQ(visits[i], points[i].z >= -20 ? 1 : 0);
    }
  }
}

}  // namespace
}  // namespace aureole
