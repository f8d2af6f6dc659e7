// Vector spherical harmonics and the waves made of them.
#pragma once

#include <span>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// The magnetic harmonic is X = r x grad Y / sqrt(l (l + 1)), and the electric one n x X. Y is real: it goes as
/// cos(m phi) for m >= 0 and as sin(|m| phi) for m < 0, with Condon and Shortley's phase.
struct Mode {
  int l, m;
  bool electric;

  /// The sign with which a mirror across each axis gives its field back.
  Int3 parities() const;
  /// Its standing wave is real but for this power of i.
  Complex phase() const;
  /// The factor of its standing wave that depends on the azimuth, from exp(i |m| phi).
  Complex turn(Complex to_order) const;
};

/// Modes in the order l from 1, m from -l to l, electric before magnetic.
class SphericalWaves {
 public:
  explicit SphericalWaves(int degree);

  int degree() const { return degree_; }
  Index count() const { return Index{2} * degree_ * (degree_ + 2); }
  static Mode mode(Index number);
  /// The complex harmonic of that number, as treams and the .tmat.h5 format define it, as a sum of two real ones.
  static std::array<std::pair<Index, Complex>, 2> in_real_modes(Index number);

  /// All harmonics in one direction, by their components along two unit vectors across it.
  struct Harmonics {
    Vec3 polar, azimuthal;
    /// For each l and m, the magnetic harmonic's polar part plus i times its azimuthal one.
    std::vector<Complex> pairs;

    /// The electric harmonic is the magnetic one turned by a right angle.
    Complex of_mode(Index number) const { return (number % 2 == 0 ? imaginary_unit : 1) * pairs[number / 2]; }
  };
  void evaluate(const Vec3& direction, Harmonics& harmonics) const;

  /// The standing wave is the integral of harmonic(n) exp(i n . r) over all directions n, which is a multiple of the
  /// regular wave. Without its phase, its components along rho, phi and z are these amplitudes times the real, the
  /// imaginary and the real part of Mode::turn. `polar` is exp(i theta), and `bessel` holds j_0(|r|) to j_(l + 1)(|r|).
  Vec3 standing_amplitudes(const Mode& mode, Complex polar, std::span<const double> bessel) const;

 private:
  /// Calls visit(l, P, m P / sin, dP/dtheta) for l up to `last`, with P the normalised Legendre function of order m >=
  /// 0. `power` is sin^(m - 1), and 1 for m = 0.
  void for_degrees(int m, int last, double cosine, double sine, double power, auto visit) const;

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
