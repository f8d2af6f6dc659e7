#include "ddscat/directions.hpp"

#include "ddscat/axes.hpp"

namespace aureole::ddscat {
namespace {

constexpr Vec3 target_x = to_library(unturned[0]), target_y = to_library(unturned[1]),
               target_z = to_library(unturned[2]);

/// Beyond this cosine two directions span no plane, and a convention takes its place.
constexpr double collinear_cosine = 0.9999;
constexpr double direction_rounding = 1e-9;

bool are_collinear(const Vec3& a, const Vec3& b) { return std::abs(dot(a, b)) > collinear_cosine; }
Vec3 part_across(const Vec3& v, const Vec3& axis) { return v - dot(v, axis) * axis; }

/// The perpendicular is normal to the scattering plane, or else as near as can be to `conventional`.
Detector array_detector(const Vec3& direction, const Vec3& beam, const Vec3& conventional, Complex gain) {
  const Vec3 across = are_collinear(direction, beam) ? conventional : cross(direction, beam);
  return {direction, normalized(part_across(across, direction)), normalized(part_across(across, beam)), gain};
}

[[noreturn]] void refuse_closed_order(const DirectionRow& row, double sine) {
  throw Error("{}: this order of diffraction does not propagate, as the sine of its angle would be {:.4g}", row.place,
              sine);
}

/// In either frame the incident basis is that of the laboratory's plane at phi.
void add_plane(const DirectionRow& row, const Axes& axes, const Frame& view, std::vector<Direction>& directions) {
  const Complex phi = cis(row.phi * degree);
  const Vec3 outward = phi.real() * axes[1] + phi.imag() * axes[2];
  const Vec3 incident_across = phi.imag() * view.e_x - phi.real() * view.e_y;
  for (Index i = 0; i < row.angles.count; ++i) {
    const Complex theta = cis(row.angles.at(i) * degree);
    directions.push_back({{theta.real() * axes[0] + theta.imag() * outward, cross(outward, axes[0]), incident_across},
                          {row.angles.at(i), row.phi}});
  }
}

/// The gains of cones and orders are those of Draine & Flatau, J. Opt. Soc. Am. A 25, 2693 (2008).
void add_cone(const DirectionRow& row, const Vec3& axis, double k_period, const Vec3& beam,
              std::vector<Direction>& directions) {
  const double cosine = dot(beam, axis) + 2 * pi * double(row.orders[0]) / k_period;
  if (length(cross(beam, axis)) < direction_rounding)
    throw Error("{}: the light travels along the period, so no cone of directions is defined", row.place);
  if (std::abs(cosine) >= 1) refuse_closed_order(row, std::abs(cosine));
  const double sine = std::sqrt(1 - square(cosine));
  const Vec3 ahead = normalized(part_across(beam, axis));
  const Complex gain = std::sqrt(Complex{0, 2 * pi / sine}) / k_period;
  for (Index i = 0; i < row.angles.count; ++i) {
    const Complex zeta = cis(row.angles.at(i) * degree);
    const Vec3 direction = cosine * axis + sine * (zeta.real() * ahead + zeta.imag() * cross(axis, ahead));
    directions.push_back(
        {array_detector(direction, beam, -axis, gain), {std::acos(cosine) / degree, row.angles.at(i)}});
  }
}

/// `side` is 1 for the transmitted wave, and -1 for the reflected one.
Direction order_of(const DirectionRow& row, int side, const Vec3& k_periods, const Vec3& beam, const Vec3& polarized) {
  const auto lateral = [&](const Vec3& axis, Index order, double k_period) {
    const double component = dot(beam, axis) + 2 * pi * double(order) / k_period;
    return std::abs(component) < direction_rounding ? 0 : component;
  };
  const double y = lateral(target_y, row.orders[0], k_periods.y), z = lateral(target_z, row.orders[1], k_periods.z);
  if (std::hypot(y, z) >= 1 - direction_rounding) refuse_closed_order(row, std::hypot(y, z));
  const double cosine = std::sqrt(1 - y * y - z * z), x = side * std::copysign(cosine, dot(beam, target_x));
  const Vec3 direction = to_library(Vec3{x, y, z}), specular = beam - 2 * dot(beam, target_x) * target_x;
  const Vec3 conventional = are_collinear(specular, beam) ? cross(polarized, direction) : cross(specular, beam);
  Detector detector = array_detector(direction, beam, conventional, {0, 2 * pi / (k_periods.y * k_periods.z * cosine)});
  detector.is_in_beam = side > 0 && row.orders == std::array<Index, 2>{};
  return {detector, {std::acos(x) / degree, std::fmod(std::atan2(z, y) / degree + 360, 360)}};
}

}  // namespace

std::vector<Direction> Directions::in_view(const Frame& view, double k) const {
  std::vector<Direction> directions;
  if (periods.y > 0 && periods.z > 0) {
    const Vec3 polarized = real_polarization(polarization_states(jones, view).front());
    for (const int side : {1, -1}) {
      for (const DirectionRow& row : rows)
        directions.push_back(order_of(row, side, k * periods, view.direction, polarized));
    }
  } else if (periods != Vec3{}) {
    for (const DirectionRow& row : rows)
      add_cone(row, periods.y > 0 ? target_y : target_z, k * length(periods), view.direction, directions);
  } else {
    const Axes axes = in_target_frame ? Axes{target_x, target_y, target_z} : Axes{view.direction, view.e_x, view.e_y};
    for (const DirectionRow& row : rows) add_plane(row, axes, view, directions);
  }
  return directions;
}

double distance_to_opening(const Vec3& periods, const Frame& view, double k) {
  constexpr Index highest_order = 100;  // with so many, one is always near
  const Vec3 beam = from_library(view.direction);
  const auto orders = [&](int axis) { return std::min(Index(3 * k * periods[axis] / (2 * pi)), highest_order); };
  const auto lateral = [&](int axis, Index order) {
    return periods[axis] > 0 ? beam[axis] + 2 * pi * double(order) / (k * periods[axis]) : 0;
  };
  double least = 1;
  for (Index m = -orders(1); m <= orders(1); ++m) {
    for (Index n = -orders(2); n <= orders(2); ++n) {
      if (m != 0 || n != 0) least = std::min(least, std::abs(1 - std::hypot(lateral(1, m), lateral(2, n))));
    }
  }
  return least;
}

}  // namespace aureole::ddscat
