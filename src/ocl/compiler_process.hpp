#pragma once

#include <span>

#include "ocl/program_cache.hpp"

namespace aureole {

/// A process that compiles programs into the cache. NVIDIA's driver compiles one program at a time in each process,
/// and holds up that process's launches meanwhile. The process goes on when this object has gone, even after the run's
/// end. A program that it fails to deliver is simply not in the cache.
class CompilerProcess {
 public:
  /// `device` is the number in list_devices().
  CompilerProcess(const ProgramCache& cache, int device, std::span<const std::string> sources);
  ~CompilerProcess();
  CompilerProcess(const CompilerProcess&) = delete;
  CompilerProcess& operator=(const CompilerProcess&) = delete;

  void wait() const;

  /// Whether a compiler, perhaps another job's, was lately given this source and has not finished it.
  static bool is_in_hand(const ProgramCache& cache, const std::string& source);

 private:
  int output_ = -1;  // the pipe from it, which ends when it is done
};

}  // namespace aureole
