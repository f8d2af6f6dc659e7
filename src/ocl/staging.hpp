#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/types.hpp"
#include "ocl/opencl.hpp"

namespace aureole {

/// Page-locked main memory for copies of a few megabytes, for any thread. A device reaches it several times faster than
/// other memory, and all threads wait for each copy. It is slow to allocate, so only runs with many such copies get
/// any.
class Staging {
 public:
  Staging(cl::Context context, cl::CommandQueue queue) : context_(std::move(context)), queue_(std::move(queue)) {}
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  /// Null where it would not pay. It comes back when the last copy of the pointer goes, which must be before this does.
  std::shared_ptr<std::byte> lend(Index bytes);

 private:
  cl::Context context_;
  cl::CommandQueue queue_;
  std::mutex mutex_;
  std::vector<std::pair<cl::Buffer, std::byte*>> mapped_;
  std::vector<std::byte*> free_;
  Index wasted_bytes_ = 0;  // copied without it since it last grew
};

}  // namespace aureole
