// Numeric inputs that a job runs through.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace aureole {

struct Config;

struct SweepVariable {
  std::string name, units;
  std::vector<double> values;
};

/// Every combination of its variables' values is a point. Sizes and wavelengths, which OpticsConfig lists, come after
/// them, and the last of all changes fastest.
struct Sweep {
  std::vector<SweepVariable> variables;
  /// Each is given a value for every variable, and puts them where they belong.
  std::vector<std::function<void(Config&, std::span<const double>)>> setters;

  /// One of several jobs that share the points. They count from 0.
  struct Part {
    int number, count;
  };
  std::optional<Part> part;

  /// One variable, with a setter of its own.
  void add(std::string name, std::vector<double> values, std::function<void(Config&, double)> set) {
    setters.emplace_back([set = std::move(set), i = variables.size()](Config& config, std::span<const double> point) {
      set(config, point[i]);
    });
    variables.push_back({std::move(name), "", std::move(values)});
  }
};

}  // namespace aureole
