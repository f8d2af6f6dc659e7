#include "ocl/staging.hpp"

namespace aureole {
namespace {

constexpr Index least_staged_bytes = 1 << 20, stage_bytes = 16 << 20;
constexpr std::size_t most_stages = 16;

/// Locking a stage takes about as long as copying this much without one.
constexpr Index bytes_to_repay = 4 * stage_bytes;

}  // namespace

Staging::~Staging() {
  for (const auto& [buffer, memory] : mapped_) queue_.enqueueUnmapMemObject(buffer, memory);
  queue_.finish();
}

std::shared_ptr<std::byte> Staging::lend(Index bytes) {
  if (bytes < least_staged_bytes || bytes > stage_bytes) return nullptr;
  const std::scoped_lock lock(mutex_);
  if (free_.empty()) {
    wasted_bytes_ += bytes;
    if (mapped_.size() == most_stages || wasted_bytes_ < bytes_to_repay) return nullptr;
    wasted_bytes_ = 0;
    const cl::Buffer buffer(context_, CL_MEM_ALLOC_HOST_PTR, stage_bytes);
    void* const memory = queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, stage_bytes);
    if (memory == nullptr) return nullptr;
    free_.push_back(mapped_.emplace_back(buffer, static_cast<std::byte*>(memory)).second);
  }
  std::byte* const memory = free_.back();
  free_.pop_back();
  return {memory, [this](std::byte* returned) {
            const std::scoped_lock returning(mutex_);
            free_.push_back(returned);
          }};
}

}  // namespace aureole
