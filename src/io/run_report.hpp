#pragma once

#include <map>

#include "core/output_file.hpp"
#include "io/geometry_files.hpp"
#include "io/progress_bar.hpp"
#include "io/results_json.hpp"
#include "io/run_folder.hpp"
#include "io/t_matrix_file.hpp"

namespace aureole {

struct ReportOptions {
  std::vector<std::string> command;
  std::multimap<std::string, Reading> readings;  ///< Of the input files, by option.
  bool as_adda = false;
  bool quiet = false;  ///< Nothing goes to the standard streams.
  std::optional<std::string> folder;
  bool test_folder = false;
  std::optional<std::string> geometry_file;  ///< Empty for the default name.
  GeometryFormat geometry_format = GeometryFormat::text;
  bool store_granules = false;
  bool print_true_residual = false;
};

/// The line for an error.
std::string explain(const std::exception& error);

/// Tells of a run as ADDA does: on standard output, in the log and in the files of the run folder. Only the root
/// writes. A failed write does not stop the run, whose results are still printed; finish() then throws.
class RunReport final : public Observer {
 public:
  /// Makes the folder, and writes all that is known before solving.
  RunReport(const Simulation& simulation, ReportOptions options);

  void finish(const Result& result);
  /// Records why the run ended early.
  void abandon(const std::exception& cause);

  void solving(Polarization polarization, std::span<const CVec3> polarizabilities) override;
  void started(Guess chosen, double residual) override;
  void stepped(Index iteration, double residual, const std::function<Vector()>& solution) override;
  void changed_course(const std::string& reason) override;
  void solved(const SolveReport& report) override;
  void voxel_values(VoxelQuantity quantity, Polarization polarization, std::span<const double> values) override;
  void near_field(Polarization polarization, std::span<const NearField> fields) override;
  void cross_sections(const Named<CrossSections>& values) override;
  void orientation_done(const Orientation& orientation) override;
  void sweep_rows(const std::function<std::vector<SweepRow>()>& finished) override;
  void progressed(double fraction) override { progress_.show(fraction); }

 private:
  void open_folder();
  void print(std::string_view text);
  void log(std::string_view text);
  void say(std::string_view text);
  void warn(const std::string& warning);
  /// All ranks run `produce`; the root's sink goes to the file.
  void save(const std::string& name, const std::function<void(const TextSink&)>& produce);
  /// For a table of which the root has all rows.
  void save_whole(const Rows& rows);
  void save_record(const Result* result);
  void guarded(const std::function<void()>& write);

  const Simulation& simulation_;
  const Context& context_;
  ReportOptions options_;
  bool is_root_, speaks_;
  std::filesystem::path folder_;
  std::optional<FolderLock> lock_;
  std::optional<OutputFile> log_;
  RunRecord record_;
  std::string first_failure_;
  ProgressBar progress_;
  double next_spectrum_ = 0;
  TMatrixEncoder encode_t_matrix_ = nullptr;
  Polarization polarization_ = Polarization::y;
  double first_residual_ = 1, last_residual_ = 1, least_residual_ = 1;
};

}  // namespace aureole
