#include "core/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <new>

namespace aureole {
namespace {

constexpr Index huge_page = 2 << 20;
constexpr std::align_val_t alignment{128};
constexpr double unlimited = std::numeric_limits<double>::infinity();

void* map_huge_pages(Index bytes) {
  const Index size = round_up(bytes, huge_page);
  void* mapping = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  auto* start = static_cast<std::byte*>(mapping);
  const auto address = Index(reinterpret_cast<std::uintptr_t>(start));
  const Index lead = round_up(address, huge_page) - address;
  if (lead > 0) munmap(start, lead);
  munmap(start + lead + size, huge_page - lead);
  madvise(start + lead, size, MADV_HUGEPAGE);  // only advice: failure costs speed alone
  return start + lead;
}

/// The first number in a file over its second, or over the one in `divisor_file`. Infinite for "max" and for -1.
double limit_in(const std::filesystem::path& folder, const char* file, const char* divisor_file) {
  std::ifstream text(folder / file);
  double limit = 0, divisor = 1;
  if (!(text >> limit) || limit < 0) return unlimited;
  if (double second = 0; text >> second || (divisor_file != nullptr && std::ifstream(folder / divisor_file) >> second))
    divisor = second;
  return limit / divisor;
}

MemoryLimit resident_limit(int sharers) {
  const double physical = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  static const double group = control_group_limit(Resource::memory);  // reading it takes longer than a tiny solve
  if (group < physical) return {group / sharers, "the control group's memory limit"};
  return {physical / sharers, "physical memory"};
}

double address_space_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 ? double(limit.rlim_cur) : unlimited;
}

/// A size from this process's status.
double own_bytes(std::string_view name) {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string key; status >> key;) {
    if (key == name) status >> kilobytes;
  }
  return 1024 * kilobytes;
}

}  // namespace

bool is_mapped(Index bytes) { return bytes >= huge_page; }

double resident_bytes(double bytes) { return bytes < huge_page ? bytes : huge_page * std::ceil(bytes / huge_page); }

Buffer::Buffer(Index bytes)
    : memory_(is_mapped(bytes) ? map_huge_pages(bytes) : operator new(bytes, alignment), Release{bytes}) {}

void Buffer::Release::operator()(void* memory) const {
  if (is_mapped(bytes)) {
    munmap(memory, round_up(bytes, huge_page));
  } else {
    operator delete(memory, alignment);
  }
}

std::byte* Buffer::reserve(Index bytes) {
  if (!memory_ || bytes > memory_.get_deleter().bytes) {
    memory_.reset();
    *this = Buffer(bytes);
  }
  return data();
}

double control_group_limit(Resource resource, const std::filesystem::path& root) {
  const bool is_memory = resource == Resource::memory;
  const std::string controller = is_memory ? "memory" : "cpu";
  std::ifstream groups(root / "proc/self/cgroup");
  double limit = unlimited;
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    const bool is_unified = controllers.empty();  // version 2
    if (!is_unified && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const auto tighten = [&](const std::filesystem::path& folder) {
      limit = std::min(limit, is_unified  ? limit_in(folder, (controller + ".max").c_str(), nullptr)
                              : is_memory ? limit_in(folder, "memory.limit_in_bytes", nullptr)
                                          : limit_in(folder, "cpu.cfs_quota_us", "cpu.cfs_period_us"));
    };
    std::filesystem::path folder = root / "sys/fs/cgroup" / (is_unified ? "" : controller);
    tighten(folder);
    for (const auto& part : std::filesystem::path(path).relative_path()) tighten(folder /= part);
  }
  return limit;
}

MemoryLimit memory_limit(int sharers) {
  const MemoryLimit resident = resident_limit(sharers);
  const double addresses = address_space_limit();
  return addresses < resident.bytes ? MemoryLimit{addresses, "the address-space limit (ulimit -v)"} : resident;
}

double spare_memory(int sharers) {
  return std::min(resident_limit(sharers).bytes - own_bytes("VmRSS:"), address_space_limit() - own_bytes("VmSize:"));
}

// getrusage would include the peak of the process that started this one.
double peak_memory_bytes() { return own_bytes("VmHWM:"); }

}  // namespace aureole
