#pragma once

#include "sim/illumination.hpp"
#include "sim/response.hpp"

namespace aureole {

/// One incident field on the particle: (I - S G S) x = S E_inc, where S is the square root of each voxel's
/// polarizability. The dipole moments are S x.
class Excitation final : public LinearSystem {
 public:
  Excitation(Problem& problem, const Frame& frame, Polarization polarization);

  /// Any field, solved for to its own tolerance.
  Excitation(Problem& problem, Vector incident, Parity parity, double tolerance);

  Space& space() override { return problem_.space; }
  Vector right_side() override;
  std::unique_ptr<Operator> matrix(Precision precision) override;
  std::unique_ptr<Operator> preconditioner(Preconditioner kind, Precision precision) override;

  /// Starts from `start` if that is given, and else as the configuration says. `keep` sees the final x.
  SolveReport solve(SolverMonitor& monitor, Vector start = {}, const std::function<void(const Vector&)>& keep = {});

  /// After solve().
  const Vector& dipoles() const { return dipoles_; }
  Vector internal_field();

  /// Multiplies each voxel's value by a function of its polarizability.
  Vector weighted(Vector x, const Response::Function& f) const;

  const Frame frame;
  const Polarization polarization;
  const Response response;
  const Illumination light;
  Parity parity;
  SolverPlan solver;

 private:
  Vector first_guess() const;
  const Blocks& roots(Precision precision);

  Problem& problem_;
  bool checks_shares_ = false;
  std::array<Blocks, 2> roots_;  // by precision
  Vector dipoles_;
};

}  // namespace aureole
