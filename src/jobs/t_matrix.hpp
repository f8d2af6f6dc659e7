#pragma once

#include "jobs/reciprocal_waves.hpp"
#include "results/cross_sections.hpp"

namespace aureole {

/// What the solve for one spherical wave gives.
struct WaveAnswer {
  double absorption;
  std::span<const Complex> far_field;  ///< In harmonics.
  std::span<const Complex> losses;  ///< The dipoles times the root of their loss, if absorption is kept by direction.
  SolveReport solve;
};
Dataset to_dataset(const WaveAnswer& answer);

/// The answer to every plane wave at once, from one solve for each mode. Only ReciprocalWaves can follow a
/// polarizability that depends on the direction.
class TMatrix {
 public:
  /// Without `by_direction`, absorption is known only as the mean over all orientations.
  TMatrix(Problem& problem, const WaveBasis& modes, bool by_direction, Observer& observer,
          CheckpointStore& checkpoints);

  TMatrix(const Problem& problem, const WaveBasis& modes, ReciprocalWaves::Answer answer);

  static bool fits(const Problem& problem, const WaveBasis& modes);
  /// Whether absorption by direction is within reach of this problem.
  static bool can_absorb_by_direction(const Problem& problem, const WaveBasis& modes);

  /// Areas are in the user's units; far fields as in FarField.
  struct Scattered {
    CrossSections sections;
    std::vector<Complex> coefficients;
  };
  /// For the Y and X polarizations of each frame. Many frames share one pass over the matrix.
  std::vector<std::array<Scattered, 2>> scatter(std::span<const Frame> frames) const;
  std::array<std::vector<CVec3>, 2> far_fields(const std::array<Scattered, 2>& waves,
                                               std::span<const Vec3> directions) const;

  /// If not, scatter() gives every direction the mean absorption.
  bool absorbs_by_direction() const { return by_difference_ || absorption_.rows > 0 || mean_absorption_ == 0; }
  int degree() const { return waves_.degree(); }
  /// The array t_matrix, up to the degree that the configuration names.
  Dataset to_dataset() const;
  const SolveReport& solves() const { return solves_; }
  /// In random orientation, the observables that are sums over waves, with the endings _Y and _X.
  const Dataset& means() const { return means_; }

 private:
  const Problem& problem_;
  const SphericalWaves& waves_;
  bool by_difference_;
  WaveAnswers far_;
  Matrix absorption_;  // Hermitian; empty if only the mean is known
  double mean_absorption_ = 0;
  Dataset means_;
  SolveReport solves_;
};

/// Solves for the T-matrix of a job that has no other use for it, and adds it and its solves to the results.
void add_t_matrix(Problem& problem, Observer& observer, CheckpointStore& checkpoints, Dataset& results);

}  // namespace aureole
