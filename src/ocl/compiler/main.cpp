// aureole_compiler DEVICE FILE...: compiles each file of OpenCL C into the cache, and removes the file. It goes into
// the background, and closes its standard output when it is done. Only aureole starts it; see ocl/compiler_process.hpp.
#include <unistd.h>

#include <cstdio>

#include "ocl/program_cache.hpp"

int main(int argc, char** argv) try {
  using namespace aureole;
  const std::vector<std::string> words(argv + 1, argv + argc);
  constexpr int most_files = 1024;
  for (int file = STDERR_FILENO + 1; file < most_files; ++file) close(file);  // nobody is to wait for the run's pipes
  if (daemon(1, 1) != 0) return 1;
  const cl::Device device = list_devices().at(std::stoul(words.at(0)));
  const cl::Context context = open_context(device);
  const ProgramCache cache(device);
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string source = read_cached(words[i]);
    if (source.empty()) continue;  // another job's compiler has done it
    cache.store(source, cache.compile(context, source));
    std::remove(words[i].c_str());
  }
  close(STDOUT_FILENO);  // the driver takes its time to stop
  return 0;
} catch (const std::exception&) {
  return 1;  // the run then compiles for itself, and reports the cause
}
