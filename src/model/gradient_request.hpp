// Which derivatives a job is to give, and the jobs that differ from it by a little of one input.
#pragma once

#include <map>

#include "model/config.hpp"

namespace aureole {

/// A factor for each number of an array. A complex number counts as its two parts, which are then the last axis.
struct Weights {
  std::vector<Index> shape = {};  ///< Of one point's array, which may fill only a corner of it.
  std::vector<double> values{1};  ///< For all points of a sweep alike, or for one after another.
};

/// A weighted sum of results, by their names. Its derivatives are the arrays d<name>_d<parameter>.
struct Objective {
  std::string name;
  std::map<std::string, Weights> terms;

  static Objective of_scalar(const std::string& result) { return {result, {{result, {}}}}; }
};

/// A real input of a job.
struct Parameter {
  std::string name, units;
  double scale;  ///< Steps are small fractions of this.
  /// Adds so much to the input, in the whole job. It throws Error if the input may not go there.
  std::function<void(Config&, double)> shift;
  bool may_move_surface = true;
};

class VariedJobs;

struct GradientRequest {
  std::vector<Objective> objectives;
  /// Any of m, materials, size, eq_rad, wavelength, shape, and the variables of a sweep.
  std::vector<std::string> inputs;
  /// The caller's own, to which with_parameters adds those of the inputs but for m and materials.
  std::vector<Parameter> parameters = {};
  std::shared_ptr<VariedJobs> jobs = {};

  bool names(std::string_view input) const { return std::ranges::contains(inputs, input); }
};

/// Whether the index of each cell is among the inputs.
inline bool wants_cell_gradient(const Config& config) {
  return config.wanted.gradient && config.wanted.gradient->names("m");
}

/// Prepares a whole job, before its points are resolved.
Config with_parameters(Config job);

/// Refuses what has no gradient, at one point of a job.
void check_gradient(const Config& point);

/// This point of the job in which a parameter is shifted. Its dispersion is resolved, and its shape settled.
Config varied_point(const Config& point, std::size_t parameter, double shift);

}  // namespace aureole
