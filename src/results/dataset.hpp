// The one form of every result: named arrays with axes, units and a rule for combining them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.hpp"

namespace aureole {

/// What becomes of an array when the results of several orientations, polarizations or grids are combined.
enum class Rule {
  additive,   ///< A power. It is averaged, and extrapolated to a fine grid.
  amplitude,  ///< It is extrapolated, but has a phase and so no mean over orientations.
  ratio,      ///< It is computed anew from the additive arrays after they are combined.
  per_grid,   ///< It is the same for all orientations, and the finest grid's value stands.
  count,      ///< It is summed.
  worst,      ///< The largest value stands.
};

/// The tolerance that refinement holds an array to; see results/error_budget.hpp.
enum class Goal {
  none,
  cross_section,  ///< Each number, relative to itself.
  fraction,       ///< Each number, relative to 1.
  local,          ///< Each number relative to itself, but three times as loosely: backscatter, rates and forces.
  pattern,        ///< The mean relative error of S11 over the directions, three times as loosely.
  field,          ///< The relative error at the points that lie clear of the surface, three times as loosely.
  contrast,       ///< The largest error in an image over the range of its values, three times as loosely.
  map,            ///< The median relative error over places or elevations, three times as loosely.
  difference,     ///< Of two cross sections: relative to itself, or to a twentieth of Cext if it is less.
};

/// What an array holds.
struct Quantity {
  std::string name, units, meaning;
  Rule rule = Rule::additive;
  Goal goal = Goal::none;
  bool is_listed = true;  ///< Whether text files show it. Others are by-products, which only the Dataset has.
  bool is_complex = false;
  bool is_phase = false;  ///< Whether its numbers are degrees, of which only the remainder after whole turns counts.
  friend bool operator==(const Quantity&, const Quantity&) = default;
};

inline Quantity phase_quantity(std::string name, std::string meaning) {
  return {
      .name = std::move(name), .units = "degree", .meaning = std::move(meaning), .rule = Rule::ratio, .is_phase = true};
}

inline constexpr std::string_view voxel_axis = "voxel", component_axis = "component";

struct Axis {
  std::string name, units;
  Index size = 0;
  std::vector<double> values = {};  ///< The coordinates, if the axis has any.
  bool is_split = false;            ///< Whether ranks that share a particle each hold their own part of it.
  friend bool operator==(const Axis&, const Axis&) = default;

  static Axis of(std::string name, std::string units, std::vector<double> values);
  static Axis counting(std::string name, Index size) { return {std::move(name), "", size}; }
  /// The three components of a vector.
  static Axis components() { return counting(std::string(component_axis), 3); }
  /// The rows or the columns of a Mueller matrix.
  static Axis stokes(std::string name) { return of(std::move(name), "", {1, 2, 3, 4}); }
  /// This rank's voxels.
  static Axis voxels(Index count) { return {std::string(voxel_axis), "", count, {}, true}; }
};

struct Array : Quantity {
  std::vector<std::string> axes = {};
  std::vector<double> values = {};  ///< The last axis changes fastest. A complex number is its real and imaginary part.
  std::vector<double> errors = {};  ///< An estimate for each of the values, if the grid was refined.

  bool has_axis(std::string_view axis) const;
  std::span<const Complex> complex_values() const {
    return {reinterpret_cast<const Complex*>(values.data()), values.size() / 2};
  }
};

/// A name ends in _Y, _X or _P for one polarization. Without such an ending it is for unpolarized light.
class Dataset {
 public:
  /// These replace an array of the same name. An axis must equal any other of its name.
  Array& set(Quantity quantity, const std::vector<Axis>& axes, std::vector<double> values);
  Array& set(Quantity quantity, const std::vector<Axis>& axes, std::span<const Complex> values);
  Array& set(Quantity quantity, double value) { return set(std::move(quantity), {}, std::vector{value}); }
  Array& set(Quantity quantity, const Vec3& v);
  /// For an array whose axes are here already.
  Array& set(Array array);
  /// Takes over the other's arrays, and its warnings. Arrays that depend on the light get this ending.
  void merge(Dataset other, std::string_view ending = "");
  /// Drops the arrays that pass the test, and the axes that only they had.
  template <class Test>
  void erase_if(Test test) {
    std::erase_if(arrays, test);
    drop_unused_axes();
  }
  void warn(const std::string& warning);

  /// Null if there is none.
  const Array* find(std::string_view name) const;
  Array* find(std::string_view name);
  bool contains(std::string_view name) const { return find(name) != nullptr; }
  /// These throw std::out_of_range if there is none.
  const Array& at(std::string_view name) const;
  const Axis& axis(std::string_view name) const;
  /// The first number of an array, or its first three.
  double value(std::string_view name) const { return at(name).values.at(0); }
  Vec3 vector(std::string_view name) const;
  std::vector<Index> shape(const Array& array) const;
  Index value_count(const Array& array) const;
  std::vector<Axis> axes_of(const Array& array) const;
  /// At each point, if this is a sweep.
  bool is_scalar_or_vector(const Array& array) const;
  /// The axes of a sweep, and the number of its points, which is 1 for any other job.
  std::span<const Axis> swept() const { return std::span(axes).first(swept_axes); }
  Index points() const;

  /// Whether only their numbers and warnings differ.
  bool has_layout_of(const Dataset& other) const;
  /// All values and errors, array after array.
  void append_numbers(std::vector<double>& numbers) const;
  /// The inverse, for a dataset that has the layout.
  void assign_numbers(std::span<const double> numbers);

  std::vector<Axis> axes;
  std::vector<Array> arrays;
  std::vector<std::string> warnings;
  /// Of a sweep: how many of the axes, from the first, it runs over; and the warnings of each of its points.
  Index swept_axes = 0;
  std::vector<std::vector<std::string>> point_warnings;

 private:
  void add_axis(const Axis& axis);
  void drop_unused_axes();
};

}  // namespace aureole
