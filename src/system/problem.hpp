#pragma once

#include <atomic>

#include "system/backend_cache.hpp"
#include "system/background.hpp"

namespace aureole {

class WarmStart;
struct VoxelTables;

/// A vector on the host.
using VoxelField = std::vector<CVec3>;

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("the run was cancelled") {}
};

/// A plan with the means to solve it. All its solves share one.
struct Problem {
  Problem(const Config& config, const Plan& plan, const Context& context, BackendCache& bench)
      : config(config),
        plan(plan),
        particle(plan.particle),
        context(context),
        bench(bench),
        backend(bench.backend()),
        space(backend.space()),
        folding(plan.solver.stages.front().uses_folding() ? backend.folding(mirror_axes(config, plan)) : nullptr),
        reversal(plan.reversing_axes.empty() ? nullptr : backend.folding(plan.reversing_axes)),
        background(make_background(config, plan)),
        convolutions(plan, *background, context, backend, bench.store(),
                     config.solver.save_memory && !config.has_many_solves()),
        far_field{{context, space, particle.voxels, particle.lattice.sides,
                   kernels_for<HostKernels>(config.hardware.instruction_set)},
                  particle.lattice.k,
                  background->reception(),
                  config.formulation.scattering == ScatteringFormula::integrated} {}

  /// A vector with this value for each voxel's number and position.
  Vector sample(const std::function<CVec3(Index, const Vec3&)>& field) const {
    std::vector<Complex> values(3 * particle.voxels.count);
    context.threads.for_ranges(particle.voxels.count, 512, [&](Range part) {
      particle.voxels.for_each(part, [&](Index i, const Int3& cell, int) {
        const CVec3 value = field(i, particle.voxels.position(cell, particle.lattice.sides));
        for (int c = 0; c < 3; ++c) values[3 * i + c] = value[c];
      });
    });
    return upload(values);
  }

  Vector upload(std::span<const Complex> values) const {
    Vector x = space.make(Precision::fp64);
    space.write(values, x);
    return x;
  }

  Vector upload(const VoxelField& field) const {
    return upload({reinterpret_cast<const Complex*>(field.data()), 3 * field.size()});
  }
  VoxelField download(const Vector& x) const {
    const std::vector<Complex> values = space.read(x);
    const auto* first = reinterpret_cast<const CVec3*>(values.data());
    return {first, first + values.size() / 3};
  }

  /// Before each product.
  void throw_if_cancelled() const {
    if ((cancelled != nullptr && *cancelled) || (drops_solves && is_signalled())) throw Cancelled();
  }

  int concurrent_solves() const { return backend.is_reentrant() ? plan.concurrent_solves : 1; }

  const Config& config;
  const Plan& plan;
  const Particle& particle;
  const Context context;
  const BackendCache& bench;
  Backend& backend;
  Space& space;
  const std::unique_ptr<Folding> folding;
  const std::unique_ptr<Folding> reversal;  ///< Across Plan::reversing_axes.
  const std::unique_ptr<Background> background;
  ConvolutionCache convolutions;
  const FarField far_field;
  const std::atomic<bool>* cancelled = nullptr;
  /// Whether a signal has asked the run to stop. Long work outside the solver asks this, from any thread.
  std::function<bool()> is_signalled = [] { return false; };
  /// Whether a signal ends a solve with Cancelled, as it may where each is a small task of one rank.
  bool drops_solves = false;
  /// Whether anybody will see results that were not asked for, such as Csca.
  bool gives_by_products = true;
  /// By lane and damping; see ScaledSystem.
  std::vector<std::array<std::shared_ptr<VoxelTables>, 2>> tables{std::size_t(context.threads.count())};
  WarmStart* history = nullptr;
  double spare_bytes = 0;  ///< See Simulation::spare_bytes.
  /// This rank's part of the files of `-beam read` and `-init_field read`, by polarization.
  std::vector<std::vector<Complex>> given_beams, given_fields;
};

}  // namespace aureole
