#pragma once

#include <deque>
#include <map>

#include "solvers/driver.hpp"

namespace aureole {

/// The solutions at the last points of a sweep, on one back end, and the next one as they foretell it.
class WarmStart {
 public:
  /// It holds up to `capacity` vectors for each named solve, and takes as many again while it guesses.
  explicit WarmStart(Index capacity) : capacity_(capacity) {}

  /// Solutions should be smooth in this number.
  void move_to(double position) { position_ = position; }

  /// No vector if there is nothing to go by. Its products are added to `report`.
  Vector guess(const std::string& solve, LinearSystem& system, SolveReport& report) const;
  void keep(const std::string& solve, Vector x, Index iterations);

 private:
  struct Point {
    double position;
    Vector x;
  };
  struct Track {
    std::deque<Point> points;  // the latest first
    Index iterations = 0;      // of the latest
  };

  Vector extrapolated(const std::deque<Point>& points, Space& space) const;
  static Vector of_least_residual(const std::deque<Point>& points, LinearSystem& system);

  Index capacity_;
  double position_ = 0;
  std::map<std::string, Track> tracks_;
};

}  // namespace aureole
