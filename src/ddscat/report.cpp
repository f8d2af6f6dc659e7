#include "ddscat/report.hpp"

#include <fmt/ranges.h>

#include "jobs/polarimetry.hpp"
#include "results/combine.hpp"
#include "results/convergence.hpp"

namespace aureole::ddscat {
namespace {

/// The tables are written anew at most once a second, and for a twentieth of the time.
constexpr double table_interval = 1, table_pause_in_writings = 20;

std::string stem_of(const Point& point) {
  return fmt::format("w{:03}r{:03}", point.wavelength_number, point.radius_number);
}

std::string describe(const Point& point) {
  return fmt::format("wavelength {:g}, aeff {:g}", point.wavelength, point.radius);
}

}  // namespace

Report::Report(const Schedule& schedule, const Job& job, Log& log)
    : schedule_(schedule),
      parameters_(schedule.parameters()),
      timer_(job.first()->context().timer),
      log_(log),
      progress_(log.is_talkative()),
      next_tables_(table_interval) {
  if (!log.is_root()) return;
  const Simulation& first = *job.first();
  const Target& target = parameters_.target;
  log.record(version_stamp());
  log.tell(fmt::format("{}: {}, {} dipoles", target.keyword, target.title, target.sites.size()));
  log.tell(fmt::format("Wavelengths: {}; radii: {}; orientations: {}; on {}; threads: {}; ranks: {}",
                       parameters_.wavelengths.size(), parameters_.radii.size(), parameters_.views(),
                       first.hardware().description, first.context().threads.count(), first.context().job.size()));
  for (const std::string& note : schedule.notes()) log.warn(note);
  for (const std::string& notice : first.hardware().notices) log.warn(notice);
  write_target(target, log.folder() / "target.out");
  if (parameters_.near_field != Parameters::NearField::none) near_fields_.emplace(schedule, first);
}

void Report::run(Job& job, CheckpointStore& checkpoints) {
  try {
    Dataset results = job.run(*this, checkpoints);
    if (job.points() == nullptr) point_done(0, [&] { return std::move(results); });
    is_complete_ = job.first()->context().job.all(is_complete_);
  } catch (const std::exception&) {
    progress_.hide();
    write_tables();
    throw;
  }
  progress_.hide();
  write_tables();
  if (rows_.size() == 1) {
    const auto [extinction, absorption, scattering] = efficiencies_.begin()->second;
    log_.tell(fmt::format("Qext {:.5g}, Qabs {:.5g}, Qsca {:.5g}", extinction, absorption, scattering));
  }
  log_.tell(fmt::format("Rows in qtable: {}, after {:.3g} s", rows_.size(), timer_.elapsed()));
}

void Report::point_done(Index job_point, const std::function<Dataset()>& get_results) {
  if (!log_.is_root()) return;
  const auto [points, views] = schedule_.share_of(job_point);
  Dataset results = get_results();
  if (!solves_of(results).converged) {
    for (const Point& point : points) refuse(point, results);
    return;
  }
  for (const Point& point : points) write_views(point, views, results);
  drop_kept_views(results);
  for (const Point& point : points) add_to_mean(point, views, results);
  if (const double started = timer_.elapsed(); started > next_tables_) {
    write_tables();
    next_tables_ = started + std::max(table_interval, table_pause_in_writings * (timer_.elapsed() - started));
  }
}

void Report::refuse(const Point& point, const Dataset& results) {
  is_complete_ = false;
  const SolveReport solves = solves_of(results);
  const std::string reason = results.value("status") == double(Status::failed)
                                 ? fmt::format("{}", fmt::join(results.warnings, "; "))
                                 : fmt::format("the residual is still {:.3g} after {} iterations; see TOL and MXITER",
                                               solves.residual, solves.iterations);
  progress_.hide();
  log_.warn(fmt::format("no results for {}: {}", describe(point), reason));
}

void Report::write_views(const Point& point, Range views, const Dataset& results) {
  if (!parameters_.writes_views && !near_fields_) return;
  const bool is_first =
      point.wavelength_number == parameters_.first_wavelength && point.radius_number == parameters_.first_radius;
  const auto digits = std::max<std::size_t>(3, fmt::formatted_size("{}", parameters_.views() - 1));
  for (Index number = std::max(views.begin, is_first ? parameters_.first_view : 0); number < views.end; ++number) {
    const Dataset own = kept_view(results, number - views.begin);
    const View& view = schedule_.views()[number];
    const std::string stem = log_.folder() / fmt::format("{}k{:0{}}", stem_of(point), number, digits);
    if (parameters_.writes_views) {
      const Measured measured{point, own, Index(results.value("directions"))};
      write_file(stem + ".sca", sca_text(parameters_, view, measured));
      write_file(stem + ".fml", fml_text(parameters_, view, measured));
    }
    if (near_fields_) near_fields_->write(stem, point, view, own);
  }
}

void Report::add_to_mean(const Point& point, Range views, Dataset results) {
  const PointKey key{point.wavelength_number, point.radius_number};
  Mean& mean = means_[key];
  add_weighted(mean.sum, 1, std::move(results));
  mean.views += views.size();
  if (mean.views < parameters_.views()) return;
  const Measured measured{point, mean.sum, Index(mean.sum.value("directions"))};
  write_file(log_.folder() / (stem_of(point) + ".avg"), avg_text(parameters_, schedule_.views().back(), measured));
  rows_[key] = table_rows(parameters_, measured);
  const auto [extinction, absorption, scattering] = efficiencies_[key] = efficiencies_of(point, mean.sum);
  const SolveReport solves = solves_of(mean.sum);
  log_.record(fmt::format("{}: {}: Q_ext {:.4E}, Q_abs {:.4E}; {} iterations, residual {:.2E}", stem_of(point),
                          describe(point), extinction, absorption, solves.iterations, solves.residual));
  means_.erase(key);
}

void Report::write_tables() {
  if (!log_.is_root()) return;
  TableTexts texts = table_headings(parameters_);
  for (std::size_t table = 0; table < texts.size(); ++table) {
    for (const auto& [key, rows] : rows_) texts.at(table) += rows.at(table);
    write_file(log_.folder() / table_names.at(table), texts.at(table));
  }
}

}  // namespace aureole::ddscat
