// Vector spherical harmonics and the waves made of them, in the conventions of treams and of the .tmat.h5 format.
#pragma once

#include <span>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// The magnetic harmonic is X = L Y_lm / sqrt(l (l + 1)), with Condon and Shortley's phase; the electric one is i n x
/// X.
struct Mode {
  int l, m;
  bool electric;
};

/// Modes in the order l from 1, m from -l to l, electric before magnetic.
class SphericalWaves {
 public:
  explicit SphericalWaves(int degree);

  int degree() const { return degree_; }
  Index count() const { return Index{2} * degree_ * (degree_ + 2); }
  static Mode mode(Index number);

  /// All harmonics in one direction, by their components along two unit vectors across it.
  struct Harmonics {
    Vec3 polar, azimuthal;
    std::vector<Complex> along_polar, along_azimuthal;
  };
  void evaluate(const Vec3& direction, Harmonics& harmonics) const;

  /// The integral of harmonic(n) exp(i n . r) over all directions n, which is 4 pi i^l times the regular wave.
  /// `bessel` holds j_0(|r|) to j_(degree + 1)(|r|).
  CVec3 standing_wave(const Mode& mode, const Vec3& r, std::span<const double> bessel) const;

 private:
  /// Calls visit(l, P, m P / sin, dP/dtheta) for l up to `last`, with P the normalised Legendre function of order m >=
  /// 0.
  void for_degrees(int m, int last, double cosine, double sine, auto visit) const;

  struct Recurrence {
    double rise, fall, slope;
  };
  int degree_;
  std::vector<Recurrence> recurrences_;   // by m, then l
  std::vector<double> sectoral_, roots_;  // P_mm / sin^m, and sqrt(l (l + 1))
};

/// j_0(x) to j_(size - 1)(x).
void spherical_bessel(double x, std::span<double> values);

}  // namespace aureole
