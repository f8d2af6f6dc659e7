#pragma once

#include "observables/far_field.hpp"
#include "physics/gauss_rule.hpp"
#include "physics/spherical_waves.hpp"

namespace aureole {

/// Expands far fields in harmonics, by a quadrature that is exact for them.
class HarmonicProjection {
 public:
  explicit HarmonicProjection(const SphericalWaves& waves)
      : sphere_(sphere_rule(2 * waves.degree() + 4)), weights_(2 * std::ssize(sphere_.directions), waves.count()) {
    SphericalWaves::Harmonics harmonics;
    for (Index i = 0; i < std::ssize(sphere_.directions); ++i) {
      waves.evaluate(sphere_.directions[i], harmonics);
      for (Index j = 0; j < waves.count(); ++j) {
        weights_(2 * i, j) = sphere_.weights[i] * harmonics.of_mode(j).real();
        weights_(2 * i + 1, j) = sphere_.weights[i] * harmonics.of_mode(j).imag();
      }
      bases_.push_back({harmonics.polar, harmonics.azimuthal});
    }
  }

  /// Appends the far field's components at the nodes.
  void sample(const FarField& far, const Vector& dipoles, std::vector<Complex>& samples) const {
    for (Index i = 0; const CVec3& f : far.amplitudes(dipoles, sphere_.directions)) {
      for (const Vec3& unit : bases_[i]) samples.push_back(dot(f, unit));
      ++i;
    }
  }

  /// A row of coefficients for each field that was sampled.
  Matrix expand(std::span<const Complex> samples, const HostKernels& kernels) const {
    Matrix result(std::ssize(samples) / weights_.rows, weights_.columns);
    kernels.matrix_product({result.rows, result.columns, weights_.rows, samples.data(), weights_.rows, 1,
                            weights_.values.data(), weights_.columns, result.values.data(), result.columns});
    return result;
  }

 private:
  SphereNodes sphere_;
  Matrix weights_;
  std::vector<std::array<Vec3, 2>> bases_;
};

}  // namespace aureole
