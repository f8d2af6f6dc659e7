#include <iterator>
#include <sstream>

#include "cli/option.hpp"
#include "core/memory.hpp"
#include "fixture.hpp"
#include "system/solution.hpp"
#include "tuning/device_choice.hpp"
#include "tuning/memory_estimate.hpp"

namespace aureole {
namespace {

constexpr double gigabyte = 1 << 30;

/// The plan of a command line, with the means to solve it as a test chooses.
struct Planned {
  explicit Planned(const std::string& options) : run(config_of("aureole -prognosis " + options), session) {}

  static Config config_of(const std::string& line) {
    std::istringstream text(line);
    return parse_command_line({std::istream_iterator<std::string>(text), {}}).config;
  }

  /// The dipole moments for the last polarization.
  std::vector<Complex> solve(const Hardware& hardware, const DeviceSavings& savings = {}) const {
    Plan plan = run.plan();
    plan.solver.rebuilds_operators = savings.rebuilds_tables;
    BackendCache backend(hardware, run.config().hardware, run.context(), plan.particle.voxels, {});
    Problem problem(run.config(), plan, run.context(), backend);
    std::vector<Complex> dipoles;
    for (const Polarization polarization : plan.polarizations) {
      Solution solution(problem, plan.frame, polarization);
      SolveHooks none;
      EXPECT_TRUE(solution.solve(none).converged);
      dipoles = problem.space.read(solution.dipoles());
    }
    return dipoles;
  }

