#pragma once

#include "ddscat/log.hpp"
#include "ddscat/near_field_files.hpp"
#include "ddscat/result_text.hpp"
#include "io/progress_bar.hpp"
#include "jobs/job.hpp"

namespace aureole::ddscat {

/// By the numbers of the wavelength and the radius.
using PointKey = std::pair<Index, Index>;

/// Writes DDSCAT's files, each as soon as its results are known.
class Report final : public Observer {
 public:
  /// Writes what is known before solving.
  Report(const Schedule& schedule, const Job& job, Log& log);

  /// Runs the job. The tables then hold every point that was finished, also if it throws.
  void run(Job& job, CheckpointStore& checkpoints);

  /// Whether every solve converged. A point at which one did not has no files, and no rows.
  bool is_complete() const { return is_complete_; }
  const std::map<PointKey, Efficiencies>& efficiencies() const { return efficiencies_; }

  void point_done(Index point, const std::function<Dataset()>& results) override;
  void progressed(double fraction) override { progress_.show(fraction); }

 private:
  void refuse(const Point& point, const Dataset& results);
  void write_views(const Point& point, Range views, const Dataset& results);
  void add_to_mean(const Point& point, Range views, Dataset results);
  void write_tables();

  /// The weighted sum of a point's views so far.
  struct Mean {
    Dataset sum;
    Index views = 0;
  };

  const Schedule& schedule_;
  const Parameters& parameters_;
  const PhaseTimer& timer_;
  Log& log_;
  ProgressBar progress_;
  std::optional<NearFieldFiles> near_fields_;
  std::map<PointKey, Mean> means_;
  std::map<PointKey, TableTexts> rows_;
  std::map<PointKey, Efficiencies> efficiencies_;
  double next_tables_;  // the time before which they are not written again
  bool is_complete_ = true;
};

}  // namespace aureole::ddscat
