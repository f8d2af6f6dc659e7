// The T-matrix from half the digits. With x_j a rough solution for the wave b_j, and r_j its residual, symmetry gives
//
//   b_i^T A^-1 b_j = b_i^T x_j + x_i^T r_j + r_i^T A^-1 r_j,
//
// so the first two terms are right to the square of the residuals. A weak wave then needs no solve at all.
#pragma once

#include "jobs/observer.hpp"
#include "jobs/task_pool.hpp"
#include "jobs/wave_answers.hpp"
#include "jobs/wave_basis.hpp"

namespace aureole {

class ReciprocalWaves {
 public:
  /// None where the far field alone is not enough for the results, or the solutions do not fit in memory.
  /// `by_direction` asks for the absorption of each plane wave, and not only for its mean. Collective.
  static std::optional<ReciprocalWaves> if_possible(Problem& problem, const WaveBasis& modes, bool by_direction);
  /// The bytes that the solutions take, for about so many modes.
  static double stored_bytes(Problem& problem, double modes);

  /// The work, in solves of a plane wave to `-eps`.
  double cost() const;

  struct Answer {
    WaveAnswers far;
    /// False if the particle resonates so sharply that no polynomial follows a polarizability with the direction.
    bool holds = true;
    /// Over all orientations. None if absorption is to be taken as Cext - Csca.
    std::optional<double> mean_absorption;
    SolveReport solves;
  };
  Answer solve(Observer& observer, CheckpointStore& checkpoints) const;

 private:
  enum class Absorption { none, by_difference, by_dissipation };
  /// Where a solve begins: at zero, from a block with the rest of its bundle, or from its solution for another frame.
  enum class Start { zero, block, earlier };
  class Sector;
  class Solutions;
  /// Modes that couple, the strongest first. The first `solved` need a solve.
  struct Family {
    std::vector<Index> modes;
    Index solved = 0;
  };
  struct Tasks {
    std::vector<TaskPool::Bundle> to_solve, to_correct;
    Index solves = 0;
    Start start = Start::zero;
  };

  ReciprocalWaves(Problem& problem, const WaveBasis& modes, Absorption absorption);

  double tolerance(Index mode) const;
  const Family& family_of(Index mode) const;
  Tasks tasks() const;
  std::vector<Dataset> solve_roughly(const TaskPool::Bundle& bundle, const Frame& frame, Start start,
                                     Solutions& solutions) const;
  std::vector<Dataset> correct(const TaskPool::Bundle& bundle, const Frame& frame, const Solutions& solutions) const;
  void add_to(Answer& answer, const DatasetPack& corrections) const;

  Problem& problem_;
  const WaveBasis& modes_;
  Absorption absorption_;
  double residual_;      // of a plane wave
  Precision precision_;  // of the stored solutions and their residuals
  std::vector<Family> families_;
};

}  // namespace aureole
