// The quick way to average what the far field tells. One pair of solves, or a T-matrix, serves every turn about the
// beam, and a few directions serve every angle of the Mueller matrix.
#pragma once

#include "jobs/orientation_sampler.hpp"
#include "jobs/t_matrix.hpp"
#include "observables/beam_harmonics.hpp"
#include "observables/great_circles.hpp"
#include "results/derived_quantities.hpp"
#include "results/scattering_integrals.hpp"

namespace aureole {

/// What the far field of one orientation gives.
struct FarFieldSample {
  struct Polarized {
    CrossSections sections{};
    ScatteringIntegrals integrals;
    PolarizedScattering backward{};
  };
  std::array<Polarized, 2> by_polarization;  ///< Y, then X.
  std::vector<MuellerMatrix> mueller;
  SolveReport solves;
};

/// The arrays that the observables would give for it.
Dataset to_dataset(const FarFieldSample& sample, const Config& config, const Plan& plan);

/// Whether these angles turn the particle so that, in the mean, all linear polarizations are alike.
bool mixes_polarizations(const AngleRule& alpha);

class FarFieldSampler final : public OrientationSampler {
 public:
  /// Each orientation is solved for, unless `t_matrix` gives its answer.
  FarFieldSampler(Problem& problem, const AngleRule& alpha, const TMatrix* t_matrix);

  std::vector<Dataset> sample(std::span<const Orientation> orientations, Index width) const override;
  double sample_bytes() const override;
  Index width(Index orientations) const override;

 private:
  struct View;

  View view(const Orientation& solved_at, const AngleRule& turns) const;
  void solve(std::span<View> views, Index width) const;
  void add_integrals(View& view) const;
  void add_backscatter(View& view, bool mixed) const;
  void add_mueller(View& view) const;
  /// Does the work of add_integrals and add_mueller where the far fields are series.
  void add_means_of_series(View& view) const;
  void prepare_series();

  Problem& problem_;
  AngleRule alpha_;
  const TMatrix* t_matrix_;
  int degree_;  // of the far field
  /// A Mueller matrix has twice the amplitudes' degree. It is found at the first's samples, from the second's.
  GreatCircles mueller_circle_, circles_;
  std::vector<Complex> angles_;  // of the first's samples
  SphereNodes sphere_;
  // These are set if the turns about the beam are taken by Parseval's theorem.
  std::optional<BeamQuadrature> quadrature_;
  std::optional<PolarTable> polar_table_;
  std::vector<Index> polar_rows_;  // in the table, for each of angles_
};

}  // namespace aureole
