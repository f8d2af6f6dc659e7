#include "shapes/scene_entry.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace aureole {

void SceneEntry::allow_only(const std::vector<std::string_view>& keys) const {
  if (!is_map()) fail(fmt::format("expected keys with values, from {}", fmt::join(keys, ", ")));
  std::set<std::string> seen;
  for (const auto& pair : node_) {
    const SceneEntry name(pair.first, key_, *source_);
    const std::string key = lower_case(name.text());
    if (!std::ranges::contains(keys, key))
      name.fail(fmt::format("the key {} is not one of {}", in_quotes(name.text()), fmt::join(keys, ", ")));
    if (!seen.insert(key).second) name.fail(fmt::format("{} is given twice", key));
  }
}

std::optional<SceneEntry> SceneEntry::find(std::string_view key) const {
  for (const auto& pair : node_) {
    if (lower_case(pair.first.Scalar()) != key) continue;
    // An empty value has no line of its own.
    if (pair.second.IsNull()) SceneEntry(pair.first, std::string(key), *source_).fail("the value is missing");
    return SceneEntry(pair.second, std::string(key), *source_);
  }
  return std::nullopt;
}

SceneEntry SceneEntry::operator[](std::string_view key) const {
  const std::optional<SceneEntry> entry = find(key);
  if (!entry) fail(fmt::format("{} is missing", key));
  return *entry;
}

std::vector<SceneEntry> SceneEntry::items() const {
  if (!is_list()) return {*this};
  if (node_.size() == 0) fail("the list is empty");
  std::vector<SceneEntry> items;
  for (const YAML::Node& item : node_) items.emplace_back(item, key_, *source_);
  return items;
}

std::vector<SceneEntry> SceneEntry::members() const {
  if (!is_map()) fail("expected names with values");
  std::vector<SceneEntry> members;
  for (const auto& pair : node_) members.emplace_back(pair.second, pair.first.Scalar(), *source_);
  return members;
}

std::optional<double> SceneEntry::parameter(std::string_view word) const {
  if (word.starts_with("-$")) return -parameter(word.substr(1)).value();
  if (!word.starts_with('$')) return std::nullopt;
  const auto found = source_->parameters.find(std::string(word.substr(1)));
  if (found == source_->parameters.end()) fail(fmt::format("{} is not among the parameters", in_quotes(word)));
  return found->second;
}

std::string SceneEntry::text() const {
  if (!node_.IsScalar()) fail("expected one value");
  return node_.Scalar();
}

double SceneEntry::real() const {
  constexpr double largest = 1e30;
  const std::optional<double> number = parameter(text()).or_else([&] { return parse_real(text()); });
  if (!number || std::abs(*number) > largest) fail(fmt::format("expected a number, found {}", in_quotes(text())));
  return *number;
}

double SceneEntry::positive() const {
  constexpr double least = 1e-30;
  if (real() < least) fail(fmt::format("expected a positive number, found {}", text()));
  return real();
}

Index SceneEntry::integer(Index low, Index high) const {
  const double number = real();
  if (number != std::round(number) || number < double(low) || number > double(high))
    fail(fmt::format("expected a whole number from {} to {}, found {}", low, high, text()));
  return Index(number);
}

std::vector<double> SceneEntry::reals(std::size_t count) const {
  if (!is_list() || node_.size() != count)
    fail(fmt::format("expected {} numbers in brackets, with commas between them", count));
  std::vector<double> numbers;
  for (const SceneEntry& item : items()) numbers.push_back(item.real());
  return numbers;
}

Vec3 SceneEntry::vector() const {
  const std::vector<double> numbers = reals(3);
  return {numbers[0], numbers[1], numbers[2]};
}

void SceneEntry::fail(std::string_view message) const {
  if (source_->path.empty()) throw Error("-shape: {}: {}", key_, message);
  throw Error("{}, line {}: {}: {}", source_->path, std::max(0, node_.Mark().line) + 1, key_, message);
}

}  // namespace aureole
