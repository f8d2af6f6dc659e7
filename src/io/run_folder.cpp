#include "io/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "core/error.hpp"

namespace aureole {
namespace {

namespace fs = std::filesystem;

bool is_result_name(const std::string& name) {
  constexpr std::array polarized{"CrossSec",  "IncBeam",      "IntField",       "DipPol",         "RadForce",
                                 "NearField", "log_int_Csca", "log_int_asym_x", "log_int_asym_y", "log_int_asym_z"};
  constexpr std::array plain{"CrossSec",
                             "mueller",
                             "ampl",
                             "mueller_scatgrid",
                             "ampl_scatgrid",
                             "mueller_integr",
                             "mueller_integr_c2",
                             "mueller_integr_s2",
                             "mueller_integr_c4",
                             "mueller_integr_s4",
                             "log_orient_avg",
                             "granules",
                             "log",
                             "results.json",
                             "particle.tmat.h5",
                             "spectrum.csv",
                             "orientations.csv"};
  if (name.ends_with("_error")) return is_result_name(name.substr(0, name.rfind('_')));
  if (name.ends_with(".vtk") || name.ends_with(".npy")) return is_result_name(name.substr(0, name.rfind('.')));
  const bool has_suffix = name.ends_with("-X") || name.ends_with("-Y") || name.ends_with("-P");
  return has_suffix ? std::ranges::count(polarized, name.substr(0, name.size() - 2)) > 0
                    : std::ranges::count(plain, name) > 0;
}

}  // namespace

fs::path make_numbered_folder(const std::string& prefix, const std::string& rest) {
  const int descriptor = open("ExpCount", O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  const std::unique_ptr<std::FILE, decltype([](std::FILE* f) { std::fclose(f); })> counter(
      descriptor < 0 ? nullptr : fdopen(descriptor, "r+"));
  if (!counter)
    throw Error("cannot write ExpCount in the working folder: {}; name another folder with -dir", std::strerror(errno));
  // The lock ends with the process. Where a file system has none, making the folder still tells runs apart.
  flock(descriptor, LOCK_EX);
  std::array<char, 16> text{};
  long number = std::fgets(text.data(), text.size(), counter.get()) == nullptr
                    ? 0
                    : std::max(0L, std::strtol(text.data(), nullptr, 10));
  for (;; ++number) {
    fs::path folder = fmt::format("{}{:03}_{}", prefix, number, rest);
    std::error_code error;
    if (!fs::create_directory(folder, error)) {
      if (error && error != std::errc::file_exists)
        throw Error("cannot make the folder {}: {}", folder.string(), error.message());
      continue;
    }
    const std::string next = std::to_string(number + 1);
    if (pwrite(descriptor, next.data(), next.size(), 0) != std::ssize(next) ||
        ftruncate(descriptor, std::ssize(next)) != 0) {
      throw Error("cannot write ExpCount: {}", std::strerror(errno));
    }
    return folder;
  }
}

std::string make_named_folder(const fs::path& folder, const std::vector<std::string>& replaceable) {
  std::error_code error;
  if (fs::create_directories(folder, error)) return "";
  if (error || !fs::is_directory(folder))
    throw Error("-dir: cannot make the folder {}: {}", folder.string(), error.message());
  std::vector<std::string> earlier;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (is_result_name(entry.path().filename()) && entry.is_regular_file()) earlier.push_back(entry.path().filename());
  }
  fs::path shelter;
  for (const std::string& name : earlier) {
    if (std::ranges::count(replaceable, name) > 0) {
      fs::remove(folder / name);
      continue;
    }
    for (int number = 1; shelter.empty(); ++number) {
      if (const fs::path candidate = folder / fmt::format("earlier{}", number); !fs::exists(candidate))
        fs::create_directory(shelter = candidate);
    }
    fs::rename(folder / name, shelter / name);
  }
  if (!shelter.empty()) return fmt::format("results that were in {} are now in {}", folder.string(), shelter.string());
  return earlier.empty() ? "" : fmt::format("the results of an earlier run in {} are replaced", folder.string());
}

}  // namespace aureole
