#include "jobs/job.hpp"

#include "jobs/refinement.hpp"
#include "jobs/sweep.hpp"
#include "model/dispersion.hpp"
#include "model/final_shape.hpp"
#include "model/gradient_request.hpp"
#include "model/ladder.hpp"
#include "results/mie_reference.hpp"

namespace aureole {

Job::Job(Config config, Session& session) {
  if (config.sweep.part && !config.is_sweep()) throw Error("-part needs a sweep, whose points the parts share");
  config = with_parameters(std::move(config));
  if (config.ensemble.is_wanted()) {
    const EnsembleJob& ensemble = ensemble_.emplace(std::move(config));
    if (ensemble.points() != nullptr) points_.emplace(*ensemble.points());
    config = ensemble.most_demanding();
  } else if (config.is_sweep()) {
    const SweepPoints& points = points_.emplace(std::move(config));
    config = points.at(points.most_demanding());
    config.sweep_points = points.size();
  } else {
    ShapeMemo memo;
    config = settle_shape(resolve_dispersion(std::move(config)), memo);
  }
  first_ = std::make_shared<Simulation>(plan_ladder(std::move(config)), session);
}

Dataset Job::run(Observer& observer, CheckpointStore& checkpoints) {
  if (const Config& config = first_->config(); config.prognosis)
    return config.wanted.mie && !points_ ? mie_dataset(config, first_->plan().particle) : Dataset{};
  if (ensemble_) return ensemble_->run(*first_, observer, checkpoints);
  if (points_) return run_sweep(*points_, *first_, observer, checkpoints);
  return run_point(first_, observer, checkpoints);
}

Dataset run_point(const std::shared_ptr<Simulation>& simulation, Observer& observer, CheckpointStore& checkpoints) {
  if (simulation->config().refinement) return run_refinement(simulation, observer, checkpoints);
  return simulation->run(observer, checkpoints);
}

}  // namespace aureole
