// aureole's library: a Config in, and a Dataset out. See doc/library.md.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "api/inputs.hpp"
#include "model/config.hpp"
#include "results/dataset.hpp"

namespace aureole {

struct Invocation;

struct Outcome {
  Dataset results;  ///< Empty for a prognosis.
  bool converged = false;
  std::vector<std::string> warnings;
  std::string record;                                    ///< The text of results.json.
  std::map<std::string, std::vector<double>> residuals;  ///< At each iteration, by polarization.
  /// With -save_geom or a near field: rows of ix, iy, iz and the domain, which counts from 1.
  std::vector<std::int32_t> voxels;
};

/// The problem that these words of a command line describe, such as {"-grid", "32", "-m", "1.5", "0.01"}.
Config parse_options(const std::vector<std::string>& words);

/// Solves problems one after another, and keeps the set-up that the next one may share. It prints nothing. Different
/// solvers may run on different threads.
class Solver {
 public:
  Solver();
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// `options` are words of a command line, which are applied after the Config. They alone ask for a run folder or
  /// for checkpoints, as in {"-dir", "bead"}. Throws Error, with the message that the command would print.
  Outcome solve(Config config, const std::vector<std::string>& options = {});
  /// For front ends that are built with the library; see cli/option.hpp.
  Outcome run(Invocation invocation);

  /// These two may be called from any thread. While `cancelled` is true, solve() throws at its next iteration.
  double progress() const;
  void set_cancelled(bool cancelled);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes a file with the layout of results.nc, and these global attributes.
void save_netcdf(const Dataset& results, const std::filesystem::path& path,
                 const std::map<std::string, std::string>& attributes = {});

std::string version();

}  // namespace aureole
