#include <ranges>

#include "cli/option.hpp"
#include "fixture.hpp"
#include "jobs/simulation.hpp"
#include "system/solution.hpp"

namespace aureole {
namespace {

/// The default solver's verdict, against b - A x in double precision.
void expect_true_residual_within_tolerance(const std::string& options) {
  const std::string command = "aureole -backend cpu -threads 1 " + options;
  Communicator alone;
  PhaseTimer timer;
  Session session{alone, timer};
  const auto words = command | std::views::split(' ') | std::ranges::to<std::vector<std::string>>();
  const Simulation simulation(parse_command_line(words).config, session);
  const Plan& plan = simulation.plan();
  BackendCache backend(simulation.hardware(), simulation.config().hardware, simulation.context(), plan.particle.voxels,
                       {});
  Problem problem(simulation.config(), plan, simulation.context(), backend);
  Solution solution(problem, plan.frame, Polarization::x);
  LinearSystem& system = solution.system();
  Space& space = problem.space;
  Vector x = space.make(Precision::fp64), r = space.make(Precision::fp64);
  SolverMonitor silent;
  const SolveReport report = solve(system, plan.solver, Guess::zero, x, silent);
  system.matrix(Precision::fp64)->apply(x, r);
  const Vector b = system.right_side();
  const double residual = std::sqrt(space.run(Pass().set(r, b - r).dotc(r, r))[0].real() / space.norm2(b));
  EXPECT_TRUE(report.converged) << options;
  EXPECT_LE(residual, plan.solver.tolerance) << options;
  EXPECT_LE(residual, 1.05 * report.residual) << options;
}

TEST(TrueResidual, IsWithinTheToleranceInWhicheverPrecisionItWasChecked) {
  Random random(1);
  for (int trial = 0; trial < 24; ++trial) {
    const bool is_metal = trial % 3 == 0;
    const double real = is_metal ? random.real(0.05, 0.4) : random.real(1.1, 4.5);
    const double imaginary = is_metal ? random.real(1.3, 3.5) : random.real(0, 0.03);
    expect_true_residual_within_tolerance(
        fmt::format("-shape ellipsoid 0.8 {} -grid 7 -m {} {} -size {} -prop 1 2 3 -scheme {} -eps {}",
                    random.real(0.6, 2), real, imaginary, random.real(2, 7) / std::hypot(real, imaginary),
                    trial % 2 == 0 ? "classic" : "accurate", random.real(4.3, 5.8)));
  }
}

}  // namespace
}  // namespace aureole
