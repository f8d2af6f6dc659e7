#include "fixture.hpp"
#include "linalg/block_algebra.hpp"
#include "observables/fourier_sums.hpp"

namespace aureole {
namespace {

TEST(Space, SumsHaveTheSameBitsForAnyNumberOfThreads) {
  std::vector<std::vector<Complex>> sums;
  for (const int threads : {1, 2, 5}) {
    Random random(1);
    const Scene scene({40, 40, 40}, 50'000, random, threads);
    const auto backend = scene.host();
    Vector x = vector_of(backend->space(), random.numbers(3 * scene.voxels.count));
    const Vector y = vector_of(backend->space(), random.numbers(3 * scene.voxels.count));
    sums.push_back(backend->space().run(Pass().set(x, x - Complex{1, 2} * y).dotu(x, y).dotc(x, x)));
    EXPECT_EQ(sums.back(), sums.front());
  }
}

TEST(Space, PassesAndBlocksFollowTheirDefinitions) {
  Random random(2);
  const Scene scene({9, 7, 5}, 200, random);
  const auto u = random.numbers(3 * scene.voxels.count), v = random.numbers(3 * scene.voxels.count);
  const Complex a{0.3, -2};
  std::vector<Sym3> blocks{Sym3::scalar(a), {}};
  std::ranges::copy(random.numbers(6), blocks[1].begin());
  std::vector<Complex> combined(u.size()), multiplied(u.size());
  Complex dotu = 0, dotc = 0;
  for (std::size_t i = 0; i < u.size(); ++i) {
    combined[i] = u[i] + a * std::conj(v[i]);
    dotu += combined[i] * u[i];
    dotc += std::conj(combined[i]) * u[i];
  }
  scene.voxels.for_each({0, scene.voxels.count}, [&](Index i, const Int3&, int material) {
    for (int c = 0; c < 3; ++c) multiplied[3 * i + c] = combined[3 * i + c] - (blocks[material] * voxel_value(u, i))[c];
  });
  for (const auto& backend : std::array{scene.host(), scene.device(), scene.device({FftKind::library})}) {
    if (!backend) continue;
    Space& space = backend->space();
    Vector x = vector_of(space, u), y = vector_of(space, v);
    const auto sums = space.run(Pass().set(y, x + a * conjugate(y)).dotu(y, x).dotc(y, x));
    EXPECT_LT(relative_error(sums, std::array{dotu, dotc}), 1e-14);
    EXPECT_LT(relative_error(std::array{space.dotu(y, x), space.dotc(y, x)}, sums), 1e-14);
    space.multiply(space.make_tensors(blocks, Precision::fp64), x, y, -1, &y);
    EXPECT_LT(relative_error(space.read(y), multiplied), 1e-15);
  }
}

TEST(Space, LongPassesInTwoPrecisionsAgreeWithTheHost) {
  Random random(5);
  const Scene scene({11, 9, 5}, 400, random);
  constexpr int count = 40;  // more than one launch on a device takes, in two chains that share no vector
  std::vector<std::vector<Complex>> values, sums;
  for (int j = 0; j < count; ++j) values.push_back(random.numbers(3 * scene.voxels.count));
  for (const auto& backend : std::array{scene.host(), scene.device(), scene.device({.doubles_on_host = true})}) {
    if (!backend) continue;
    Block x;
    for (int j = 0; j < count; ++j)
      x.push_back(vector_of(backend->space(), values[j], j % 3 == 0 ? Precision::fp64 : Precision::fp32));
    Pass pass;
    for (int j = 2; j < count; ++j) pass.set(x[j], x[j] + Complex{0.3, 0.4} * conjugate(x[j - 2])).dotc(x[j], x[j]);
    sums.push_back(backend->space().run(pass));
    for (const Complex value : values_of(backend->space(), x.back())) sums.back().push_back(1000.0 * value);
    EXPECT_LT(relative_error(sums.back(), sums.front()), 1e-6);
  }
}

TEST(BlockAlgebra, FollowsItsDefinitions) {
  Random random(6);
  const Scene scene({12, 12, 12}, 1500, random);
  const Index size = 3 * scene.voxels.count;
  for (const auto& backend : std::array{scene.host(), scene.device()}) {
    for (const auto& [width, precision] : {std::pair{5, Precision::fp64}, {16, Precision::fp32}}) {
      if (!backend) continue;
      Space& space = backend->space();
      Matrix rows(width, size), conjugates(width, size), factors(width, width);  // a row for each column of X
      rows.values = random.numbers(width * size);
      factors.values = random.numbers(Index{width} * width);
      std::ranges::transform(rows.values, conjugates.values.begin(), [](Complex z) { return std::conj(z); });
      Block x, y;
      for (Index j = 0; j < width; ++j) {
        x.push_back(vector_of(space, std::span(rows.values).subspan(j * size, size), precision));
        y.push_back(space.make(precision));
      }
      const BlockAlgebra& algebra = *backend->block_algebra();
      const double rounding = precision == Precision::fp32 ? 1e-5 : 1e-13;
      EXPECT_LT(relative_error(algebra.gram(x).values, (conjugates * transposed(rows)).values), rounding);
      EXPECT_LT(relative_error(algebra.symmetric_product(x, x).values, (rows * transposed(rows)).values), rounding);
      algebra.set(y, x, factors);
      algebra.add(y, x, factors);
      std::vector<Complex> mixed;
      for (const Vector& column : y) {
        for (const Complex value : values_of(space, column)) mixed.push_back(value / 2.0);
      }
      EXPECT_LT(relative_error(mixed, (transposed(factors) * rows).values), rounding);
    }
  }
}

TEST(Folding, IsOrthogonalAndSplitsAFieldByItsParities) {
  Random random(4);
  for (int trial = 0; trial < 56; ++trial) {  // the last 14 on a device
    std::vector<int> axes;
    for (int axis = 0; axis < 3; ++axis) {
      if (((trial % 7 + 1) >> axis & 1) != 0) axes.push_back(axis);
    }
    const Int3 box{random.integer(1, 9), random.integer(1, 6), random.integer(1, 6)};
    Scene scene(box, cell_count(box), random);
    std::vector<aureole::Run> runs;  // a full box with symmetric holes
    for (const Int3& cell : scene.cells) {
      const Int3 centred = cell + cell - box + Int3{1, 1, 1};
      if (dot(centred, centred) % 5 != 4) append_voxel(runs, cell, 0);
    }
    scene.voxels = distribute(box, [&](Range) { return runs; }, scene.ranks);
    if (scene.voxels.count == 0) continue;
    const Precision precision = trial % 2 == 0 ? Precision::fp32 : Precision::fp64;
    const double rounding = precision == Precision::fp32 ? 1e-6 : 1e-14;
    std::unique_ptr<Backend> backend = trial < 42 ? nullptr : scene.device();
    if (!backend) backend = scene.host(FftKind::fused, std::min(InstructionSet(trial % 3), best_instruction_set()));
    const auto folding = backend->folding(axes);
    Space& space = backend->space();
    const std::vector<Complex> values = random.numbers(3 * scene.voxels.count);
    Vector whole = vector_of(space, values, precision);
    std::array<Vector, Folding::max_classes> classes;
    Folding::Parts parts;
    for (int n = 0; n < folding->classes(); ++n) {
      classes.at(n) = folding->space().make(precision);
      parts.at(n) = {&classes.at(n), n + 1.0};
    }
    folding->fold(whole, parts);
    double norm2 = 0;
    for (int n = 0; n < folding->classes(); ++n) norm2 += square(n + 1.0) * folding->space().norm2(classes.at(n));
    EXPECT_NEAR(norm2 / space.norm2(whole), 1, rounding);
    folding->unfold(parts, whole);
    EXPECT_LT(relative_error(values_of(space, whole), values), rounding);

    // Class 0 is even in every plane, like the positions themselves.
    std::vector<Complex> positions;
    scene.voxels.for_each({0, scene.voxels.count}, [&](Index, const Int3& cell, int) {
      const Vec3 r = scene.voxels.position(cell, {1, 1, 1});
      positions.insert(positions.end(), {r.x, r.y, r.z});
    });
    whole = vector_of(space, positions, precision);
    folding->fold(whole, parts);
    for (int n = 1; n < folding->classes(); ++n) EXPECT_EQ(folding->space().norm2(classes.at(n)), 0);
  }
}

TEST(FourierSums, EqualDirectSumsForFewManyAndEvanescentWaves) {
  Random random(3);
  const Scene scene({37, 20, 5}, 2000, random);
  const Vec3 sides{1, 0.8, 0.5};
  const auto moments = random.numbers(3 * scene.voxels.count);
  for (const auto& backend : std::array{scene.host(), scene.device()}) {
    for (int trial = 0; backend && trial < 3; ++trial) {
      std::vector<CVec3> wavevectors(trial == 0 ? 3 : 200);
      for (CVec3& q : wavevectors) q = {{random.real(), trial == 2 ? 0.05 : 0}, random.real(), random.real()};
      const Sampling sampling{scene.context, backend->space(), scene.voxels, sides, HostKernels::baseline()};
      const auto sums = fourier_sums(sampling, vector_of(backend->space(), moments), wavevectors);
      for (std::size_t i = 0; i < sums.size(); ++i) {
        CVec3 expected;
        for (std::size_t j = 0; j < scene.cells.size(); ++j) {
          expected = expected +
                     cis(dot(wavevectors[i], scene.voxels.position(scene.cells[j], sides))) * voxel_value(moments, j);
        }
        EXPECT_LT(std::sqrt(norm2(sums[i] - expected)), 1e-13 * double(scene.voxels.count));
      }
    }
  }
}

}  // namespace
}  // namespace aureole
