#pragma once

#include <future>
#include <map>

#include "io/checkpoints.hpp"
#include "io/exports.hpp"
#include "io/geometry_files.hpp"
#include "io/netcdf_file.hpp"
#include "io/output_folder.hpp"
#include "io/progress_bar.hpp"
#include "io/results_json.hpp"
#include "io/t_matrix_file.hpp"

namespace aureole {

/// What goes to the standard streams.
enum class Verbosity { nothing, warnings, summary, steps };

struct ReportOptions {
  std::vector<std::string> command;
  std::multimap<std::string, Reading> readings;  ///< Of the input files, by option.
  std::vector<std::string> warnings;             ///< About the command line.
  bool as_adda = false;
  Verbosity verbosity = Verbosity::summary;
  std::optional<std::string> folder;
  bool test_folder = false;
  std::optional<std::string> geometry_file;  ///< Empty for the default name.
  GeometryFormat geometry_format = GeometryFormat::text;
  bool store_granules = false;
  std::optional<bool> netcdf;  ///< Whether to write results.nc. Otherwise the job's kind decides.
  bool print_true_residual = false;
  std::vector<Export> exports;
};

/// The line for an error.
std::string explain(const std::exception& error);

/// Tells of a run on the terminal, in the log and in the files of the run folder.
class RunReport final : public Observer {
 public:
  /// Makes the folder, and writes all that is known before solving.
  RunReport(const Job& job, ReportOptions options);

  /// Tells that the run resumes, and what has gone wrong with its checkpoints. Call it before the run and after.
  void tell_of(const Checkpoints& checkpoints);
  /// Throws, when all else is done, if a write has failed.
  void finish(Dataset& results);
  /// Records why the run ended early.
  void abandon(const std::exception& cause);

  void solving(Polarization polarization, std::span<const CVec3> polarizabilities) override;
  void started(Guess chosen, double residual) override;
  void stepped(Index iteration, double residual, const std::function<Vector()>& solution) override;
  void changed_course(const std::string& reason) override;
  void solved(const SolveReport& report) override;
  void measured(Polarization polarization, const Dataset& results) override;
  bool keeps_whole_dataset() const override { return writes_netcdf_; }
  void regridded(const std::shared_ptr<const Simulation>& simulation) override;
  void orientation_done(const Orientation& orientation) override;
  void swept(const std::function<Dataset()>& so_far) override;
  void tabulated(const std::function<Dataset()>& table) override;
  void progressed(double fraction) override { progress_.show(fraction); }

 private:
  void load_encoders();
  void open_folder();
  void save_particle();
  void save_section(const Dataset& results, const std::string& ending);
  void save_fields(const Dataset& results, const std::string& ending);
  void save_results(Dataset& results);
  void save_record(const Dataset* results);
  void print_summary(const Dataset& results);

  void print(std::string_view text);
  /// To the log, and to the terminal if that shows every step.
  void narrate(std::string_view text);
  void warn(const std::string& warning);

  std::shared_ptr<const Simulation> first_, simulation_;  // the second is on the latest grid
  const SweepPoints* points_;
  const Context& context_;
  ReportOptions options_;
  OutputFolder folder_;
  RunRecord record_;
  ProgressBar progress_;
  TMatrixEncoder encode_t_matrix_ = nullptr;
  bool writes_netcdf_ = false;
  std::future<NetcdfEncoder> encode_netcdf_;
  std::map<std::string, std::string> sections_;  // the texts that were saved, by their endings
  double next_spectrum_ = 0;
  Polarization polarization_ = Polarization::y;
  double first_residual_ = 1, last_residual_ = 1, least_residual_ = 1;
};

}  // namespace aureole
