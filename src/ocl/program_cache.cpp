#include "ocl/program_cache.hpp"

#include <fstream>
#include <sstream>

#include "core/cache_folder.hpp"
#include "core/error.hpp"
#include "core/output_file.hpp"
#include "ocl/device.hpp"

namespace aureole {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) { return fmt::format("{:016x}", std::hash<std::string_view>()(bytes)); }

/// A file holds the whole key, the binary's digest and the binary; so neither a clash of names nor damage can mislead.
std::string load_binary(const fs::path& path, const std::string& key) {
  std::ostringstream stream;
  stream << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string text = std::move(stream).str();
  const std::size_t start = key.size() + digest("").size();
  if (text.size() <= start || !text.starts_with(key)) return "";
  const std::string binary = text.substr(start);
  return std::string_view(text).substr(key.size()).starts_with(digest(binary)) ? binary : "";
}

void store_binary(const fs::path& path, const std::string& key, const cl::Program& program) try {
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  if (binaries.empty()) return;
  const std::string binary(binaries.front().begin(), binaries.front().end());
  fs::create_directories(path.parent_path());
  OutputFile file(path);
  file.write(key + digest(binary) + binary);
  file.close();
} catch (const std::runtime_error&) {
  return;
}

}  // namespace

cl::Program build_program(const cl::Context& context, const cl::Device& device, const std::string& source) {
  const std::string key =
      fmt::format("{}\n{}\n{}", device.getInfo<CL_DEVICE_NAME>(), device.getInfo<CL_DRIVER_VERSION>(), source);
  // A driver for CPUs keeps a cache of its own, and would compile every kernel once more to give out a binary.
  const bool cached = !cache_folder().empty() && (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0;
  const fs::path path = cache_folder() / (digest(key) + ".bin");
  cl_int status = CL_SUCCESS;
  if (const std::string binary = cached ? load_binary(path, key) : ""; !binary.empty()) {
    cl::Program program(context, {device}, {{binary.begin(), binary.end()}}, nullptr, &status);
    if (status == CL_SUCCESS && program.build(device) == CL_SUCCESS) return program;
  }
  cl::Program program(context, source, false, &status);
  check(status, "making a program");
  if (program.build(device, "-w") != CL_SUCCESS) {
    throw Error("the OpenCL driver cannot compile a kernel:\n{}", program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  if (cached) store_binary(path, key, program);
  return program;
}

}  // namespace aureole
