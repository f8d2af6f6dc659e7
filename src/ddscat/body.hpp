#pragma once

#include "ddscat/target.hpp"

namespace aureole::ddscat {

/// A target that has a formula.
struct Body {
  Vec3 low, high;                              ///< The corners of its bounding box.
  std::function<int(const Vec3&)> crystal_at;  ///< From 1, or `outside`.
};

/// The sites that lie in a body, on the lattice whose cell 0 0 0 is at `offset`. Crystal n is of material n.
Target sampled(const Body& body, const Vec3& offset, const FreeFormat& file);
/// The same, with the origin then moved to the sites' centroid.
Target sampled_about_centroid(const Body& body, const Vec3& offset, const FreeFormat& file);

/// Makes the body that Target::body gives.
std::function<Shape()> shape_maker(Body body, int crystals);

/// The offset that centres a whole number of cells: a half if the length rounds to an even number, else zero.
inline double centring(double length) { return nearest(length) % 2 == 0 ? 0.5 : 0; }
inline Vec3 centring(const Vec3& lengths) { return {centring(lengths.x), centring(lengths.y), centring(lengths.z)}; }

inline double rounded(double length) { return double(nearest(length)); }
inline Vec3 rounded(const Vec3& lengths) { return {rounded(lengths.x), rounded(lengths.y), rounded(lengths.z)}; }

/// A positive length, and one that may be zero.
double read_length(FreeFormat& file, std::string_view what);
double read_thickness(FreeFormat& file, std::string_view what);
/// Along x, y and z.
Vec3 read_lengths(FreeFormat& file, std::string_view of_what);

}  // namespace aureole::ddscat
