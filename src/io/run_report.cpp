#include "io/run_report.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "core/memory.hpp"
#include "core/module.hpp"
#include "io/instrument_files.hpp"
#include "io/log_text.hpp"
#include "io/spatial_files.hpp"
#include "io/version.hpp"
#include "model/gradient_request.hpp"
#include "results/combine.hpp"
#include "results/observable.hpp"

namespace aureole {
namespace {

std::string job_suffix() {
  for (const char* variable : {"PBS_JOBID", "JOB_ID", "SLURM_JOBID"}) {
    const char* value = std::getenv(variable);
    if (value != nullptr) return "_id" + std::string(value, std::strcspn(value, "./"));
  }
  return "";
}

/// The format of particle.tmat.h5 has an axis for the wavelength, and for nothing else.
bool fits_t_matrix_file(const SweepPoints* points) {
  if (points == nullptr) return true;
  const std::vector<SweepVariable>& variables = points->variables();
  return variables.size() == 1 && (variables.front().name == "wavelength" || variables.front().name == "lambda");
}

bool has_several_bodies(const SweepPoints& points) {
  const ParticleConfig first = points.at(0).particle;
  for (Index family = 1; family <= points.family_of(points.size() - 1); ++family) {
    const ParticleConfig other = points.at(points.most_demanding(family)).particle;
    if (other.shape.derivation != first.shape.derivation) return true;
    if (other.shape.arguments != first.shape.arguments || other.grid.cells != first.grid.cells) return true;
    if (first.granules && (other.granules->volume_fraction != first.granules->volume_fraction ||
                           other.granules->diameter != first.granules->diameter || other.seed != first.seed))
      return true;
  }
  return false;
}

/// Whether some results will have no other file than results.nc.
bool needs_netcdf(const Config& config, const SweepPoints* points) {
  if (wants_cell_gradient(config)) return true;
  if (points != nullptr)
    return config.wanted.stores_fields() || config.wanted.image.kind ||
           (config.wanted.t_matrix && !fits_t_matrix_file(points));
  return config.is_incoherent() && config.wanted.stores_fields();
}

/// Loading the library takes longer than a small solve, and a run's fields would only be written twice.
bool merits_netcdf(const Simulation& simulation, bool is_sweep) {
  constexpr Index many_voxels = 200'000;
  const Config& config = simulation.config();
  if (config.follows_adda) return false;
  const bool is_large = simulation.plan().particle.voxels.total > many_voxels && !config.wanted.stores_fields() &&
                        !config.wanted.image.kind;
  const bool has_map_errors = config.refinement && config.wanted.near_field.counts != Int3{};  // no other file does
  return is_sweep || config.ensemble.is_wanted() || config.light.average || !config.light.scan.points.empty() ||
         is_large || has_map_errors;
}

}  // namespace

std::string explain(const std::exception& error) {
  return std::string("ERROR: ") +
         (dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what());
}

RunReport::RunReport(const Job& job, ReportOptions options)
    : first_(job.first()),
      simulation_(first_),
      points_(job.points()),
      context_(first_->context()),
      options_(std::move(options)),
      folder_(context_),
      progress_(context_.job.is_root() && options_.verbosity >= Verbosity::summary) {
  const PhaseTimer::Scope scope(context_.timer, Phase::output);
  if (!context_.job.is_root()) options_.verbosity = Verbosity::nothing;
  record_.command = options_.command;
  if (!first_->config().prognosis) load_encoders();
  if (context_.job.is_root()) open_folder();
  // The warnings about a grid wait for the one that gives the results, and in a sweep each point has its own.
  const bool is_final = first_->config().prognosis || (job.points() == nullptr && !first_->config().refinement);
  for (const std::string& warning : is_final ? first_->plan().warnings : first_->job_warnings()) warn(warning);
  for (const std::string& warning : options_.warnings) warn(warning);
  if (points_ != nullptr && (options_.geometry_file || options_.store_granules) && has_several_bodies(*points_))
    warn("the sweep has several bodies, and -save_geom or -store_grans writes the one that the log describes");
  for (const std::string& notice : first_->hardware().notices) warn(notice);
  folder_.log(log_header(*first_));
  if (options_.verbosity == Verbosity::steps || first_->config().prognosis) print(console_header(*first_));
  save_particle();
  progress_.restart();
}

void RunReport::load_encoders() {
  const Config& config = first_->config();
  if (config.wanted.t_matrix && fits_t_matrix_file(points_))
    encode_t_matrix_ = reinterpret_cast<TMatrixEncoder (*)()>(module_entry("hdf5"))();
  const bool needed = needs_netcdf(config, points_);
  if (needed && options_.netcdf == false)
    throw Error("-netcdf no: only results.nc can hold the fields of a sweep or an average, or a sweep's T-matrices");
  writes_netcdf_ =
      options_.netcdf.value_or(needed || (merits_netcdf(*first_, points_ != nullptr) && has_module("netcdf")));
  if (!writes_netcdf_) return;
  if (!has_module("netcdf")) module_entry("netcdf");  // a build without the part says so now
  // Loading takes as long as a small job, which therefore has it done on the side. A job that may be short of memory or
  // of threads waits until the solver's are free.
  constexpr double small_job = 100 * megabyte, ample_memory = 2000 * megabyte;
  const bool on_the_side = context_.job.size() == 1 && config.hardware.threads != 1 &&
                           first_->memory().total() < small_job && memory_limit(1).bytes > ample_memory;
  encode_netcdf_ =
      std::async(on_the_side ? std::launch::async | std::launch::deferred : std::launch::deferred, netcdf_encoder);
}

void RunReport::open_folder() {
  const Config& config = first_->config();
  std::string warning;
  if (options_.folder) {
    folder_.lock(*options_.folder);
    // A prognosis has no results to put in the place of earlier ones.
    std::vector<std::string> replaceable = recorded_files(*options_.folder);
    const auto is_result = [](const std::string& name) {
      return name.starts_with("CrossSec") || name == "spectrum.csv";
    };
    if (config.prognosis && std::ranges::any_of(replaceable, is_result)) replaceable.clear();
    warning = folder_.open_named(*options_.folder, replaceable);
  } else {
    const bool parallel = context_.job.size() > 1 || options_.command.front().ends_with("adda_mpi");
    folder_.open_numbered(options_.test_folder || config.prognosis ? "test" : "run",
                          fmt::format("{}{}_g{}_m{:.4g}{}", config.particle.shape.name,
                                      config.particle.granules ? "_gran" : "", first_->plan().particle.grid.cells().x,
                                      config.particle.indices.front().real(), parallel ? job_suffix() : ""));
  }
  save_record(nullptr);
  folder_.on_new_file = [this] { save_record(nullptr); };
  print(fmt::format("all data is saved in '{}'\n", folder_.path().string()));
  folder_.log(fmt::format("Generated by {}\ncommand: '{} '\n", program_title(options_.as_adda),
                          fmt::join(options_.command, " ")));
  for (const auto& [option, reading] : options_.readings)
    folder_.log(fmt::format("Read {} for -{}: {}\n", reading.path, option, reading.summary));
  if (!folder_.first_failure().empty()) throw Error("{}", folder_.first_failure());  // better now than after the solve
  if (!warning.empty()) warn(warning);
}

void RunReport::save_particle() {
  const ParticleConfig& config = simulation_->config().particle;
  const Particle& particle = simulation_->plan().particle;
  const std::string title = program_title(options_.as_adda);
  if (const auto& name = options_.geometry_file) {
    constexpr std::array extensions{".geom", ".geom", ".dat", ".dat", ".vtk"};
    const std::string usual =
        config.shape.name + (config.granules ? "_gran" : "") + extensions.at(std::size_t(options_.geometry_format));
    folder_.save(name->empty() ? usual : *name, [&](const TextSink& sink) {
      write_geometry(options_.geometry_format, title, config, particle, simulation_->context(), sink);
    });
  }
  if (options_.store_granules && particle.granules)
    folder_.save("granules", [&](const TextSink& sink) { write_granules(title, *particle.granules, sink); });
}

void RunReport::save_record(const Dataset* results) {
  record_.files = folder_.files();
  folder_.save("results.json", [&] { return results_json(*simulation_, record_, results); });
}

void RunReport::print(std::string_view text) {
  progress_.hide();
  if (options_.verbosity >= Verbosity::summary)
    std::fwrite(text.data(), 1, text.size(), stdout);  // main checks the stream
}

void RunReport::narrate(std::string_view text) {
  if (options_.verbosity == Verbosity::steps) print(text);
  folder_.log(text);
}

void RunReport::warn(const std::string& warning) {
  if (std::ranges::count(record_.warnings, warning) > 0) return;
  record_.warnings.push_back(warning);
  progress_.hide();
  if (options_.verbosity != Verbosity::nothing) std::fputs(("WARNING: " + warning + "\n").c_str(), stderr);
  folder_.log("WARNING: " + warning + "\n");
}

void RunReport::tell_of(const Checkpoints& checkpoints) {
  if (record_.resumed_from != checkpoints.resumed_from()) {
    record_.resumed_from = checkpoints.resumed_from();
    const std::string line = fmt::format("INFO: resuming from the checkpoint {}\n", record_.resumed_from);
    print(line);
    folder_.log(line);
  }
  for (const std::string& warning : checkpoints.warnings()) warn(warning);
  if (!checkpoints.failure().empty()) folder_.note_failure(checkpoints.failure());
}

void RunReport::solving(Polarization polarization, std::span<const CVec3> polarizabilities) {
  polarization_ = polarization;
  const PolarizabilityModel& model = simulation_->plan().polarizability;
  const ParticleConfig& particle = simulation_->config().particle;
  narrate(fmt::format("\nhere we go, calc {}\n\n", ending_of(polarization).back()));
  if (polarization != Polarization::y && !model.depends_on_polarization()) return;
  narrate(polarizability_lines(polarizabilities, model.kind == PolarizabilityKind::cldr || particle.is_anisotropic() ||
                                                     particle.grid.voxel_ratios));
}

void RunReport::started(Guess chosen, double residual) {
  const SolverConfig& solver = simulation_->config().solver;
  std::string start = "an earlier solution";
  if (chosen == Guess::zero) start = "0";
  if (chosen == Guess::right_side) start = "E_inc";
  if (chosen == Guess::given && solver.initial_field == InitialField::wkb) start = "result of WKB";
  if (chosen == Guess::given && solver.initial_field == InitialField::read)
    start = "from file " + solver.initial_files.at(std::size_t(polarization_));
  narrate(fmt::format("x_0 = {}\nRE_000 = {:.10E}\n", start, residual));
  first_residual_ = last_residual_ = least_residual_ = residual;
  progress_.restart();
}

void RunReport::stepped(Index iteration, double residual, const std::function<Vector()>& /*solution*/) {
  const char* trend = residual <= last_residual_ ? "-+" : "- ";
  if (residual <= least_residual_) trend = "+ ";
  const std::string line = fmt::format("RE_{:03} = {:.10E}  {}", iteration, residual, trend);
  if (options_.verbosity == Verbosity::steps) print(line + "\n");
  folder_.log(fmt::format("{}  progress ={: .6f}\n", line, 1 - residual / last_residual_));
  last_residual_ = residual;
  least_residual_ = std::min(least_residual_, residual);
  progress_.show(simulation_->plan().solver.fraction_done(first_residual_, least_residual_));
}

void RunReport::changed_course(const std::string& reason) { narrate("INFO: " + reason + "\n"); }

void RunReport::solved(const SolveReport& report) {
  if (!options_.print_true_residual) return;
  const std::string line = fmt::format("Final (recalculated) residual norm: {:.10E}\n", report.residual);
  print(line);
  folder_.log(line);
}

void RunReport::orientation_done(const Orientation& orientation) {
  narrate(fmt::format("ORIENTATION STEP beta={:g} gamma={:g}\n", orientation.beta, orientation.gamma));
}

void RunReport::regridded(const std::shared_ptr<const Simulation>& simulation) {
  simulation_ = simulation;
  narrate(grid_line(*simulation_));
  progress_.restart();
}

void RunReport::save_section(const Dataset& results, const std::string& ending) {
  std::string text = cross_sections_text(Section(results, ending));
  const auto [saved, is_new] = sections_.try_emplace(ending);
  if (saved->second == text) return;
  saved->second = text;
  if (options_.verbosity == Verbosity::steps && is_new) print(text);
  const SolveReport solves = solves_of(results, results.contains("status" + ending) ? ending : "");
  if (!solves.converged) text += fmt::format("\nNOT CONVERGED: the residual is {:.3g}\n", solves.residual);
  folder_.save("CrossSec" + file_ending(ending), [&] { return text; });
}

void RunReport::save_fields(const Dataset& results, const std::string& ending) {
  Threads& threads = simulation_->context().threads;
  for (const Rows& rows : voxel_tables(results, ending))
    folder_.save(rows.name, [&](const TextSink& sink) { write_table(rows, threads, context_.ranks, sink); });
  const FieldPoints& where = first_->config().wanted.near_field;
  if (where.points.empty() || !context_.job.is_root()) return;
  const std::string name = "NearField" + file_ending(ending);
  if (where.counts == Int3{}) {
    for (const Rows& rows : near_field_tables(results, ending)) folder_.save(rows);
  } else {
    folder_.save(name + ".npy", [&](const TextSink& sink) { write_near_field_npy(where, results, ending, sink); });
  }
  folder_.save(name + ".vtk",
               [&](const TextSink& sink) { write_near_field_vtk(where, results, ending, threads, sink); });
}

void RunReport::measured(Polarization polarization, const Dataset& results) {
  const PhaseTimer::Scope scope(context_.timer, Phase::output);
  save_section(results, ending_of(polarization));
  save_fields(results, ending_of(polarization));
}

void RunReport::swept(const std::function<Dataset()>& so_far) {
  // The file is replaced whole, so a long list of quick points is saved only as often as keeps that cheap.
  constexpr double pause_in_savings = 50;
  const double now = context_.timer.elapsed();
  if (!context_.job.any(now >= next_spectrum_)) return;
  const PhaseTimer::Scope scope(context_.timer, Phase::output);
  folder_.save(spectrum_table(so_far()));
  next_spectrum_ = now + pause_in_savings * (context_.timer.elapsed() - now);
}

void RunReport::tabulated(const std::function<Dataset()>& table) {
  if (!writes_netcdf_) return;
  const PhaseTimer::Scope scope(context_.timer, Phase::output);
  folder_.save("sizes.nc", [&] { return netcdf_encoder()(table(), netcdf_attributes(record_)); });
}

void RunReport::print_summary(const Dataset& results) {
  if (options_.verbosity == Verbosity::steps) {
    Communicator alone;
    if (points_ != nullptr)
      write_table(spectrum_table(results), context_.threads, alone, [&](std::string_view text) { print(text); });
    return;
  }
  if (points_ != nullptr) {
    print(sweep_line(*simulation_, results) + "\n" + spectrum_summary(results));
    print(fmt::format("\nspectrum.csv has every row and column{}\n",
                      writes_netcdf_ ? ", and results.nc all results" : ""));
    if (simulation_->config().is_aligned()) print("These are for the first elevation; elevations.csv has all\n");
    return;
  }
  print(summary_line(*simulation_, results));
  for (const std::string& ending : section_endings(simulation_->config(), simulation_->plan()))
    print(section_title(*simulation_, ending) + sections_.at(ending));
  if (simulation_->config().is_aligned())
    print("\n" + elevation_summary(results) + "\nelevations.csv has every column\n");
  if (needs_netcdf(simulation_->config(), points_)) print("\nresults.nc has the arrays over the voxels or points\n");
}

void RunReport::save_results(Dataset& results) {
  const PhaseTimer::Scope scope(context_.timer, Phase::output);
  const Config& config = simulation_->config();
  if (simulation_ != first_) save_particle();
  if (results.swept_axes == 0 && !config.prognosis) {
    for (const std::string& ending : section_endings(config, simulation_->plan())) {
      if (!config.is_incoherent() && !sections_.contains(ending)) save_fields(results, ending);
      save_section(results, ending);
    }
    for (const Array& array : results.arrays) {
      if (!array.name.starts_with(quadrature_prefix)) continue;
      std::string name = "log_" + array.name.substr(quadrature_prefix.size());
      if (name[name.size() - 2] == '_') name[name.size() - 2] = '-';
      folder_.save(name, [&] { return quadrature_text(quadrature_of(array)); });
    }
    if (results.contains("average_error"))
      folder_.log(fmt::format("Relative error of the orientation average: {:.2g}\n", results.value("average_error")));
  }
  // These jobs have not told of each solve.
  if (!config.prognosis && (points_ != nullptr || config.is_incoherent() || simulation_ != first_))
    solved(solves_of(results));
  if (!config.prognosis) print_summary(results);
  for (const Rows& rows : tables_of(results)) folder_.save(rows);
  for (const NumpyFile& file : image_files(results))
    folder_.save(file.name, [&](const TextSink& sink) {
      if (context_.job.is_root()) file.write(sink);
    });
  if (encode_t_matrix_ != nullptr && results.contains("t_matrix")) {
    const std::string bytes = encode_t_matrix_(results, *simulation_, points_);
    folder_.save("particle.tmat.h5", [&](const TextSink& sink) { sink(bytes); });
  }
  for (const std::string& warning : results.warnings) warn(warning);
  if (writes_netcdf_) {
    gather_voxels(results, context_.ranks);
    folder_.save("results.nc", [&] { return encode_netcdf_.get()(results, netcdf_attributes(record_)); });
  }
  if (!config.prognosis) folder_.save(options_.exports, results);
}

void RunReport::finish(Dataset& results) {
  save_results(results);
  folder_.log(timing_text(first_->config().prognosis ? SolveReport{} : solves_of(results), context_.timer));
  folder_.close_log();
  record_.status = folder_.first_failure().empty() ? final_status(*simulation_, results) : "failed";
  save_record(&results);
  if (context_.job.any(!folder_.first_failure().empty())) throw Error("{}", folder_.first_failure());
}

void RunReport::abandon(const std::exception& cause) {
  if (record_.status != "running") return;
  progress_.hide();
  const bool stopped = dynamic_cast<const Stopped*>(&cause) != nullptr;
  const std::string reason = stopped ? cause.what() : explain(cause);
  folder_.log(reason + "\n");
  record_.status = stopped ? "stopped" : "failed";
  record_.warnings.push_back(reason);
  save_record(nullptr);
}

}  // namespace aureole
