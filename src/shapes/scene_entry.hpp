#pragma once

#include <yaml-cpp/yaml.h>

#include <optional>

#include "shapes/scene.hpp"

namespace aureole {

/// One value in a scene. Every error names the file, the line and the key.
class SceneEntry {
 public:
  struct Source {
    std::string path;  ///< Without one the text was not written by hand, so its lines mean nothing.
    SceneParameters parameters;
  };

  /// The source must outlive it.
  SceneEntry(const YAML::Node& node, std::string key, const Source& source)
      : node_(node), key_(std::move(key)), source_(&source) {}

  const std::string& key() const { return key_; }
  bool is_list() const { return node_.IsSequence(); }
  bool is_map() const { return node_.IsMap(); }

  /// Of a map, whose keys must all be among these, in any case of letters.
  void allow_only(const std::vector<std::string_view>& keys) const;
  std::optional<SceneEntry> find(std::string_view key) const;
  SceneEntry operator[](std::string_view key) const;
  /// Of a list. Anything else is its own one item.
  std::vector<SceneEntry> items() const;

  /// Of a map whose keys are the user's own.
  std::vector<SceneEntry> members() const;

  std::string text() const;
  /// The value of a word such as $gap or -$gap. None for a word of another form.
  std::optional<double> parameter(std::string_view word) const;
  double real() const;
  double positive() const;
  Index integer(Index low, Index high) const;
  std::vector<double> reals(std::size_t count) const;
  Vec3 vector() const;

  [[noreturn]] void fail(std::string_view message) const;
  /// Calls the function, and adds this place to its error.
  auto within(auto make) const {
    try {
      return make();
    } catch (const Error& error) {
      fail(error.what());
    }
  }

 private:
  YAML::Node node_;
  std::string key_;
  const Source* source_;
};

}  // namespace aureole
