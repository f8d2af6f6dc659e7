#pragma once

#include "system/problem.hpp"

namespace aureole {

/// Another plan on the hardware of a problem, which must outlive it, as must the configuration.
struct DerivedProblem {
  /// It keeps the back end and the convolutions that suit it, if its voxels are the same.
  DerivedProblem(const Problem& base, const Config& config, Plan plan);

  const Plan plan;
  const std::unique_ptr<BackendCache> bench;
  Problem problem;
};

/// For products only.
Plan without_solver(Plan plan);

/// The voxels at which fields are wanted: the particle's own, and empty ones that a change may fill.
class Canvas {
 public:
  /// The added cells lie on this rank or any other, in a box about the same centre.
  struct Cells {
    Int3 box;
    std::span<const Run> runs;
  };
  Canvas(Problem& problem, std::span<const Cells> added);

  /// The problem with the transposed matrix, which has the Bloch vector reversed and the materials transposed: on the
  /// particle's voxels, and on all. Each may be the problem itself.
  Problem& transposed() const { return transposed_ ? transposed_->problem : problem_; }
  Problem& wide() const { return wide_ ? wide_->problem : transposed(); }
  const Voxels& voxels() const { return wide().particle.voxels; }

  /// From the particle's voxels to all, with zero in the others; and back.
  Vector widened(const Vector& x) const;
  Vector narrowed(const Vector& x) const;
  /// That of the problem itself, on all voxels.
  std::shared_ptr<Convolution> interaction() const;

 private:
  Problem& problem_;
  std::unique_ptr<DerivedProblem> transposed_, wide_;
  std::vector<Index> numbers_on_particle_, numbers_on_canvas_;
};

}  // namespace aureole
