#include "cli/ddscat_command.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/exit_status.hpp"
#include "ddscat/discretisation_error.hpp"
#include "ddscat/report.hpp"

namespace aureole {
namespace {

/// The parameter file states the problem, so options may only say how and where to solve it.
constexpr std::array<std::string_view, 18> options_beside_ddscat{
    "-refine",  "-dir",      "-quiet",   "-threads",  "-backend", "-gpu",       "-no_mpi",  "-exchange", "-isa",
    "-chpoint", "-chp_type", "-chp_dir", "-chp_load", "-iter",    "-precision", "-precond", "-opt",      "-fft"};

void require_options_beside_ddscat(const DdscatCommand& command) {
  for (const std::string& word : command.words) {
    if (word.starts_with('-') && find_option(word.substr(1)) != nullptr &&
        !std::ranges::contains(options_beside_ddscat, word)) {
      throw Error("{} cannot be used with {}, which states the problem. These can: {}", word, command.file,
                  fmt::join(options_beside_ddscat, " "));
    }
  }
}

}  // namespace

std::optional<DdscatCommand> find_ddscat_command(std::vector<std::string> words) {
  const auto is_file = [&](auto word) { return word != words.end() && !word->starts_with('-'); };
  std::string file = "ddscat.par";
  if (const auto option = std::ranges::find(words, "-ddscat"); option != words.end()) {
    if (!is_file(option + 1)) throw Error("-ddscat: give the name of the parameter file, such as ddscat.par");
    file = option[1];
    words.erase(option, option + 2);
  } else if (!std::filesystem::path(words.front()).filename().string().starts_with("ddscat")) {
    return std::nullopt;
  } else if (is_file(words.begin() + 1)) {
    file = words[1];
    words.erase(words.begin() + 1);
  }
  return DdscatCommand{file, std::move(words)};
}

int run_ddscat(const DdscatCommand& command, Invocation invocation, Session& session,
               const volatile std::sig_atomic_t& stop_signal) {
  require_options_beside_ddscat(command);
  const Config& options = invocation.config;
  ddscat::Log log(invocation.report.folder.value_or("."), session.ranks.is_root(),
                  invocation.report.verbosity >= Verbosity::summary);
  try {
    const ddscat::Parameters parameters = ddscat::read_parameters(command.file);
    const ddscat::Schedule schedule(parameters);
    Job job(schedule.config(options), session);
    Checkpoints checkpoints(job, std::move(invocation.checkpoints), stop_signal);
    ddscat::Report report(schedule, job, log);
    if (!checkpoints.resumed_from().empty()) log.tell("going on from the checkpoint " + checkpoints.resumed_from());
    report.run(job, checkpoints);
    for (const std::string& warning : checkpoints.warnings()) log.warn(warning);
    if (!checkpoints.failure().empty()) throw Error("{}", checkpoints.failure());
    checkpoints.finish();
    if (!report.is_complete()) return exit_status::unconverged;
    if (options.refinement) ddscat::report_discretisation_error(schedule, report.efficiencies(), options, session, log);
    log.finish();
    return exit_status::done;
  } catch (const Stopped& stop) {
    log.tell(stop.what());
    return exit_status::after_signal(stop.signal);
  } catch (const std::exception& error) {
    log.record(explain(error));
    throw;
  }
}

}  // namespace aureole
