#pragma once

#include <filesystem>
#include <string>

#include "ocl/opencl.hpp"

namespace aureole {

/// The compiled programs of one device in $XDG_CACHE_HOME/aureole or ~/.cache/aureole. A cache that is missing, damaged
/// or unwritable only costs time.
class ProgramCache {
 public:
  explicit ProgramCache(cl::Device device);

  /// Names the device and its driver.
  const std::string& identity() const { return identity_; }
  /// The place for a file about this text on this device. Empty for a user with no home.
  std::filesystem::path path(const std::string& text, std::string_view extension) const;

  bool has(const std::string& source) const;
  /// Null unless it is there and whole.
  cl::Program load(const cl::Context& context, const std::string& source) const;
  void store(const std::string& source, const cl::Program& program) const;

  cl::Program compile(const cl::Context& context, const std::string& source) const;

 private:
  cl::Device device_;
  std::string identity_;
};

/// Empty if it cannot be read.
std::string read_cached(const std::filesystem::path& path);
/// False if it cannot be written. Others see the whole file or none.
bool write_cached(const std::filesystem::path& path, const std::string& text);

}  // namespace aureole
