// Large allocations, and what this process may allocate.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

#include "core/error.hpp"
#include "core/types.hpp"

namespace aureole {

/// Uninitialised memory, aligned for any vector instruction and on huge pages when large.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index bytes);

  /// Grows to at least `bytes`, losing the contents if it does.
  std::byte* reserve(Index bytes);

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(memory_.get());
  }

 private:
  struct Release {
    Index bytes;
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Release> memory_{nullptr, Release{0}};
};

/// What a Buffer of this size takes once it is written to. Large ones fill whole huge pages.
double resident_bytes(double bytes);

/// Whether such a Buffer goes back to the system when it is freed. Smaller ones stay in the heap.
bool is_mapped(Index bytes);

/// A problem that was refused for its size.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

struct MemoryLimit {
  double bytes;
  std::string source;
};

/// The tightest of physical memory, the control group's limit and the address-space limit.
/// The first two are divided among `sharers` processes.
MemoryLimit memory_limit(int sharers);

/// What this process may still allocate under those limits.
double spare_memory(int sharers);

/// The largest resident size of this process so far.
double peak_memory_bytes();

enum class Resource { memory, cores };

/// The tightest limit, in bytes or cores, of this process's control group and its ancestors, under version 1 or 2.
/// Infinite where there is none. `root` holds proc and sys.
double control_group_limit(Resource resource, const std::filesystem::path& root = "/");

inline constexpr double megabyte = 1024.0 * 1024.0;

}  // namespace aureole
