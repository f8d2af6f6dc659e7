#include "ocl/compiler_process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace aureole {
namespace {

/// It is installed beside this module.
std::string compiler_path() {
  Dl_info module{};
  dladdr(reinterpret_cast<void*>(&compiler_path), &module);
  return std::filesystem::path(module.dli_fname).replace_filename("aureole_compiler");
}

}  // namespace

CompilerProcess::CompilerProcess(const ProgramCache& cache, int device, std::span<const std::string> sources) {
  std::vector<std::string> words{compiler_path(), std::to_string(device)};
  for (const std::string& source : sources) {
    words.push_back(cache.path(source, "cl"));
    if (!write_cached(words.back(), source)) return;
  }
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  output_ = ends[0];
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  for (const int unused : {STDIN_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, unused, "/dev/null", O_RDWR, 0);
  pid_t process = 0;
  if (posix_spawn(&process, arguments.front(), &files, nullptr, arguments.data(), environ) == 0)
    TEMP_FAILURE_RETRY(waitpid(process, nullptr, 0));  // only until it has gone into the background
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
}

CompilerProcess::~CompilerProcess() {
  if (output_ >= 0) close(output_);
}

void CompilerProcess::wait() const {
  char unwanted = 0;
  while (output_ >= 0 && TEMP_FAILURE_RETRY(read(output_, &unwanted, 1)) > 0) {
  }
}

bool CompilerProcess::is_in_hand(const ProgramCache& cache, const std::string& source) {
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(cache.path(source, "cl"), missing);
  return !missing && std::filesystem::file_time_type::clock::now() - written < std::chrono::minutes(1);
}

}  // namespace aureole
