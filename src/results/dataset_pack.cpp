#include "results/dataset_pack.hpp"

#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

namespace aureole {

// The numbers of Rule and Goal are stored in checkpoints, so new ones go at the end.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Axis, name, units, size, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Array, name, units, meaning, rule, goal, is_listed, is_complex,
                                                is_phase, axes, errors)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dataset, axes, arrays)

DatasetPack::DatasetPack(std::span<const double> index, std::vector<double> numbers) : numbers_(std::move(numbers)) {
  if (index.empty()) return;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(index.data());
  const auto json = nlohmann::json::from_cbor(bytes, bytes + index.size_bytes(), /*strict=*/false);
  json.at("layouts").get_to(layouts_);
  for (const auto& row : json.at("records"))
    records_[{row.at(0), row.at(1)}] = {row.at(2), {row.at(3), row.at(4)}, row.at(5)};
}

std::vector<double> DatasetPack::index() const {
  auto rows = nlohmann::json::array();
  for (const auto& [key, record] : records_)
    rows.push_back({key.first, key.second, record.layout, record.numbers.begin, record.numbers.end, record.warnings});
  const auto bytes = nlohmann::json::to_cbor({{"layouts", layouts_}, {"records", std::move(rows)}});
  std::vector<double> index(ceil_div(std::ssize(bytes), sizeof(double)));
  std::memcpy(index.data(), bytes.data(), bytes.size());
  return index;
}

Index DatasetPack::number_of_layout(const Dataset& dataset) {
  for (Index i = std::ssize(layouts_); i-- > 0;) {
    if (layouts_[i].has_layout_of(dataset)) return i;
  }
  Dataset& layout = layouts_.emplace_back();
  layout.axes = dataset.axes;
  for (const Array& array : dataset.arrays)
    layout.arrays.push_back({array, array.axes, {}, std::vector<double>(array.errors.empty() ? 0 : 1)});
  return std::ssize(layouts_) - 1;
}

void DatasetPack::add(const Key& key, const Dataset& dataset) {
  const Index begin = std::ssize(numbers_);
  dataset.append_numbers(numbers_);
  records_[key] = {number_of_layout(dataset), {begin, std::ssize(numbers_)}, dataset.warnings};
}

void DatasetPack::add(const Key& key, const DatasetPack& other) {
  const Record& record = other.records_.at(key);
  const std::span<const double> added = other.numbers(key);
  const Index begin = std::ssize(numbers_);
  numbers_.insert(numbers_.end(), added.begin(), added.end());
  records_[key] = {number_of_layout(other.layouts_[record.layout]), {begin, std::ssize(numbers_)}, record.warnings};
}

void DatasetPack::add(const DatasetPack& other) {
  for (const auto& [key, record] : other.records_) add(key, other);
}

void DatasetPack::reserve(Index count, const Key& like) {
  const std::size_t needed = numbers_.size() + count * numbers(like).size();
  if (needed > numbers_.capacity()) numbers_.reserve(std::max(needed, numbers_.capacity() * 3 / 2));
}

void DatasetPack::erase(std::span<const Key> keys) {
  const std::set<Key> dropped(keys.begin(), keys.end());
  DatasetPack kept;
  for (const auto& [key, record] : records_) {
    if (!dropped.contains(key)) kept.add(key, *this);
  }
  *this = std::move(kept);
}

Dataset DatasetPack::at(const Key& key) const {
  const Record& record = records_.at(key);
  Dataset dataset = layouts_.at(record.layout);
  dataset.assign_numbers(numbers(key));
  dataset.warnings = record.warnings;
  return dataset;
}

std::span<const double> DatasetPack::numbers(const Key& key) const {
  const Range part = records_.at(key).numbers;
  return std::span(numbers_).subspan(part.begin, part.size());
}

std::span<const double> DatasetPack::values(const Key& key, std::string_view name) const {
  const Dataset& layout = layouts_.at(records_.at(key).layout);
  std::span<const double> rest = numbers(key);
  for (const Array& array : layout.arrays) {
    const Index count = layout.value_count(array);
    if (array.name == name) return rest.first(count);
    rest = rest.subspan(array.errors.empty() ? count : 2 * count);
  }
  return {};
}

}  // namespace aureole
