#include "ocl/program_cache.hpp"

#include <fstream>
#include <sstream>

#include "core/cache_folder.hpp"
#include "core/error.hpp"
#include "core/output_file.hpp"

namespace aureole {
namespace {

std::string digest(std::string_view bytes) { return fmt::format("{:016x}", std::hash<std::string_view>()(bytes)); }

}  // namespace

std::string read_cached(const std::filesystem::path& path) {
  std::ostringstream stream;
  stream << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(stream).str();
}

bool write_cached(const std::filesystem::path& path, const std::string& text) try {
  if (path.empty()) return false;
  std::filesystem::create_directories(path.parent_path());
  OutputFile file(path);
  file.write(text);
  file.close();
  return true;
} catch (const std::runtime_error&) {
  return false;
}

ProgramCache::ProgramCache(cl::Device device)
    : device_(std::move(device)),
      identity_(fmt::format("{}\n{}\n", device_.getInfo<CL_DEVICE_NAME>(), device_.getInfo<CL_DRIVER_VERSION>())) {}

std::filesystem::path ProgramCache::path(const std::string& text, std::string_view extension) const {
  if (cache_folder().empty()) return {};
  return cache_folder() / fmt::format("{}.{}", digest(identity_ + text), extension);
}

bool ProgramCache::has(const std::string& source) const {
  std::error_code unreadable;
  return std::filesystem::exists(path(source, "bin"), unreadable);
}

/// A file holds the whole key, the binary's digest and the binary; so neither a clash of names nor damage can mislead.
cl::Program ProgramCache::load(const cl::Context& context, const std::string& source) const {
  const std::string key = identity_ + source, text = read_cached(path(source, "bin"));
  const std::size_t start = key.size() + digest("").size();
  if (text.size() <= start || !text.starts_with(key)) return {};
  const std::string_view binary = std::string_view(text).substr(start);
  if (!std::string_view(text).substr(key.size()).starts_with(digest(binary))) return {};
  cl_int status = CL_SUCCESS;
  const cl::Program program(context, {device_}, {{binary.begin(), binary.end()}}, nullptr, &status);
  return status == CL_SUCCESS && program.build(device_) == CL_SUCCESS ? program : cl::Program();
}

void ProgramCache::store(const std::string& source, const cl::Program& program) const {
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  if (binaries.empty()) return;
  const std::string binary(binaries.front().begin(), binaries.front().end());
  write_cached(path(source, "bin"), identity_ + source + digest(binary) + binary);
}

cl::Program ProgramCache::compile(const cl::Context& context, const std::string& source) const {
  cl_int status = CL_SUCCESS;
  cl::Program program(context, source, false, &status);
  check(status, "making a program");
  if (program.build(device_, "-w") != CL_SUCCESS)
    throw Error("the OpenCL driver cannot compile a kernel:\n{}", program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
  return program;
}

}  // namespace aureole
