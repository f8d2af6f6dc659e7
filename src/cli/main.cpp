#include <csignal>
#include <cstdio>

#include "cli/option.hpp"

namespace aureole {
namespace {

constexpr int done = 0, failed = 1, unconverged = 3;

std::string explain(const std::exception& error) {
  return std::string("ERROR: ") +
         (dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what());
}

int run(const std::vector<std::string>& words, Communicator& ranks, PhaseTimer& timer) {
  Invocation invocation = parse_command_line(words);
  if (invocation.answer) {
    if (ranks.is_root()) std::fputs(invocation.answer->c_str(), stdout);
    return done;
  }
  if (invocation.stdout_buffering) std::setvbuf(stdout, nullptr, *invocation.stdout_buffering, BUFSIZ);
  Simulation simulation(std::move(invocation.config), ranks, timer);
  RunReport report(simulation, std::move(invocation.report));
  try {
    const Result result = simulation.config().prognosis ? Result{} : simulation.run(report);
    report.finish(result);
    return result.solves.converged ? done : unconverged;
  } catch (const std::exception& error) {
    report.abandon("failed", explain(error));
    throw;
  }
}

}  // namespace
}  // namespace aureole

int main(int argc, char** argv) {
  using namespace aureole;
  std::signal(SIGXFSZ, SIG_IGN);  // a write past the size limit then fails like any other
  PhaseTimer timer;
  auto ranks = std::make_unique<Communicator>();
  try {
    ranks = join_job();
    const int status = run({argv, argv + argc}, *ranks, timer);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    ranks->fail([&] { std::fputs((explain(error) + "\n").c_str(), stderr); });
    return failed;
  }
}
