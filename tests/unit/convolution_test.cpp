#include "fixture.hpp"
#include "matvec/direct_product.hpp"

namespace aureole {
namespace {

enum class Kind { free_space, substrate, derivative };

constexpr Lattice lattice{0.4};

/// Checks y = x + factor * C x against the sum over all pairs of voxels.
void expect_dense_sum(const Scene& scene, Backend& backend, Kind kind, Precision precision, Random& random,
                      bool direct = false) {
  const int odd_axis = kind == Kind::derivative ? int(random.integer(0, 2)) : -1;
  const auto coupling = [=](const Vec3& r) {
    return odd_axis < 0 ? point_tensor(lattice.k, length(r)).at(r) : point_tensor_derivative(lattice.k, r, odd_axis);
  };
  Tensor tensor(odd_axis < 0 ? make_interaction({}, lattice) : Interaction{coupling}, lattice, odd_axis);
  const Reflection image = image_reflection({0, Complex{1.5, 0.2}}, lattice.k);
  const auto reflection = [&](const Int3& cell) { return image(to_real(cell) + Vec3{0, 0, 1.3}); };
  ConvolutionSpec spec{&tensor, precision};
  if (kind == Kind::substrate) spec.reflection = reflection;

  const Complex factor{3, -2};
  const std::vector<Complex> x = random.numbers(3 * scene.voxels.count);
  std::vector<Complex> expected = x;
  for (std::size_t i = 0; i < scene.cells.size(); ++i) {
    for (std::size_t j = 0; j < scene.cells.size(); ++j) {
      const Int3 offset = scene.cells[i] - scene.cells[j];
      CVec3 field = i == j ? CVec3{} : coupling(to_real(offset)) * voxel_value(x, j);
      if (spec.reflection)
        field =
            field + reflect(reflection({offset.x, offset.y, scene.cells[i].z + scene.cells[j].z}), voxel_value(x, j));
      for (int c = 0; c < 3; ++c) expected[3 * i + c] += factor * field[c];
    }
  }
  Space& space = backend.space();
  Vector y = vector_of(space, x, precision);
  (direct ? make_direct_product(spec, scene.context, scene.voxels, space) : backend.convolution(spec))
      ->apply(y, y, factor, &y);
  const Int3& box = scene.voxels.box;
  EXPECT_LT(relative_error(values_of(space, y), expected), precision == Precision::fp64 ? 1e-13 : 1e-5)
      << box.x << "x" << box.y << "x" << box.z << ", kind " << int(kind);
}

void expect_on_host(const Int3& box, Kind kind, Random& random) {
  const Scene scene(box, 150, random);
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    expect_dense_sum(scene, *scene.host(FftKind::library), kind, precision, random);
    for (const auto& set : instruction_sets) {
      if (set.value <= best_instruction_set())
        expect_dense_sum(scene, *scene.host(FftKind::fused, set.value), kind, precision, random);
    }
  }
  expect_dense_sum(scene, *scene.host(), kind, Precision::fp64, random, true);
}

TEST(Convolution, EqualsTheDenseSumOnRandomBoxes) {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    expect_on_host({random.integer(1, 23), random.integer(1, 23), random.integer(1, 23)}, Kind(trial % 3), random);
  }
}

TEST(Convolution, EqualsTheDenseSumOnThinPrimeAndLongBoxes) {
  Random random(2);
  for (const Int3& box : {Int3{1, 1, 1},
                          {1, 1, 37},
                          {1, 41, 1},
                          {43, 1, 1},
                          {17, 19, 1},
                          {1, 13, 29},
                          {31, 2, 7},
                          {700, 2, 3},
                          {2, 530, 1},
                          {3, 1, 4099},
                          {5, 67, 1},
                          {3, 101, 10}}) {
    for (const Kind kind : {Kind::free_space, Kind::substrate}) expect_on_host(box, kind, random);
  }
}

TEST(Convolution, EqualsTheDenseSumForEveryRadix) {
  Random random(3);
  for (Index side = 2; side <= 16; ++side) expect_on_host({side * side, 2, side}, Kind::free_space, random);
}

