#include "io/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "core/error.hpp"
#include "core/output_file.hpp"
#include "io/exports.hpp"

namespace aureole {
namespace {

namespace fs = std::filesystem;

bool is_result_name(const std::string& name) {
  constexpr std::array polarized{"CrossSec",       "IncBeam",        "IntField",      "DipPol",
                                 "RadForce",       "NearField",      "Image",         "log_int_Csca",
                                 "log_int_asym_x", "log_int_asym_y", "log_int_asym_z"};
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
                             "results.nc",
                             "particle.tmat.h5",
                             "spectrum.csv",
                             "expansion.csv",
                             "sizes.nc",
                             "orders.csv",
                             "scan.csv",
                             "elevations.csv",
                             "phase_matrix",
                             "Image",
                             "orientations.csv"};
  if (std::ranges::any_of(export_formats(), [&](const ExportFormat& format) { return format.has_written(name); }))
    return true;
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

// The lock is on a file, as network file systems lock no folders. It ends with the process, however that ends. Where a
// file system has no locks, the run goes on without.
FolderLock::FolderLock(const fs::path& folder) : path_(folder / ".lock") {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("-dir: cannot make the folder {}: {}", folder.string(), error.message());
  path_ = fs::absolute(path_);
  // A run that ends removes the file, perhaps just after we opened it.
  for (struct stat opened{}, named{};; close(descriptor_)) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw Error("-dir: cannot write in the folder {}: {}", folder.string(), std::strerror(errno));
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw Error("-dir: another run is writing to {}; give each run a folder of its own", folder.string());
    }
    if (fstat(descriptor_, &opened) != 0) return;
    if (stat(path_.c_str(), &named) == 0 && named.st_ino == opened.st_ino) return;
  }
}

FolderLock::~FolderLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

std::string clear_folder(const fs::path& folder, const std::vector<std::string>& replaceable) {
  std::vector<std::string> earlier;
  for (const auto& entry : fs::directory_iterator(folder)) {
    // Other runs may keep their checkpoints here.
    const std::string unfinished = name_when_finished(entry);
    if (!unfinished.empty() && !unfinished.ends_with(".chp")) fs::remove(entry);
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
