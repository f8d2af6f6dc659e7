#include "ocl/launch.hpp"

#include <cstring>

namespace aureole {

std::array<cl_long, 2> Scalar::words() const {
  std::array<cl_long, 2> words{};
  const std::complex<float> rounded(value);
  std::memcpy(words.data(), precision == Precision::fp32 ? static_cast<const void*>(&rounded) : &value,
              complex_bytes(precision));
  return words;
}

cl_mem Commands::alone(const Allocation& array) {
  if (array.offset == 0) return array.buffer();
  const cl_buffer_region region{std::size_t(array.offset), std::size_t(array.bytes)};
  cl_int status = CL_SUCCESS;
  parts_.emplace_back(
      clCreateSubBuffer(array.buffer(), CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
  check(status, "dividing a buffer");
  return parts_.back()();
}

void Launch::add_bytes(Kind kind, const void* value, std::size_t size) {
  arguments += {char(kind), char(size)};
  arguments.append(static_cast<const char*>(value), size);
}

void Launch::add(const Scalar& scalar) {
  add_bytes(Kind::value, scalar.words().data(), complex_bytes(scalar.precision) / 2 * scalar.parts);
}

void Launch::add(LocalBytes local) { add_bytes(Kind::local_size, &local.count, sizeof local.count); }

void Launch::add(const DeviceArray& array) {
  if (!fields.empty()) return add(ArrayFrom{array, 0});
  if (!array) return add(cl_mem{});
  const Index place = std::ssize(arrays);
  add_bytes(Kind::array, &place, sizeof place);
  arrays.push_back(array);
}

void Launch::add(const ArrayFrom& part) {
  add(part.array ? part.array->buffer() : cl_mem{});
  fields.back().record.push_back(part.array ? part.array->offset + part.bytes : 0);
  if (part.array) arrays.push_back(part.array);
}

cl_uint Launch::set_arguments(Commands& commands) const {
  std::string& last = commands.last_arguments[kernel];
  cl_uint index = 0;
  for (std::size_t at = 0; at < arguments.size(); ++index) {
    const auto kind = Kind(arguments[at]);
    const auto size = std::size_t(static_cast<unsigned char>(arguments[at + 1]));
    std::array<Index, 8> value{};  // aligned, as drivers may need
    std::memcpy(value.data(), &arguments[at + 2], size);
    const bool is_set = kind == Kind::value && last.size() == arguments.size() &&
                        last.compare(at, 2 + size, arguments, at, 2 + size) == 0;
    at += 2 + size;
    if (is_set) continue;
    cl_int status = CL_SUCCESS;
    if (kind == Kind::array) {
      cl_mem buffer = commands.alone(*arrays[value[0]]);
      status = clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer);
    } else if (kind == Kind::local_size) {
      status = clSetKernelArg(kernel, index, value[0], nullptr);
    } else {
      status = clSetKernelArg(kernel, index, size, value.data());
    }
    check(status, "setting a kernel's argument");
  }
  last = arguments;
  return index;
}

}  // namespace aureole
