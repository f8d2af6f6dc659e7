// What a voxel at a surface holds: shares of the domains, and the way that the surface faces.
#pragma once

#include "shapes/shape.hpp"

namespace aureole {

/// A weighted sum of n n^T over the normals n of a surface, in Sym3's order.
struct NormalSum : std::array<double, 6> {
  void add(const Vec3& normal, double weight);
};

/// The principal axes of the mean of n n^T. On a smooth surface there is one, the normal. At an edge there are two, and
/// around a corner or a body smaller than the voxel three. Unlike any one normal they keep the body's symmetry.
class Facing {
 public:
  Facing() = default;
  explicit Facing(const NormalSum& sum);

  /// Orthonormal, by descending weight. The weights add up to 1.
  std::array<Vec3, 3> axes() const;
  Vec3 weights() const { return {1.0 - second_weight_ - third_weight_, second_weight_, third_weight_}; }
  Vec3 normal() const;
  bool is_smooth() const { return second_weight_ == 0; }
  /// For a small angle between the surface and the grid's planes, its square.
  double tilt() const;

  void mirror(int axis);
  friend bool operator==(const Facing&, const Facing&) = default;

 private:
  Triple<float> first_{1, 0, 0}, second_{};
  float second_weight_ = 0, third_weight_ = 0;
};

struct CutVoxel {
  struct Share {
    std::int32_t domain = outside;
    float fraction = 0;  ///< A filtered one may be a little below 0 or above 1.
    friend bool operator==(const Share&, const Share&) = default;
  };
  /// The largest ones, by descending magnitude.
  struct Shares : std::array<Share, 4> {
    /// With no room left, the least material joins the nearest by number: in a graded body, the next layer.
    void insert(int domain, double fraction);
    /// Drops those below `negligible`, and lets the largest bring the sum to 1.
    void round(double negligible);
    bool is_whole() const { return (*this)[1].fraction == 0; }
  };
  /// A domain that lies between two surfaces in the voxel, as a thin shell or a narrow gap does.
  struct Sheet {
    std::int32_t domain = -1;
    float lesser_side = 0;  ///< If one domain lies on both its sides, the smaller of the two fractions.

    bool exists() const { return domain >= 0; }
    friend bool operator==(const Sheet&, const Sheet&) = default;
  };
  Shares shares{};
  Facing facing;
  Sheet sheet = {};  ///< Only the smooth boundary finds it.

  double filled() const;
  /// The domain that has most of it, from 1.
  int main_domain() const { return beside(outside); }
  /// The largest of the others.
  int beside(int domain) const { return shares[shares[0].domain == domain ? 1 : 0].domain; }

  friend bool operator==(const CutVoxel&, const CutVoxel&) = default;
};

}  // namespace aureole
