// A focused or Gaussian beam as a sum of plane waves, E(r) = Int A(n) exp(i k n . r) dOmega, in a uniform medium.
#pragma once

#include <limits>

#include "physics/beam.hpp"

namespace aureole {

/// In the beam's own frame, where it travels along z and its linear polarization is along x. Lengths are the user's.
class BeamSpectrum {
 public:
  /// The wavenumber and the refractive index are those of the medium through which the beam arrives.
  BeamSpectrum(const Beam& beam, double k, double index);

  /// A(n), for n within rim() of the axis.
  CVec3 at(const Vec3& n) const;
  double rim() const { return rim_; }
  /// How far from the centre lies the light that makes A vary.
  double reach() const { return reach_; }
  /// The beam's power over the intensity of a plane wave of unit amplitude: lambda^2 Int |A|^2 dOmega.
  double area() const;

 private:
  /// The coefficients of Laguerre-Gauss modes in a Gaussian beam's waist.
  static constexpr unsigned modes = 5;
  using Series = std::array<Complex, modes>;

  double apodization(double cosine) const;
  CVec3 of_focus(const Vec3& n) const;
  void expand_waist();
  CVec3 of_gaussian(const Vec3& n) const;

  const Beam& beam_;
  double k_, rim_, reach_ = 0, scale_ = 1;
  double sine_width_ = std::numeric_limits<double>::infinity();  // of the Gaussian in a pupil
  Series even_{}, x_skew_{}, y_skew_{};  // E_x = even + x_skew cos 2 phi, and E_y = y_skew sin 2 phi
};

/// An aplanatic lens turns the field e of its pupil onto the direction n, about the axis z x n, where n.z >= 0.
inline CVec3 turned_by_lens(const CVec3& e, const Vec3& n) {
  const Complex along = e.x * n.x + e.y * n.y;
  return {e.x - along * (n.x / (1 + n.z)), e.y - along * (n.y / (1 + n.z)), -along};
}

}  // namespace aureole