TEST(Convolution, EqualsTheDenseSumOnADevice) {
  Random random(4);
  const Scene scene({21, 4, 1}, 60, random);
  if (!scene.device()) GTEST_SKIP() << "no OpenCL device";
  expect_dense_sum(scene, *scene.device(), Kind::substrate, Precision::fp64, random);
  expect_dense_sum(scene, *scene.device(), Kind::derivative, Precision::fp32, random);
  expect_dense_sum(scene, *scene.device({FftKind::library}), Kind::substrate, Precision::fp64, random);
}

TEST(Convolution, TheSpecialKernelsReadTheSpectraOfTheGeneralOnes) {
  Random random(7);
  const Scene scene({60, 27, 27}, 60, random);  // special stages of 6 and 10, where the general ones have 4, 5 and 3
  const auto backend = scene.device({.special_kernels = true});
  if (!backend) GTEST_SKIP() << "no OpenCL device";
  expect_dense_sum(scene, *backend, Kind::free_space, Precision::fp32, random);
}

TEST(Convolution, TheGeneralKernelsTakeEveryRadixAndLinesTooLongForLocalMemory) {
  Random random(8);
  for (const Int3& box : {Int3{1, 1, 1}, {56, 2, 30}, {6, 64, 7}, {25'000, 1, 1}}) {
    const Scene scene(box, 60, random);
    const auto backend = scene.device();
    if (!backend) GTEST_SKIP() << "no OpenCL device";
    expect_dense_sum(scene, *backend, Kind::free_space, Precision::fp64, random);
  }
}

TEST(Convolution, AParitySavesWorkAndChangesNothing) {
  Random random(6);
  const Int3 box{4, 27, 3};
  const Scene scene(box, cell_count(box), random);
  Tensor tensor(make_interaction({}, lattice), lattice);
  const Reflection image = image_reflection({0, Complex{1.5, 0.2}}, lattice.k);
  const ConvolutionSpec over_substrate{&tensor, Precision::fp64,
                                       [&](const Int3& cell) { return image(to_real(cell) + Vec3{0, 0, 1.3}); }};
  const ConvolutionSpec circulant{&tensor, Precision::fp64, {}, CVec3{{0.3, 0.02}, {0.25, 0.03}, {0.2, 0.01}}};
  for (const auto& backend : std::array{scene.host(), scene.device()}) {
    if (!backend) continue;
    Space& space = backend->space();
    for (const auto& [spec, parity] : {std::pair{over_substrate, 1}, {circulant, -1}}) {
      const std::vector<Complex> any = random.numbers(3 * scene.voxels.count);
      std::vector<Complex> values = any;
      scene.voxels.for_each({0, scene.voxels.count}, [&, sign = double(parity)](Index i, const Int3& cell, int) {
        const Index mirrored = i + (box.y - 1 - 2 * cell.y) * box.x;
        for (int c = 0; c < 3; ++c) values[3 * i + c] += (c == 1 ? -sign : sign) * any[3 * mirrored + c];
      });
      Vector plain = vector_of(space, values), halved = vector_of(space, values);
      const auto convolution = backend->convolution(spec);
      convolution->apply(plain, plain, {3, -2}, &plain);
      convolution->apply_mirrored(halved, halved, {3, -2}, &halved, {0, parity});
      EXPECT_LT(relative_error(values_of(space, halved), values_of(space, plain)), 1e-13);
    }
  }
}

void expect_classes_to_equal_whole(const Scene& scene, Backend& backend, std::span<const int> axes,
                                   const ConvolutionSpec& spec, Random& random) {
  const auto folding = backend.folding(axes);
  Space &space = backend.space(), &class_space = folding->space();
  const auto convolution = backend.convolution(spec);
  const Vector x = vector_of(space, random.numbers(3 * scene.voxels.count), spec.precision);
  Vector whole = space.make(spec.precision), joined = space.make(spec.precision);
  convolution->apply(x, whole, {3, -2}, &x);
  Block classes(folding->classes());
  Folding::Parts parts;
  for (int n = 0; n < folding->classes(); ++n) parts.at(n).vector = &(classes[n] = class_space.make(spec.precision));
  folding->fold(x, parts);
  for (int n = 0; n < folding->classes(); ++n)
    convolution->apply_mirrored(classes[n], classes[n], {3, -2}, &classes[n], Parity::of_class(folding->signs(n)));
  folding->unfold(parts, joined);
  EXPECT_LT(relative_error(values_of(space, joined), values_of(space, whole)),
            spec.precision == Precision::fp64 ? 1e-13 : 1e-5)
      << scene.voxels.box.x << "x" << scene.voxels.box.y << "x" << scene.voxels.box.z;
}

TEST(Convolution, OnAClassItEqualsTheWholeProductFolded) {
  Random random(9);
  Tensor tensor(make_interaction({}, lattice), lattice);
  const Reflection image = image_reflection({0, Complex{1.5, 0.2}}, lattice.k);
  const std::vector<std::vector<int>> axes_sets{{0, 1, 2}, {2}, {0, 1}, {1, 2}, {0}};
  for (int trial = 0; const Int3& box : {Int3{7, 6, 5}, {6, 35, 3}, {13, 9, 4}, {1, 70, 2}, {12, 3, 2}, {9, 1, 1}}) {
    const Scene scene(box, cell_count(box), random);
    const std::vector<int>& axes = axes_sets[trial++ % axes_sets.size()];
    std::vector<ConvolutionSpec> specs{{&tensor},
                                       {&tensor, Precision::fp32},
                                       {&tensor, Precision::fp64, {}, CVec3{{0.3, 0.02}, {0.25, 0.03}, {0.2, 0.01}}}};
    if (axes.back() != 2)
      specs.push_back(
          {&tensor, Precision::fp64, [&](const Int3& cell) { return image(to_real(cell) + Vec3{0, 0, 1.3}); }});
    for (const auto& backend : std::array{scene.host(), scene.device()}) {
      if (!backend) continue;
      for (const ConvolutionSpec& spec : specs) expect_classes_to_equal_whole(scene, *backend, axes, spec, random);
    }
    const ConvolutionSpec slab{&tensor, Precision::fp64, {}, specs[2].circulant_root, {}, std::vector(box.z, 0.7)};
    expect_classes_to_equal_whole(scene, *scene.host(), axes, slab, random);
  }
}

TEST(Convolution, TheSpecialKernelsWorkOnClasses) {
  Random random(10);
  const Int3 box{9, 9, 9};  // its circulant's lines wrap round, and have a voxel in each mirror plane
  const Scene scene(box, cell_count(box), random);
  const auto backend = scene.device({.special_kernels = true});
  if (!backend) GTEST_SKIP() << "no OpenCL device";
  Tensor tensor(make_interaction({}, lattice), lattice);
  const ConvolutionSpec circulant{&tensor, Precision::fp32, {}, CVec3{{0.3, 0.02}, {0.25, 0.03}, {0.2, 0.01}}};
  expect_classes_to_equal_whole(scene, *backend, std::array{0, 1, 2}, circulant, random);
}

/// The antiperiodic array that T. Chan's window makes of a slab, as a dense matrix: D C D on the cells of one period.
Matrix slab_coupling(const Int3& period, const CVec3& root) {
  const auto cells = Index(cell_count(period));
  const auto cell_of = [&](Index i) { return Int3{i % period.x, i / period.x % period.y, i / period.x / period.y}; };
  Matrix matrix(3 * cells, 3 * cells);
  for (Index pair = 0; pair < cells * cells; ++pair) {
    const Index i = pair / cells, j = pair % cells;
    for (Index image = 0; image < 9; ++image) {
      const Int3 shift{image % 3 - 1, image / 3 - 1, 0};
      const Vec3 r = to_real(cell_of(i) - cell_of(j) + Int3{shift.x * period.x, shift.y * period.y, 0});
      const double window = std::max(0.0, 1 - std::abs(r.x) / double(period.x)) *
                            std::max(0.0, 1 - std::abs(r.y) / double(period.y)) *
                            ((shift.x + shift.y) % 2 == 0 ? 1 : -1);
      if (r == Vec3{}) continue;
      const Sym3 tensor = point_tensor(lattice.k, length(r)).at(r);
      for (int n = 0; n < 9; ++n) {
        const int a = n / 3, b = n % 3;
        matrix(3 * i + a, 3 * j + b) += window * root[a] * root[b] * tensor[a == b ? a : 6 - a - b];
      }
    }
  }
  return matrix;
}

TEST(Convolution, ASlabsInverseIsThatOfItsDenseMatrix) {
  Random random(10);
  Tensor tensor(make_interaction({}, lattice), lattice);
  const CVec3 root{{0.3, 0.02}, {0.25, 0.03}, {0.2, 0.01}};
  for (const std::vector<double>& shares : {std::vector{1.0}, {0.3, 1, 0.3}, {0.05, 0.9, 0.9, 0.05}}) {
    const Int3 box{3, 4, std::ssize(shares)}, period{4, 6, box.z};
    const Scene scene(box, 0.8 * cell_count(box), random);
    const Matrix coupling = slab_coupling(period, root);
    Matrix system(coupling.rows, coupling.rows), padded(coupling.rows, 1);
    for (Index i = 0; i < system.rows; ++i) {
      for (Index j = 0; j < system.rows; ++j)
        system(i, j) = (i == j ? 1.0 : 0.0) - shares[i / (3 * period.x * period.y)] * coupling(i, j);
    }
    const auto place = [&](std::size_t i) {
      const Int3& cell = scene.cells[i / 3];
      return 3 * ((cell.z * period.y + cell.y) * period.x + cell.x) + Index(i % 3);
    };
    const std::vector<Complex> x = random.numbers(3 * scene.voxels.count);
    for (std::size_t i = 0; i < x.size(); ++i) padded(place(i), 0) = x[i];
    const Matrix scattered = coupling * (inverted(system).value() * padded);
    std::vector<Complex> expected = x;
    for (std::size_t i = 0; i < x.size(); ++i) expected[i] += scattered(place(i), 0);
    for (const auto& set : instruction_sets) {
      if (set.value > best_instruction_set()) continue;
      const auto backend = scene.host(FftKind::fused, set.value);
      for (const Precision precision : {Precision::fp64, Precision::fp32}) {
        Vector y = vector_of(backend->space(), x, precision);
        backend->convolution({&tensor, precision, {}, root, {}, shares})->apply(y, y, 1, nullptr);
        EXPECT_LT(relative_error(values_of(backend->space(), y), expected), precision == Precision::fp64 ? 1e-12 : 2e-5)
            << box.z << " layers";
      }
    }
  }
}

TEST(Convolution, CirculantInverseIsSymmetricAndTheSameOnAllBackEnds) {
  Random random(5);
  const Scene scene({8, 6, 3}, 100, random);  // every back end picks the lengths 5, 4 and 2
  Tensor tensor(make_interaction({}, lattice), lattice);
  const ConvolutionSpec spec{&tensor, Precision::fp64, {}, CVec3{{0.3, 0.02}, {0.25, 0.03}, {0.2, 0.01}}};
  const auto u = random.numbers(3 * scene.voxels.count), v = random.numbers(3 * scene.voxels.count);
  std::vector<Complex> first;
  for (const auto& backend : std::array{scene.host(FftKind::library), scene.host(), scene.device()}) {
    if (!backend) continue;
    Space& space = backend->space();
    const auto inverse = backend->convolution(spec);
    Vector pu = vector_of(space, u), pv = vector_of(space, v);
    inverse->apply(pu, pu, 1, nullptr);
    inverse->apply(pv, pv, 1, nullptr);
    EXPECT_LT(std::abs(space.dotu(vector_of(space, v), pu) - space.dotu(vector_of(space, u), pv)), 1e-12);
    if (first.empty()) first = values_of(space, pu);
    EXPECT_LT(relative_error(values_of(space, pu), first), 1e-13);
  }
  EXPECT_GT(relative_error(first, u), 0.1);
}

}  // namespace
}  // namespace aureole
