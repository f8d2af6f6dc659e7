#pragma once

#include <map>

#include "results/dataset.hpp"

namespace aureole {

/// Many datasets in little memory, and in a form that checkpoints and messages can carry. Those of one layout share
/// their names, axes and units.
class DatasetPack {
 public:
  /// Such as an orientation's two angles, or a point's number and zero.
  using Key = std::pair<double, double>;

  DatasetPack() = default;
  /// From another pack's index() and numbers().
  DatasetPack(std::span<const double> index, std::vector<double> numbers);

  void add(const Key& key, const Dataset& dataset);
  void add(const DatasetPack& other);
  /// Makes room for so many more datasets of this one's size.
  void reserve(Index count, const Key& like);
  void erase(std::span<const Key> keys);

  Index size() const { return std::ssize(records_); }
  bool contains(const Key& key) const { return records_.contains(key); }
  Dataset at(const Key& key) const;
  /// As Dataset::append_numbers gives them.
  std::span<const double> numbers(const Key& key) const;
  /// The values of one array, in place.
  std::span<const double> values(const Key& key, std::string_view name) const;

  /// The layouts, keys and warnings as CBOR, padded to whole doubles.
  std::vector<double> index() const;
  std::span<const double> numbers() const { return numbers_; }

 private:
  struct Record {
    Index layout;
    Range numbers;
    std::vector<std::string> warnings;
  };
  Index number_of_layout(const Dataset& dataset);
  void add(const Key& key, const DatasetPack& other);

  std::vector<Dataset> layouts_;  // without values; an array that has errors keeps one
  std::map<Key, Record> records_;
  std::vector<double> numbers_;
};

}  // namespace aureole
