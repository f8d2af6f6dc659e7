#include "ocl/operands.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace aureole {
namespace {

template <class T>
void add_up(std::span<const std::byte> bytes, std::vector<Complex>& totals) {
  for (std::size_t at = 0; at < bytes.size();) {
    for (Complex& total : totals) {
      std::array<T, 2> part{};
      std::memcpy(part.data(), &bytes[at], sizeof part);
      total += Complex{part[0], part[1]};
      at += sizeof part;
    }
  }
}

}  // namespace

void Operands::add(const DeviceArray& array, int flags) {
  cl_int place = -1;
  if (array) {
    place = cl_int(std::ranges::find(buffers_, array->buffer()) - buffers_.begin());
    if (place == std::ssize(buffers_)) buffers_.push_back(array->buffer());
    if (std::ranges::find(arrays_, array) == arrays_.end()) arrays_.push_back(array);
  }
  record_.insert(record_.end(), {array ? array->offset : 0, std::bit_cast<cl_long>(std::array{place, flags})});
}

void Operands::add(const Scalar& number) {
  for (const cl_long word : number.words()) record_.push_back(word);
}

Launch Operands::launch(cl_kernel kernel, Index groups, Index group_size, std::span<std::byte> results) && {
  if (buffers_.size() > max_buffers) throw std::logic_error("too many arrays for one kernel");
  Launch launch{.kernel = kernel, .groups = groups, .group_size = group_size, .arrays = std::move(arrays_)};
  launch.fields.push_back({std::move(record_), results});
  buffers_.resize(max_buffers);
  for (cl_mem buffer : buffers_) launch.add(buffer);
  return launch;
}

std::vector<Complex> PartialSums::totals() const {
  std::vector<Complex> totals(count_);
  precision_ == Precision::fp32 ? add_up<float>(bytes_, totals) : add_up<double>(bytes_, totals);
  return totals;
}

}  // namespace aureole
