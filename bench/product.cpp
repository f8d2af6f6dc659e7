// Times warm products and QMR iterations, with no use of symmetry: bench_product GRID[,GRID...] [aureole options]
#include <sstream>
#include <utility>

#include "cli/option.hpp"
#include "parallel/launcher.hpp"
#include "system/solution.hpp"

namespace aureole {
namespace {

constexpr std::array timed_phases{Phase::product_forward, Phase::product_planes, Phase::product_backward,
                                  Phase::vectors, Phase::waiting};

void time_grid(std::vector<std::string> words, const std::string& grid, Session& session) {
  words.insert(words.end(), {"-grid", grid, "-iter", "qmr", "-m", "2", "0.001", "-sym", "no", "-scheme", "classic"});
  const PhaseTimer& timer = session.timer;
  const Simulation simulation(parse_command_line(words).config, session);
  const Plan& plan = simulation.plan();
  BackendCache backend(simulation.hardware(), simulation.config().hardware, simulation.context(), plan.particle.voxels,
                       {});
  Problem problem(simulation.config(), plan, simulation.context(), backend);
  Solution solution(problem, plan.frame, Polarization::y);
  LinearSystem& system = solution.system();
  const Precision precision = plan.solver.stages.front().precision;
  const auto matrix = system.matrix(precision);
  Vector r = problem.space.clone(system.right_side(), precision), x = problem.space.clone({}, precision);
  const auto method = method_named("qmr").make({problem.space, *matrix, nullptr, x, r, 0});

  constexpr int batches = 5;
  const int steps = std::clamp(int(2e6 / cell_count(plan.particle.grid.box)), 2, 20);
  double best = 1e300;
  std::array<double, timed_phases.size()> phases{}, best_phases{};
  for (int batch = 0; batch < batches; ++batch) {
    const double start = timer.elapsed();
    std::ranges::transform(timed_phases, phases.begin(), [&](Phase phase) { return timer.seconds(phase); });
    for (int step = 0; step < steps; ++step) method->step();
    for (std::size_t i = 0; i < phases.size(); ++i)
      phases.at(i) = 1e3 * (timer.seconds(timed_phases.at(i)) - phases.at(i)) / steps;
    const double each = 1e3 * (timer.elapsed() - start) / steps;
    if (each < best) std::tie(best, best_phases) = std::tie(each, phases);
  }
  const auto [forward, planes, backward, vectors, waiting] = best_phases;
  if (!session.ranks.is_root()) return;
  fmt::print("{:>4} {:9.3f} {:9.3f} {:9.3f} {:9.3f} {:9.3f} {:9.3f} {:9.3f} {:9.3f}\n", grid, forward, planes, backward,
             forward + planes + backward, vectors, waiting, best, 1e6 * best / cell_count(plan.particle.grid.box));
  std::fflush(stdout);
}

}  // namespace
}  // namespace aureole

int main(int argc, char** argv) try {
  if (argc < 2) throw aureole::Error("usage: bench_product GRID[,GRID...] [aureole options]");
  const auto ranks = aureole::join_job();
  aureole::PhaseTimer timer;
  aureole::Session session{*ranks, timer};
  std::vector<std::string> words(argv + 1, argv + argc);
  std::istringstream grids(std::exchange(words.front(), "aureole"));
  if (ranks->is_root())
    std::puts("grid   forward    planes  backward   product   vectors   waiting iteration   ns/cell");
  for (std::string grid; std::getline(grids, grid, ',');) aureole::time_grid(words, grid, session);
} catch (const std::exception& error) {
  std::fprintf(stderr, "ERROR: %s\n", error.what());
  return 1;
}
