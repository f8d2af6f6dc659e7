// aureole's library: the command line's options in, and its results out as numbers. See doc/library.md.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace aureole {

/// A particle given cell by cell. Its box is the whole array, whose centre is the origin.
struct VoxelArray {
  std::array<std::int64_t, 3> size;
  std::vector<std::int32_t> domains;               ///< From 1, or 0 for an empty cell. x is fastest, z slowest.
  std::vector<std::complex<double>> indices = {};  ///< For each domain, in place of the option m. Any number of them.
};

struct Request {
  /// Each is an option's name, without the dash, and its arguments: {{"grid", "32"}, {"m", "1.5", "0.01"}}.
  std::vector<std::vector<std::string>> options;
  std::optional<VoxelArray> voxels = {};  ///< In place of the option shape.
};

/// The columns of a result file, row by row.
struct NumberTable {
  std::vector<std::string> columns;
  std::vector<double> values;
};

struct Outcome {
  bool converged = false;
  std::vector<std::string> warnings;
  /// Cext and Cabs, under "Y", "X", "P" or "average". The record has all else that was asked for.
  struct Sections {
    double extinction, absorption;
  };
  std::map<std::string, Sections> cross_sections;
  std::string record;                                    ///< The text of results.json.
  std::map<std::string, NumberTable> tables;             ///< By the name of their file, less any extension.
  std::map<std::string, std::vector<double>> residuals;  ///< At each iteration, by polarization.
  std::vector<std::int32_t> voxels;                      ///< With save_geom: rows of ix, iy, iz and the domain.
  std::vector<std::complex<double>> t_matrix;            ///< With store_tmatrix: a square, row by row.
};

/// Runs requests one after another, and keeps the set-up that the next one may share. It prints nothing, and writes
/// files only for the options dir and those of checkpoints. Different solvers may run on different threads.
class Solver {
 public:
  Solver();
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// Throws std::runtime_error, with the message that the command would print.
  Outcome solve(const Request& request);

  /// These two may be called from any thread. While `cancelled` is true, solve() throws at its next iteration.
  double progress() const;
  void set_cancelled(bool cancelled);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string version();

}  // namespace aureole
