#include "jobs/solution_sampler.hpp"

#include <map>

#include "results/combine.hpp"
#include "results/convergence.hpp"
#include "tuning/result_memory.hpp"

namespace aureole {
namespace {

/// A turn about the beam mixes the polarizations, so the first turn's solutions for Y and X give a start for all later
/// solves, which is mostly exact.
class MixtureStart final : public SolveHooks {
 public:
  MixtureStart(Problem& problem, const Frame& first) : problem_(problem), first_(first) {}

  SolveReport solve(Solution& solution) {
    solution_ = &solution;
    return solution.solve(*this);
  }

  Vector start(Damping damping, LinearSystem& /*system*/, SolveReport& /*spent*/) override {
    current_ = &kept_[damping];
    if (current_->size() < 2) return {};
    const CVec3 e = solution_->incident_direction();
    return problem_.space.clone(dot(e, first_.e_y) * current_->front() + dot(e, first_.e_x) * current_->back(),
                                Precision::fp64);
  }
  void finished(const Vector& x, LinearSystem& /*system*/, const SolveReport& /*report*/) override {
    if (current_->size() < 2) current_->push_back(problem_.space.clone(x));
  }

 private:
  Problem& problem_;
  Frame first_;
  const Solution* solution_ = nullptr;
  std::map<Damping, std::vector<Vector>> kept_;
  std::vector<Vector>* current_ = nullptr;
};

}  // namespace

SolutionSampler::SolutionSampler(Problem& problem, Observables observables, const AngleRule& alpha, Extra extra)
    : problem_(problem), observables_(std::move(observables)), alpha_(alpha), extra_(std::move(extra)) {
  // A power is of second order in the polarization, and a vector's components add one more: four turns are exact.
  if (alpha.max - alpha.min == 360 && light_is_on_axis(problem) && !observables_.resolve_azimuth())
    alpha_ = {.min = alpha.min, .max = alpha.max, .last_stage = 2};
}

double SolutionSampler::sample_bytes() const {
  const auto [far_field, rest] = result_bytes(problem_.config, problem_.plan);
  return far_field + rest;
}

Dataset SolutionSampler::mean_over_turns(const Orientation& orientation) const {
  const auto turned = [&](Index node) {
    return Orientation{orientation.alpha + alpha_.angle(node), orientation.beta, orientation.gamma};
  };
  const auto frame_at = [&](Index node) { return in_particle_frame(problem_.plan.laboratory, turned(node)); };
  MixtureStart start(problem_, frame_at(0));
  const Values weights = weights_of(alpha_);
  Dataset mean;
  for (Index node = 0; node < alpha_.nodes(); ++node) {
    const Frame frame = frame_at(node);
    Dataset results;
    results.set({"Cext", "um^2", "Extinction cross section"}, 0.0);  // it must come first
    SolveReport solves;
    std::deque<Solution> solutions;
    for (const Polarization polarization : problem_.plan.polarizations) {
      if (!extra_) solutions.clear();
      Solution& solution = solutions.emplace_back(problem_, frame, polarization);
      solves.absorb(start.solve(solution));
      results.merge(observables_.measure(solution));
    }
    observables_.join(problem_, frame, results);
    if (extra_) results.merge(extra_(solutions, results, turned(node)));
    results.arrays.front().values = {(results.value("Cext_Y") + results.value("Cext_X")) / 2};
    results.erase_if([](const Array& array) { return array.rule == Rule::amplitude; });
    results.merge(to_dataset(solves));
    add_weighted(mean, weights[node], std::move(results));
  }
  gather_voxels(mean, problem_.context.ranks);
  return mean;
}

std::vector<Dataset> SolutionSampler::sample(std::span<const Orientation> orientations, Index /*width*/) const {
  std::vector<Dataset> samples;
  samples.reserve(orientations.size());
  for (const Orientation& orientation : orientations) samples.push_back(mean_over_turns(orientation));
  return samples;
}

}  // namespace aureole
