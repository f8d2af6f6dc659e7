#include "api/collector.hpp"
#include "cli/combination.hpp"
#include "core/output_file.hpp"

namespace aureole {
namespace {

Invocation invocation_of(Config config, std::vector<std::string> words) {
  words.insert(words.begin(), "aureole");
  return parse_command_line(words, std::move(config));
}

bool wants_checkpoints(const CheckpointOptions& options) { return options.seconds || options.type || options.load; }

void refuse_answer(const Invocation& invocation) {
  if (invocation.answer) throw Error("-h, -V, -gpu list and -gpu prepare are for the command line");
}

}  // namespace

Config parse_options(const std::vector<std::string>& words) {
  Invocation invocation = invocation_of({}, words);
  refuse_answer(invocation);
  const ReportOptions& report = invocation.report;
  if (invocation.tables || report.folder || report.geometry_file || report.store_granules || report.netcdf ||
      !report.exports.empty() || wants_checkpoints(invocation.checkpoints))
    throw Error("a Config does not say what to write: give the options of files and checkpoints to Solver::solve");
  return std::move(invocation.config);
}

struct Solver::State {
  Communicator alone;
  PhaseTimer timer;
  std::atomic<bool> cancelled = false;
  std::atomic<double> progress = 0;
  Session session{alone, timer, {}, &cancelled};
};

Solver::Solver() : state_(std::make_unique<State>()) {}
Solver::~Solver() = default;

double Solver::progress() const { return state_->progress; }
void Solver::set_cancelled(bool cancelled) { state_->cancelled = cancelled; }

Outcome Solver::solve(Config config, const std::vector<std::string>& options) {
  ParticleConfig& particle = config.particle;
  if (particle.indices.empty() && config.optics.materials.empty()) throw Error("-m: no refractive index is given");
  if (!particle.indices.empty() && particle.indices != ParticleConfig{}.indices) particle.indices_given = true;
  Invocation invocation = invocation_of(std::move(config), options);
  invocation.checkpoints.version1.reset();  // that format knew a problem by its options' text alone
  return run(std::move(invocation));
}

Outcome Solver::run(Invocation invocation) {
  refuse_answer(invocation);
  state_->timer = {};
  state_->progress = 0;
  ReportOptions& report = invocation.report;
  report.verbosity = Verbosity::nothing;
  if (!report.folder && (report.store_granules || report.netcdf.value_or(false)))
    report.warnings.emplace_back("-store_grans and -netcdf have no effect without -dir");
  if (!report.folder && !report.exports.empty()) throw Error("-export needs -dir, a folder for its files");
  if (invocation.tables) {
    CombinedTables combination = combine(invocation);
    if (report.folder) save_combination(combination, invocation, state_->timer);
    auto& [results, record] = combination;
    std::string text = results_json(record, results);
    return {std::move(results), record.status == "done", record.warnings, std::move(text), {}, {}};
  }
  const bool wants_voxels = report.geometry_file || !invocation.config.wanted.near_field.points.empty();
  Job job(std::move(invocation.config), state_->session);

  const volatile std::sig_atomic_t no_signal = 0;
  std::optional<Checkpoints> checkpoints;
  if (wants_checkpoints(invocation.checkpoints)) checkpoints.emplace(job, invocation.checkpoints, no_signal);
  std::optional<RunReport> files;
  if (report.folder) files.emplace(job, report);
  Observer silent;
  CheckpointStore none;
  Collector collector(job, files ? *files : silent, state_->progress);
  if (files && checkpoints) files->tell_of(*checkpoints);
  try {
    Dataset results = job.run(collector, checkpoints ? *checkpoints : none);
    const Simulation& simulation = collector.simulation();
    if (wants_voxels) collector.add_voxels();
    if (files && checkpoints) files->tell_of(*checkpoints);
    if (files) files->finish(results);
    if (checkpoints) checkpoints->finish();
    Outcome outcome = collector.finish(std::move(results));
    outcome.warnings.insert(outcome.warnings.begin(), report.warnings.begin(), report.warnings.end());
    RunRecord record{report.command, {}, outcome.warnings, final_status(simulation, outcome.results)};
    if (checkpoints) record.resumed_from = checkpoints->resumed_from();
    outcome.record = results_json(simulation, record, &outcome.results);
    return outcome;
  } catch (const std::exception& error) {
    state_->session.grids.clear();  // a table in them may be half filled
    if (files) files->abandon(error);
    throw;
  }
}

void save_netcdf(const Dataset& results, const std::filesystem::path& path,
                 const std::map<std::string, std::string>& attributes) {
  std::map<std::string, std::string> all = netcdf_attributes({{}, {}, results.warnings});
  for (const auto& [name, text] : attributes) all[name] = text;
  write_file(path, netcdf_encoder()(results, all));
}

}  // namespace aureole
