#include "matvec/line_plan.hpp"

#include <algorithm>
#include <limits>

namespace aureole {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();

/// Instructions per element in a butterfly, with fused multiply-adds.
constexpr std::array<double, 21> butterfly_cost{impossible, 0,    2,    4.7,        4,    7.2,        6.7,
                                                9.4,        7,    10.5, 9.2,        13.6, 8.7,        15.7,
                                                11.4,       11.9, 10,   impossible, 12.5, impossible, 11.2};

struct Factoring {
  double cost = impossible;
  std::vector<int> radices;
};

Factoring cheapest_factoring(Index length, int largest, const StageCosts& costs) {
  Factoring best;
  for (int radix = int(std::min<Index>(largest, length)); radix >= std::min<Index>(2, length); --radix) {
    if (length % radix != 0 || butterfly_cost.at(radix) == impossible) continue;
    if ((radix == 11 || radix == 13) && radix > costs.largest_prime) continue;
    Factoring rest = length == radix ? Factoring{0, {}} : cheapest_factoring(length / radix, radix, costs);
    rest.cost += costs.per_stage + butterfly_cost.at(radix) + 4.0 * (radix - 1) / radix +
                 0.5 * std::max(0, radix - costs.radix_in_registers);
    rest.radices.push_back(radix);
    if (rest.cost < best.cost) best = std::move(rest);
  }
  return best;
}

struct Candidate {
  Index length;
  double cost;  // per element, forward and back
};

std::vector<Candidate> candidates(Index least, const StageCosts& costs) {
  std::vector<Candidate> found;
  for (Index length = least; found.empty() || (length <= least + least / 4 && found.size() < 12); ++length) {
    const double cost = cheapest_factoring(length, costs.largest_radix, costs).cost;
    if (cost < impossible) found.push_back({length, 2 * cost + costs.per_element});
  }
  return found;
}

}  // namespace

std::vector<LineStage> line_stages(const std::vector<int>& radices, double first_twist) {
  Index length = 1;
  for (const int radix : radices) length *= radix;
  std::vector<LineStage> stages;
  std::vector<double> twists{first_twist};
  for (const int radix : radices) {
    LineStage stage{radix, std::ssize(twists), length / std::ssize(twists) / radix, {}};
    std::vector<double> next;
    for (const double twist : twists) {
      for (int part = 0; part < radix; ++part) {
        if (part > 0) stage.twiddles.push_back(cis(-2 * pi * twist * part / radix));
        next.push_back((part + twist) / radix);
      }
    }
    twists = std::move(next);
    stages.push_back(std::move(stage));
  }
  return stages;
}

std::vector<Index> frequency_order(const std::vector<LineStage>& stages) {
  std::vector<Index> numbers{0};
  for (const LineStage& stage : stages) {
    std::vector<Index> next;
    for (const Index number : numbers) {
      for (Index part = 0; part < stage.radix; ++part) next.push_back(number + part * stage.blocks);
    }
    numbers = std::move(next);
  }
  return numbers;
}

std::vector<LineStage> plan_line(Index length, const StageCosts& costs, double twist) {
  return line_stages(cheapest_factoring(length, costs.largest_radix, costs).radices, twist);
}

Int3 choose_lengths(const Int3& least, const StageCosts& costs, Index z_group) {
  constexpr double multiplication = 16;
  const auto along_x = candidates(least.x, costs), along_y = candidates(least.y, costs),
             along_z = candidates(least.z, costs);
  const auto x_cost = [](const Candidate& x) { return double(x.length) * (x.cost + multiplication); };
  const Candidate x = std::ranges::min(along_x, {}, x_cost);
  Int3 best;
  double best_cost = impossible;
  for (const Candidate& y : along_y) {
    for (const Candidate& z : along_z) {
      const double outer = double(least.x) * (double(least.z) * y.cost + 2 * double(z.length) * z.cost);
      const double cost = double(y.length) * (outer + 4 * double(round_up(z.length, z_group)) * x_cost(x));
      if (cost < best_cost) {
        best_cost = cost;
        best = {x.length, y.length, z.length};
      }
    }
  }
  return best;
}

Index planes_in_sheet(const Int3& least, const StageCosts& costs, Index z_group) {
  // Threads share out the sheets, so a small gain is taken only if it leaves many.
  constexpr double small_gain = 0.9, large_gain = 0.7;
  constexpr Index many_sheets = 24, few_sheets = 8, longest_sheet = 96;
  const auto padded = [&](Index planes) {
    return double(round_up(candidates(least.z, costs).front().length, z_group / planes));
  };
  Index best = 1;
  for (Index planes = 2; planes <= z_group && planes * least.z <= longest_sheet && least.y >= planes * few_sheets;
       planes *= 2) {
    if (padded(planes) <= (least.y >= planes * many_sheets ? small_gain : large_gain) * padded(best)) best = planes;
  }
  return best;
}

Index smooth_length(Index least) {
  for (Index length = least;; ++length) {
    Index rest = length;
    for (const Index prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return length;
  }
}

}  // namespace aureole
