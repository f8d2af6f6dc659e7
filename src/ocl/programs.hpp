#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>

#include "core/phase_timer.hpp"
#include "core/types.hpp"
#include "ocl/compiler_process.hpp"

namespace aureole {

class Program {
 public:
  explicit Program(cl::Program program);
  cl_kernel kernel(std::string_view name) const { return kernels_.find(name)->second(); }

 private:
  std::map<std::string, cl::Kernel, std::less<>> kernels_;
};

/// The programs that serve every problem, and so are compiled once for a device.
enum class General { vectors, blocks, voxels, lines, rows, rows_over_substrate };

/// A faster program for one length of line, and how much the general one has been used in its place.
struct SpecialProgram {
  std::function<std::string()> write_source;

  std::string source = {};  ///< From its first use on.
  std::atomic<const Program*> ready = nullptr;
  std::atomic<Index> uses = 0;
  PhaseTimer::Clock::time_point first_use = {};
  std::optional<PhaseTimer::Clock::time_point> ordered = {};
};

/// The compiled programs of one device, for any thread.
class Programs {
 public:
  /// Opens the device, whose number in list_devices() this is. On a GPU it also starts to compile the general
  /// programs that the cache lacks, on up to so many cores.
  Programs(const cl::Device& device, int number, int cores);

  const cl::Context& context() const { return context_; }
  const ProgramCache& cache() const { return cache_; }
  /// The size of work-group that USUAL_GROUP names in the sources.
  Index usual_group() const { return usual_group_; }

  /// Puts common.cl before a source.
  std::string whole_source(std::string_view source, Precision precision) const;
  /// These wait for the compiler if they must.
  const Program& get(const std::string& whole_source);
  const Program& get(General kind, Precision precision);

  /// It lives as long as this does.
  SpecialProgram& add_special(std::function<std::string()> source);
  /// Counts a use. Null while the general program must serve: until the cache has the special one, which is ordered
  /// once the run has gone on long enough to repay it.
  const Program* if_ready(SpecialProgram& special);
  /// Compilers in other processes take some of the device's memory, so a run must say what it leaves of that.
  void leave_memory(double bytes);

  /// With this, if_ready compiles at once.
  void insist_on_special(bool insists) { insists_on_special_ = insists; }

  /// Makes sure that the cache has all general programs and the special ones that were added.
  void fill_cache();

 private:
  std::string general_source(General kind, Precision precision) const;
  std::vector<std::string> general_sources(bool with_rare) const;
  int compilers(double spare_bytes) const;
  /// Deals the sources out to so many processes.
  std::vector<std::shared_ptr<CompilerProcess>> start_compilers(std::span<const std::string> sources, int count) const;
  const Program* from_cache(const std::string& source);
  void order_specials();

  cl::Device device_;
  int number_, cores_;
  Index usual_group_;
  ProgramCache cache_;
  cl::Context context_;
  std::atomic<double> spare_bytes_ = 0;
  std::atomic<bool> insists_on_special_ = false;

  std::recursive_mutex mutex_;
  std::map<std::string, Program> programs_;
  std::map<std::string, std::future<cl::Program>> coming_;  // from the first compilers
  std::array<std::array<std::atomic<const Program*>, 2>, 6> general_{};
  std::vector<std::unique_ptr<SpecialProgram>> specials_;
  PhaseTimer::Clock::time_point last_look_;
};

}  // namespace aureole
