#pragma once

#include <gtest/gtest.h>

#include <random>

#include "shapes/voxelize.hpp"
#include "tuning/hardware.hpp"

namespace aureole {

/// Seeded random input.
class Random {
 public:
  explicit Random(std::uint64_t seed) : generator_(seed) {}
  double real(double low = -1, double high = 1) { return std::uniform_real_distribution(low, high)(generator_); }
  Index integer(Index low, Index high) { return std::uniform_int_distribution(low, high)(generator_); }
  std::vector<Complex> numbers(Index count) {
    std::vector<Complex> values(count);
    for (Complex& value : values) value = {real(), real()};
    return values;
  }

 private:
  std::mt19937_64 generator_;
};

/// About `count` voxels scattered over a box, in two materials, with all that a back end needs.
struct Scene {
  Scene(const Int3& box, double count, Random& random, int thread_count = 2) : threads(thread_count) {
    std::vector<Run> runs;
    for (Index i = 0, cells = box.x * box.y * box.z; i < cells; ++i) {
      const Int3 cell{i % box.x, i / box.x % box.y, i / box.x / box.y};
      if (i != 0 && i != cells - 1 && random.real(0, double(cells)) > count) continue;
      append_voxel(runs, cell, random.integer(0, 1));
      this->cells.push_back(cell);
    }
    voxels = distribute(box, [&](Range) { return runs; }, ranks);
  }

  /// Null if there is no OpenCL device.
  std::unique_ptr<Backend> device(const DeviceUse& use = {}) const {
    try {
      if (!accelerators) accelerators = load_accelerators();
      if (accelerators->devices().empty()) return nullptr;
      return accelerators->make_backend(0, context, voxels, use);
    } catch (const Error&) {
      return nullptr;
    }
  }
  std::unique_ptr<Backend> host(FftKind fft = FftKind::fused, InstructionSet set = best_instruction_set()) const {
    return make_host_backend(context, voxels, set, fft);
  }

  Communicator ranks;
  Threads threads;
  PhaseTimer timer;
  Context context{ranks, threads, timer};
  std::vector<Int3> cells;
  Voxels voxels;
  mutable std::unique_ptr<Accelerators> accelerators;
};

inline Vector vector_of(Space& space, std::span<const Complex> values, Precision precision = Precision::fp64) {
  Vector x = space.make(Precision::fp64);
  space.write(values, x);
  return space.clone(x, precision);
}

inline std::vector<Complex> values_of(Space& space, const Vector& x) {
  return space.read(space.clone(x, Precision::fp64));
}

inline double relative_error(std::span<const Complex> actual, std::span<const Complex> expected) {
  double error = 0, size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::norm(actual[i] - expected[i]);
    size += std::norm(expected[i]);
  }
  return std::sqrt(error / size);
}

inline CVec3 voxel_value(std::span<const Complex> values, std::size_t i) {
  return {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
}

}  // namespace aureole
