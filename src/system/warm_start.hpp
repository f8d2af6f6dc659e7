#pragma once

#include <map>

#include "solvers/driver.hpp"

namespace aureole {

/// A reduced basis for a sweep, on one back end: the solutions at those points that needed iterations. From the nearest
/// of them it builds the solution at another point, often so well that the driver has only to check it.
class WarmStart {
 public:
  /// It holds up to `capacity` vectors for each named solve, and takes as many again while it guesses.
  explicit WarmStart(Index capacity) : capacity_(capacity) {}

  /// Solutions should be smooth in the position. An anchor is a point between which and its like others will come.
  void move_to(double position, bool is_anchor) {
    position_ = position;
    is_anchor_ = is_anchor;
  }
  /// For SolverPlan::overshoot at this point.
  double overshoot() const;

  /// No vector if there is nothing to go by. Its products are added to `report`.
  Vector guess(const std::string& solve, LinearSystem& system, const SolverPlan& solver, SolveReport& report);
  void keep(const std::string& solve, const Vector& x, LinearSystem& system, const SolverPlan& solver,
            const SolveReport& report);

 private:
  struct Snapshot {
    double position, residual;
    Vector x;
  };
  /// Of one class of a symmetric particle, which has only its own resonances; or of the whole field.
  struct Basis {
    std::vector<Snapshot> snapshots;                        // by position
    std::map<std::pair<double, double>, Complex> overlaps;  // x^H x, by the two positions
  };
  struct Track {
    std::vector<Int3> signs;  // of its classes
    std::vector<Basis> bases;
    Index most_iterations = 0;
  };
  using Nearest = std::span<const Snapshot>;

  Track& track_of(const std::string& solve, const Folding* classes);
  Nearest nearest(const Basis& basis, Index count) const;
  void add(Basis& basis, Snapshot snapshot) const;
  Vector by_rational_function(Basis& basis, Space& space) const;
  static Vector of_least_residual(Nearest snapshots, Space& space, Operator& matrix, Precision precision,
                                  const Vector& b);

  Index capacity_;
  double position_ = 0;
  bool is_anchor_ = false;
  std::map<std::string, Track> tracks_;
};

}  // namespace aureole
