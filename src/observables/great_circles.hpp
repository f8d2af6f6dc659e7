#pragma once

#include "observables/fourier_sums.hpp"

namespace aureole {

/// A far field at the same angles on many great circles. Along a circle it is a trigonometric polynomial of low degree,
/// so a few samples give it at any angle.
class GreatCircles {
 public:
  /// The directions start cos(angle) + turn sin(angle).
  struct Circle {
    Vec3 start, turn;
  };
  struct Samples {
    std::vector<Vec3> directions;
    std::vector<Index> sources;  ///< By sample, then circle: a place in `directions`.
  };

  /// The weights for interpolating take some time to find.
  enum class Use { sampling_only, interpolating };

  /// For a field up to this degree. Angles are in degrees.
  GreatCircles(int top, std::vector<double> angles, const HostKernels& kernels, Use use = Use::interpolating);

  const std::vector<double>& sampled_angles() const { return sampled_angles_; }
  Samples samples(std::span<const Circle> circles) const;
  /// By angle, then circle, from the field in the samples' directions.
  std::vector<CVec3> interpolate(const Samples& samples, std::span<const CVec3> field) const;
  /// Any values that go by sample to the same by angle.
  template <class T>
  std::vector<T> interpolate(std::vector<T> by_sample) const {
    static_assert(sizeof(T) % sizeof(Complex) == 0);
    if (interpolation_.rows == 0 || by_sample.empty()) return by_sample;
    const Index inner = interpolation_.columns, each = std::ssize(by_sample) / inner,
                width = each * sizeof(T) / sizeof(Complex);
    std::vector<T> by_angle(interpolation_.rows * each);
    kernels_.matrix_product({interpolation_.rows, width, inner, interpolation_.values.data(), inner, 1,
                             reinterpret_cast<const Complex*>(by_sample.data()), width,
                             reinterpret_cast<Complex*>(by_angle.data()), width});
    return by_angle;
  }

 private:
  const HostKernels& kernels_;
  std::vector<double> sampled_angles_;
  bool samples_are_angles_ = true;  // as they are if those are few
  Matrix interpolation_;
};

/// The largest distance of a voxel's centre from that of the box.
double circumradius(const Sampling& sampling);

/// The degree beyond which a wave's expansion over a sphere of this size parameter has lost so many decimal digits.
int band_limit(double size_parameter, double digits);

}  // namespace aureole
