#include "shapes/interface.hpp"

#include <map>
#include <numeric>

namespace aureole {
namespace {

/// From 0 for a face along the grid to 1 for one clearly slanted against it.
double slant_of(const Facing& facing) { return std::min(30 * facing.tilt(), 1.0); }

double hump(double fraction) { return 4 * fraction * (1 - fraction); }

double weight(double fraction, const Facing& facing, double balance, double on_flats) {
  const double slant = balance > 0 ? slant_of(facing) : 0;
  return hump(fraction) * std::lerp(on_flats, 1 - balance * square(square(fraction)), slant);
}

/// Sums of the hump over the voxels where a domain has another beside it: plain, weighted by the slant, and by that
/// times the fourth power of the full and of the empty fraction. Few of all the pairs of domains meet.
using PairSums = std::map<std::pair<int, int>, std::array<double, 4>>;

PairSums sum_by_pair(std::span<const Run> runs, std::span<const CutVoxel> cuts, int domains) {
  PairSums sums;
  for (const Run& run : runs) {
    if (run.material < domains) continue;
    const CutVoxel& cut = cuts[run.material - domains];
    const double slant = slant_of(cut.facing);
    for (const auto& [domain, f] : cut.shares) {
      if (domain == outside) continue;
      double* sum = sums[{domain, cut.beside(domain)}].data();
      for (const double factor : {1.0, slant, slant * square(square(f)), slant * square(square(1 - f))})
        *sum++ += run.length * hump(f) * factor;
    }
  }
  return sums;
}

/// Each rank fills its own part of a list, in which the others have zeros.
PairSums sum_over_ranks(const PairSums& own, Communicator& ranks) {
  constexpr Index entry_size = 6;
  std::vector<double> counts(ranks.size());
  counts[ranks.rank()] = double(own.size());
  ranks.sum(counts);
  std::vector<double> list(entry_size * Index(std::accumulate(counts.begin(), counts.end(), 0.0)));
  auto next = list.begin() + entry_size * Index(std::accumulate(counts.begin(), counts.begin() + ranks.rank(), 0.0));
  for (const auto& [pair, sums] : own) {
    *next++ = pair.first;
    *next++ = pair.second;
    next = std::ranges::copy(sums, next).out;
  }
  ranks.sum(list);
  PairSums all;
  for (auto entry = list.begin(); entry != list.end(); entry += entry_size) {
    auto& sums = all[{int(entry[0]), int(entry[1])}];
    std::transform(sums.begin(), sums.end(), entry + 2, sums.begin(), std::plus());
  }
  return all;
}

}  // namespace

double Interface::profile(double fraction, const Facing& facing, double on_flats) const {
  return weight(fraction, facing, balance, on_flats);
}

double Interface::mirrored_profile(double fraction, const Facing& facing, double on_flats) const {
  return weight(1 - fraction, facing, mirrored_balance, on_flats);
}

std::vector<Interface> find_interfaces(std::span<const Run> runs, std::span<const CutVoxel> cuts, int domains,
                                       Communicator& ranks) {
  std::vector<Interface> interfaces;
  for (const auto& [pair, sums] : sum_over_ranks(sum_by_pair(runs, cuts, domains), ranks)) {
    const auto [all, slanted, full, empty] = sums;
    if (all == 0) continue;
    const bool balances = slanted > 1 && std::min(full, empty) > slanted / 50;
    interfaces.push_back({pair.first, pair.second, balances ? slanted / full : 0, balances ? slanted / empty : 0});
  }
  return interfaces;
}

}  // namespace aureole
