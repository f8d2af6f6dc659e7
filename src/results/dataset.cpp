#include "results/dataset.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace aureole {

Axis Axis::of(std::string name, std::string units, std::vector<double> values) {
  const Index size = std::ssize(values);
  return {std::move(name), std::move(units), size, std::move(values)};
}

bool Array::has_axis(std::string_view axis) const { return std::ranges::find(axes, axis) != axes.end(); }

void Dataset::add_axis(const Axis& axis) {
  const auto known = std::ranges::find(axes, axis.name, &Axis::name);
  if (known == axes.end()) {
    axes.push_back(axis);
  } else if (known->size != axis.size) {
    throw std::logic_error("two arrays differ on the length of the axis " + axis.name);
  }
}

void Dataset::drop_unused_axes() {
  const auto is_unused = [&](const Axis& axis) {
    return std::ranges::none_of(arrays, [&](const Array& array) { return array.has_axis(axis.name); });
  };
  axes.erase(std::remove_if(axes.begin() + swept_axes, axes.end(), is_unused), axes.end());
}

Array& Dataset::set(Array array) {
  if (Array* known = find(array.name)) return *known = std::move(array);
  return arrays.emplace_back(std::move(array));
}

Array& Dataset::set(Quantity quantity, const std::vector<Axis>& own_axes, std::vector<double> values) {
  Array array{std::move(quantity), {}, std::move(values)};
  for (const Axis& axis : own_axes) {
    add_axis(axis);
    array.axes.push_back(axis.name);
  }
  return set(std::move(array));
}

Array& Dataset::set(Quantity quantity, const std::vector<Axis>& own_axes, std::span<const Complex> values) {
  quantity.is_complex = true;
  const auto* parts = reinterpret_cast<const double*>(values.data());
  return set(std::move(quantity), own_axes, std::vector<double>(parts, parts + 2 * values.size()));
}

Array& Dataset::set(Quantity quantity, const Vec3& v) {
  return set(std::move(quantity), {Axis::components()}, std::vector{v.x, v.y, v.z});
}

void Dataset::merge(Dataset other, std::string_view ending) {
  for (const Axis& axis : other.axes) add_axis(axis);
  for (Array& array : other.arrays) {
    if (array.rule != Rule::per_grid) array.name += ending;
    set(std::move(array));
  }
  for (const std::string& warning : other.warnings) warn(warning);
}

void Dataset::warn(const std::string& warning) {
  if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
}

const Array* Dataset::find(std::string_view name) const {
  const auto found = std::ranges::find(arrays, name, &Array::name);
  return found == arrays.end() ? nullptr : &*found;
}

Array* Dataset::find(std::string_view name) { return const_cast<Array*>(std::as_const(*this).find(name)); }

const Array& Dataset::at(std::string_view name) const {
  if (const Array* array = find(name)) return *array;
  throw std::out_of_range("the results have no " + std::string(name));
}

const Axis& Dataset::axis(std::string_view name) const {
  const auto found = std::ranges::find(axes, name, &Axis::name);
  if (found == axes.end()) throw std::out_of_range("the results have no axis " + std::string(name));
  return *found;
}

Vec3 Dataset::vector(std::string_view name) const {
  const std::vector<double>& values = at(name).values;
  return {values.at(0), values.at(1), values.at(2)};
}

std::vector<Index> Dataset::shape(const Array& array) const {
  std::vector<Index> sizes;
  sizes.reserve(array.axes.size());
  for (const std::string& name : array.axes) sizes.push_back(axis(name).size);
  return sizes;
}

Index Dataset::value_count(const Array& array) const {
  Index count = array.is_complex ? 2 : 1;
  for (const std::string& name : array.axes) count *= axis(name).size;
  return count;
}

std::vector<Axis> Dataset::axes_of(const Array& array) const {
  std::vector<Axis> own;
  own.reserve(array.axes.size());
  for (const std::string& name : array.axes) own.push_back(axis(name));
  return own;
}

bool Dataset::is_scalar_or_vector(const Array& array) const {
  const Index own = std::ssize(array.axes) - swept_axes;
  return own == 0 || (own == 1 && array.axes.back() == component_axis);
}

Index Dataset::points() const {
  Index count = 1;
  for (const Axis& axis : swept()) count *= axis.size;
  return count;
}

bool Dataset::has_layout_of(const Dataset& other) const {
  return axes == other.axes && std::ranges::equal(arrays, other.arrays, [](const Array& a, const Array& b) {
           return static_cast<const Quantity&>(a) == b && a.axes == b.axes && a.errors.empty() == b.errors.empty();
         });
}

void Dataset::append_numbers(std::vector<double>& numbers) const {
  for (const Array& array : arrays) {
    numbers.insert(numbers.end(), array.values.begin(), array.values.end());
    numbers.insert(numbers.end(), array.errors.begin(), array.errors.end());
  }
}

void Dataset::assign_numbers(std::span<const double> numbers) {
  for (Array& array : arrays) {
    const Index count = value_count(array);
    for (std::vector<double>* part : {&array.values, &array.errors}) {
      if (part == &array.errors && part->empty()) continue;
      if (std::ssize(numbers) < count) throw std::out_of_range("too few numbers for " + array.name);
      part->assign(numbers.begin(), numbers.begin() + count);
      numbers = numbers.subspan(count);
    }
  }
}

}  // namespace aureole
