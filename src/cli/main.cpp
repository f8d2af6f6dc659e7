#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "cli/combination.hpp"
#include "cli/ddscat_command.hpp"
#include "cli/exit_status.hpp"
#include "cli/option.hpp"
#include "cli/ranks.hpp"

namespace aureole {
namespace {

// A signal handler has no other way to speak.
volatile std::sig_atomic_t stop_signal = 0;

/// Asks for a checkpoint. A SIGTERM that comes seconds after another kills; Slurm sends two at once for one time limit.
void note_stop_signal(int signal) {
  constexpr std::time_t patience = 2;  // seconds
  static std::atomic<std::time_t> first_term = 0;
  stop_signal = signal;
  if (signal != SIGTERM) return;
  const std::time_t now = std::time(nullptr);
  if (first_term == 0) first_term = now;
  if (now - first_term <= patience) return;
  std::signal(SIGTERM, SIG_DFL);
  std::raise(SIGTERM);
}

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = note_stop_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

/// A closed standard stream's number would go to the next file opened, which would then receive the stream's text.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);  // takes the lowest free number
  }
}

int run_combination(const Invocation& invocation, PhaseTimer& timer) {
  CombinedTables combination = combine(invocation);
  const std::filesystem::path folder = save_combination(combination, invocation, timer);
  const auto& [results, record] = combination;
  for (const std::string& warning : record.warnings) fmt::print(stderr, "WARNING: {}\n", warning);
  if (invocation.report.verbosity >= Verbosity::summary) {
    fmt::print("all data is saved in '{}'\n\n{}", folder.string(),
               results.swept_axes > 0 ? spectrum_summary(results) : cross_sections_text(Section(results, "")));
  }
  return record.status == "done" ? exit_status::done : exit_status::unconverged;
}

int run(const std::vector<std::string>& words, Session& session) {
  Communicator& ranks = session.ranks;
  require_one_problem(words, ranks);
  const std::optional<DdscatCommand> ddscat = find_ddscat_command(words);
  Invocation invocation = parse_command_line(ddscat ? ddscat->words : words);
  if (invocation.answer) {
    if (ranks.is_root()) std::fputs(invocation.answer->c_str(), stdout);
    return exit_status::done;
  }
  if (invocation.stdout_buffering) std::setvbuf(stdout, nullptr, *invocation.stdout_buffering, BUFSIZ);
  if (invocation.tables) return ranks.is_root() ? run_combination(invocation, session.timer) : exit_status::done;
  if (ddscat) {
    catch_stop_signals();
    return run_ddscat(*ddscat, std::move(invocation), session, stop_signal);
  }
  Job job(std::move(invocation.config), session);
  Checkpoints checkpoints(job, std::move(invocation.checkpoints), stop_signal);
  catch_stop_signals();
  RunReport report(job, std::move(invocation.report));
  report.tell_of(checkpoints);
  try {
    Dataset results = job.run(report, checkpoints);
    session.grids.clear();  // writing may need their memory
    report.tell_of(checkpoints);
    report.finish(results);
    checkpoints.finish();
    return final_status(*job.first(), results) == "unconverged" ? exit_status::unconverged : exit_status::done;
  } catch (const Stopped& stop) {
    report.abandon(stop);
    if (ranks.is_root()) fmt::print("INFO: {}\n", stop.what());
    return exit_status::after_signal(stop.signal);
  } catch (const std::exception& error) {
    report.abandon(error);
    throw;
  }
}

}  // namespace
}  // namespace aureole

int main(int argc, char** argv) {
  using namespace aureole;
  fill_closed_streams();
  std::signal(SIGXFSZ, SIG_IGN);                  // a write past the size limit then fails like any other
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);  // NVIDIA's driver opens 8 by default, at 12 ms each
  PhaseTimer timer;
  auto ranks = std::make_unique<Communicator>();
  try {
    const std::vector<std::string> words(argv, argv + argc);
    ranks = ranks_for(words);
    Session session{*ranks, timer};
    const int status = run(words, session);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error("cannot write to standard output");
    if (session.accelerators) {  // all files are closed, and the system frees a device sooner than its driver does
      ranks.reset();
      std::_Exit(status);
    }
    return status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    ranks->fail([&] { std::fputs((explain(error) + "\n").c_str(), stderr); });
    return exit_status::failed;
  }
}
