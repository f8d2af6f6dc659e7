#include "observables/romberg.hpp"

#include <algorithm>

namespace aureole {
namespace {

/// Adds a row to a Richardson tableau with factors 4, 16, ...; a periodic integrand needs none.
void extend(std::vector<Values>& row, Values first, bool periodic) {
  std::vector<Values> next{std::move(first)};
  for (std::size_t i = 0; i < row.size() && !periodic; ++i)
    next.emplace_back(next[i] + (next[i] - row[i]) / (std::pow(4, i + 1) - 1));
  row = std::move(next);
}

void accumulate(Values& sum, const Values& value) {
  if (sum.size() == 0) sum.resize(value.size());
  sum += value;
}

/// Advances the inner integrals at these outer nodes in step, so that each batch spans them all.
std::vector<Romberg> inner_means(std::span<const Index> outer_nodes, const AngleRule& rule,
                                 const BatchIntegrand& integrand, const std::function<bool(Index)>& is_degenerate,
                                 RombergReport& report) {
  constexpr std::size_t largest_batch = 1024;
  AngleRule point = rule;
  point.max = point.min;
  std::vector<Romberg> means;
  for (const Index node : outer_nodes) means.emplace_back(is_degenerate && is_degenerate(node) ? point : rule);
  for (;;) {
    std::vector<NodePair> nodes;
    std::vector<std::size_t> owners;
    for (std::size_t i = 0; i < means.size(); ++i) {
      for (const Index inner : means[i].wanted()) nodes.push_back({outer_nodes[i], inner});
      owners.resize(nodes.size(), i);
    }
    if (nodes.empty()) return means;
    report.evaluations += std::ssize(nodes);
    std::vector<Values> sums(means.size());
    for (std::size_t at = 0; at < nodes.size(); at += largest_batch) {
      const auto values = integrand(std::span(nodes).subspan(at, std::min(largest_batch, nodes.size() - at)));
      for (std::size_t i = 0; i < values.size(); ++i) accumulate(sums[owners[at + i]], values[i]);
    }
    for (std::size_t i = 0; i < means.size(); ++i) {
      if (sums[i].size() > 0) means[i].add(sums[i]);
    }
  }
}

}  // namespace

double AngleRule::angle(Index node) const {
  const double t = std::ldexp(double(node), -last_stage);
  if (is_point() || !uniform_in_cosine) return std::lerp(min, max, t);
  if (t == 0 || t == 1) return t == 0 ? max : min;
  return std::acos(std::lerp(std::cos(max * degree), std::cos(min * degree), t)) / degree;
}

std::vector<Index> AngleRule::certain_nodes() const {
  const Index step = tolerance > 0 ? Index{1} << std::max(0, last_stage - min_stage) : 1;
  std::vector<Index> certain;
  for (Index node = 0; node < nodes(); node += step) certain.push_back(node);
  return certain;
}

std::vector<Index> Romberg::wanted() const {
  const Index last = Index{1} << rule_.last_stage;
  if (stage_ < 0)
    return rule_.is_point() || rule_.ends_equivalent ? std::vector<Index>{0} : std::vector<Index>{0, last};
  if (rule_.is_point() || stage_ == rule_.last_stage || (stage_ >= rule_.min_stage && converged())) return {};
  std::vector<Index> nodes;
  for (Index step = last >> stage_, node = step / 2; node < last; node += step) nodes.push_back(node);
  return nodes;
}

void Romberg::add(const Values& sum, double error_sum) {
  const auto count = double(wanted().size());
  const Values latest = sum / count;
  if (++stage_ == 0) {
    mean_ = next_trapezoid_ = latest;
    error_.resize(latest.size());
    inherited_error_ = error_sum / count;
    return;
  }
  extend(trapezoid_, next_trapezoid_, rule_.periodic);
  extend(midpoint_, latest, rule_.periodic);
  next_trapezoid_ = (next_trapezoid_ + latest) / 2.0;
  inherited_error_ = (inherited_error_ + error_sum / count) / 2;
  mean_ = (trapezoid_.back() + midpoint_.back()) / 2.0;
  error_ = std::abs(trapezoid_.back() - midpoint_.back()) / 2.0;
}

Romberg complete_mean(AngleRule rule, const std::function<Values(Index)>& value) {
  rule.tolerance = 0;
  Romberg romberg(rule);
  for (auto nodes = romberg.wanted(); !nodes.empty(); nodes = romberg.wanted()) {
    Values sum;
    for (const Index node : nodes) accumulate(sum, value(node));
    romberg.add(sum);
  }
  return romberg;
}

Mean2d mean_over_two_angles(const AngleRule& outer, const AngleRule& inner, const BatchIntegrand& integrand,
                            const std::function<bool(Index)>& is_degenerate, const Forecast& forecast) {
  const auto announce = [&](std::span<const Index> outer_nodes) {
    if (!forecast) return;
    const std::vector<Index> certain = inner.certain_nodes(), first{0};
    std::vector<NodePair> nodes;
    for (const Index node : outer_nodes) {
      const bool degenerate = is_degenerate && is_degenerate(node);
      for (const Index other : degenerate ? first : certain) nodes.push_back({node, other});
    }
    forecast(nodes);
  };
  announce(outer.certain_nodes());
  Romberg romberg(outer);
  RombergReport report;
  for (auto nodes = romberg.wanted(); !nodes.empty(); nodes = romberg.wanted()) {
    announce(nodes);
    Values sum;
    double error_sum = 0;
    for (const Romberg& mean : inner_means(nodes, inner, integrand, is_degenerate, report)) {
      accumulate(sum, mean.mean());
      error_sum += mean.error()[0];
      report.unconverged_inner += mean.converged() ? 0 : 1;
    }
    romberg.add(sum, error_sum);
  }
  report.relative_error = romberg.relative_error();
  report.converged = romberg.converged();
  return {romberg.mean(), report};
}

}  // namespace aureole
