#include "sim/orientation_average.hpp"

#include <map>

#include "sim/orientation_sampler.hpp"

namespace aureole {
namespace {

/// Deals orientations out to groups of ranks and to threads, and keeps what they find for checkpoints.
class Dispatcher {
 public:
  Dispatcher(Problem& problem, Observer& observer, Journal& journal)
      : sampler(problem), problem_(problem), context_(problem.context), observer_(observer), journal_(journal) {
    records_ = journal.recall(entry_name, {0, std::numeric_limits<Index>::max()});
    for (Index at = 0; at < std::ssize(records_); at += width()) known_[{records_[at], records_[at + 1]}] = at;
  }

  std::vector<Values> evaluate(std::span<const NodePair> nodes) {
    const OrientationRule& rule = problem_.config.light.average.value();
    std::vector<Angles> wanted, missing;
    for (const auto [outer, inner] : nodes) {
      if (!known_.contains(wanted.emplace_back(rule.beta.angle(outer), rule.gamma.angle(inner))))
        missing.push_back(wanted.back());
    }
    const std::size_t at_once = groups() * (by_threads() ? 8 * context_.threads.count() : 1);
    for (std::size_t at = 0; at < missing.size(); at += at_once) {
      compute(std::span(missing).subspan(at, std::min(at_once, missing.size() - at)));
      if (journal_.is_due()) save(false);
    }
    std::vector<Values> values;
    for (const Angles& angles : wanted) {
      const double* record = &records_[known_.at(angles)];
      solves.absorb({Index(record[2]), Index(record[3]), record[4], record[4] <= problem_.plan.solver.tolerance});
      values.emplace_back(record + head, sampler.size());
    }
    return values;
  }

  void save(bool last) {
    journal_.save(std::array{Journal::Entry{entry_name, context_.job.is_root() ? records_ : std::span<const double>{}}},
                  last);
  }

  const OrientationSampler sampler;
  SolveReport solves;

 private:
  using Angles = std::pair<double, double>;
  static constexpr const char* entry_name = "orientations";
  static constexpr Index head = 5;  // a record is beta, gamma, iterations, products, residual, and the sample

  Index width() const { return head + sampler.size(); }
  int groups() const { return context_.job.size() / context_.ranks.size(); }
  bool by_threads() const { return problem_.plan.concurrent_solves > 1 && problem_.backend.is_reentrant(); }

  void compute(std::span<const Angles> orientations) {
    const Index start = std::ssize(records_), group = context_.job.rank() / context_.ranks.size();
    records_.resize(start + std::ssize(orientations) * width());
    const auto compute_one = [&](Index i) {
      if (i % groups() != group) return;
      const auto [beta, gamma] = orientations[i];
      SolveReport report;
      const Values values = sampler.sample(beta, gamma, report);
      if (!context_.ranks.is_root()) return;
      const std::array<double, head> first{beta, gamma, double(report.iterations), double(report.products),
                                           report.residual};
      std::ranges::copy(values, std::ranges::copy(first, &records_[start + i * width()]).out);
    };
    if (by_threads()) context_.threads.for_each(std::ssize(orientations), compute_one);
    for (Index i = 0; i < std::ssize(orientations) && !by_threads(); ++i) compute_one(i);
    context_.job.sum(std::span(records_).subspan(start));
    const OrientationRule& rule = problem_.config.light.average.value();
    for (Index i = 0; i < std::ssize(orientations); ++i) {
      known_[orientations[i]] = start + i * width();
      observer_.orientation_done({0, orientations[i].first, orientations[i].second}, std::ssize(known_),
                                 rule.beta.nodes() * rule.gamma.nodes());
    }
  }

  Problem& problem_;
  const Context& context_;
  Observer& observer_;
  Journal& journal_;
  std::vector<double> records_;
  std::map<Angles, Index> known_;
};

}  // namespace

Result run_orientation_average(Problem& problem, Observer& observer, Journal& journal) {
  const OrientationRule& rule = problem.config.light.average.value();
  Dispatcher dispatcher(problem, observer, journal);
  // At the poles gamma turns the particle about the same axis as alpha.
  const auto at_pole = [&](Index node) {
    return !rule.beta.is_point() && rule.alpha.max - rule.alpha.min == 360 &&
           std::fmod(rule.beta.angle(node), 180) == 0;
  };
  const Mean2d average = mean_over_two_angles(
      rule.beta, rule.gamma, [&](auto nodes) { return dispatcher.evaluate(nodes); }, at_pole);
  if (journal.wants_last()) dispatcher.save(true);
  Result result;
  result.solves = dispatcher.solves;
  result.quadratures.push_back({"_orient_avg", {rule.beta, rule.gamma, average.report}});
  if (!average.report.converged && rule.beta.tolerance > 0) {
    result.warnings.push_back(
        fmt::format("the orientation average has a relative error of {:.2g}, above its tolerance of {:g}",
                    average.report.relative_error, rule.beta.tolerance));
  }
  dispatcher.sampler.report(average.mean, result);
  observer.cross_sections(result.cross_sections.back());
  return result;
}

}  // namespace aureole