  Communicator alone;
  PhaseTimer timer;
  Session session{alone, timer};
  Simulation run;
};

/// No accelerators if there is no device.
Hardware first_device() {
  try {
    std::shared_ptr<Accelerators> accelerators = load_accelerators();
    return accelerators->devices().empty() ? Hardware{} : Hardware{accelerators, {0}};
  } catch (const Error&) {
    return {};
  }
}

TEST(DeviceChoice, TheRanksOfANodeShareOutItsBestDevices) {
  const std::vector<DeviceInfo> devices{{"integrated", true, true, 64 * gigabyte, 0, true},
                                        {"no doubles", true, false, 32 * gigabyte},
                                        {"small", true, true, 8 * gigabyte},
                                        {"large", true, true, 24 * gigabyte},
                                        {"processor", false, true, 128 * gigabyte}};
  EXPECT_EQ(candidate_devices({}, devices, {}), (std::vector{3, 2}));
  EXPECT_EQ(candidate_devices({}, devices, {1, 2}), std::vector{2});
  EXPECT_EQ(candidate_devices({}, devices, {2, 3}), std::vector{3});
  EXPECT_EQ(candidate_devices({}, {devices[0], devices[1], devices[4]}, {}), std::vector{1});
  EXPECT_EQ(candidate_devices(0, devices, {1, 2}), std::vector{0});
  EXPECT_THROW(candidate_devices(5, devices, {}), Error);
}

TEST(DeviceChoice, SharersAreCountedByTheDevicesAddress) {
  /// The second of two ranks, whose sums add what the first gave.
  struct Pair final : Communicator {
    int rank() const override { return own; }
    int size() const override { return 2; }
    void sum(std::span<double> values) override { own == 0 ? first = values[0] : values[0] = first; }
    int own = 0;
    double first = 0;
  };
  const DeviceInfo one{.name = "card", .address = "a"}, other{.name = "card", .address = "b"};
  for (const auto& [second, sharers] : {std::pair{&one, 2}, {&other, 1}}) {
    Pair job;
    count_sharers(&one, job);
    job.own = 1;
    EXPECT_EQ(count_sharers(second, job), sharers);
  }
}

TEST(DeviceChoice, ARunSavesNoMoreMemoryThanItMust) {
  const Planned planned("-shape prism 6 1 -grid 60 -m 1.31 0 -orient 10 50 20");
  const auto needs = [&](const DeviceSavings& savings) {
    return estimate_device_memory(planned.run.config(), planned.run.plan(), 1, savings).total();
  };
  const auto fit = [&](double bytes, int sharers = 1, double largest_buffer = gigabyte) {
    return fit_into({"card", true, true, bytes, largest_buffer}, sharers, planned.run.config(), planned.run.plan(), 1,
                    false);
  };
  EXPECT_FALSE(fit(1.1 * needs({})).rebuilds_tables);
  EXPECT_TRUE(fit(needs({})).rebuilds_tables);
  EXPECT_TRUE(fit(2 * needs({}), 2).rebuilds_tables);
  EXPECT_THROW(fit(needs({.rebuilds_tables = true})), OutOfMemory);
  EXPECT_THROW(fit(gigabyte, 1, megabyte), OutOfMemory);
}

TEST(Device, TakesTheMemoryThatWasEstimated) {
  const Hardware hardware = first_device();
  if (!hardware.accelerators) GTEST_SKIP() << "no OpenCL device";
  for (const char* options :
       {"-shape prism 6 1 -grid 20 -size 3 -m 1.3 0 -orient 10 50 20 -scheme accurate -eps 2",
        "-shape box -grid 20 -size 3 -m 1.3 0 -eps 2", "-shape box -grid 20 -size 3 -m 1.3 0 -eps 7",
        "-grid 20 -size 2 -m 1.2 0 -iter qmr -eps 2"}) {
    const Planned planned(options);
    for (DeviceSavings savings : {DeviceSavings{}, {.rebuilds_tables = true}}) {
      savings.checks_in_single = stays_in_single_precision(planned.run.config(), planned.run.plan());
      // Without room in the arena, recorded launches hold no arrays beyond their use: as in a large problem.
      hardware.accelerators->reserve(0, 1, 0);
      hardware.accelerators->take_peak_bytes(0);
      planned.solve(hardware, savings);
      const double estimate = estimate_device_memory(planned.run.config(), planned.run.plan(), 1, savings).total();
      EXPECT_NEAR(hardware.accelerators->take_peak_bytes(0) / estimate, 0.95, 0.08)
          << options << savings.rebuilds_tables;
    }
  }
}

TEST(Device, WithoutDoublePrecisionItIteratesAndTheHostChecks) {
  Hardware hardware = first_device();
  if (!hardware.accelerators) GTEST_SKIP() << "no OpenCL device";
  hardware.doubles_on_host = true;
  const Planned planned("-shape coated 0.5 -grid 10 -size 3 -m 1.5 0.1 1.8 0 -prop 1 2 3 -eps 9");
  EXPECT_LT(relative_error(planned.solve(hardware), planned.solve({})), 1e-8);
  EXPECT_GT(hardware.accelerators->take_peak_bytes(0), 0);
}

TEST(Device, ManyLargeCopiesArriveWhole) {
  Random random(2);
  const Scene scene({40, 40, 40}, 64'000, random);  // 3 MB in a vector, so later copies go through locked memory
  const auto backend = scene.device();
  if (!backend) GTEST_SKIP() << "no OpenCL device";
  Space& space = backend->space();
  std::vector<Complex> values = random.numbers(3 * scene.voxels.count);
  for (int round = 0; round < 20; ++round) {
    std::array<std::vector<Complex>, 2> written;
    Block x;
    for (std::vector<Complex>& copy : written) {
      values[round] *= 2;
      space.write(copy = values, x.emplace_back(space.make(Precision::fp64)));
    }
    for (std::size_t j = 0; j < x.size(); ++j) ASSERT_TRUE(space.read(x[j]) == written.at(j));
  }
}

TEST(Device, ThreadsAndColumnsThatShareLaunchesGetTheirOwnResults) {
  Random random(1);
  constexpr int lanes = 4, columns = 3;
  Scene scene({7, 6, 5}, 120, random, lanes);
  const auto device = scene.device(), host = scene.host();
  if (!device) GTEST_SKIP() << "no OpenCL device";
  const Lattice lattice{0.4};
  Tensor tensor(make_interaction({}, lattice), lattice);
  const std::vector<Complex> start = random.numbers(3 * scene.voxels.count);
  std::array<std::vector<Complex>, 2> norms;
  for (int i = 0; Backend* backend : {host.get(), device.get()}) {
    Space& space = backend->space();
    const auto convolution = backend->convolution({&tensor});
    std::vector<Complex>& own = norms.at(i++) = std::vector<Complex>(std::size_t{lanes} * columns);
    scene.threads.for_lanes(lanes, [&](int lane) {
      Block x;
      for (int j = 0; j < columns; ++j) x.push_back(vector_of(space, start));
      for (int step = 0; step < 5 + lane; ++step) {
        space.side_by_side(columns,
                           [&](Index j) { convolution->apply(x[j], x[j], {0.1 * lane, 0.1 * double(j)}, &x[j]); });
        own[lane * columns + step % columns] += space.norm2(x[step % columns]);
      }
    });
  }
  for (std::size_t i = 0; i < norms[0].size(); ++i) EXPECT_NEAR(std::abs(norms[1][i] / norms[0][i]), 1, 1e-12);
}

}  // namespace
}  // namespace aureole
