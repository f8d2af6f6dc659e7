#include "cli/ranks.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "io/version.hpp"
#include "parallel/launcher.hpp"

namespace aureole {
namespace {

std::string program_name(const std::vector<std::string>& words) {
  return std::filesystem::path(words.front()).filename();
}

/// Empty if the path is not that of a plain file.
std::string digest_of_file(const std::string& path) {
  if (std::error_code unreadable; !std::filesystem::is_regular_file(path, unreadable)) return "";
  std::ifstream file(path, std::ios::binary);
  std::string chunk(1 << 20, '\0'), digest = "file";
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
    digest = std::to_string(std::hash<std::string>()(digest.append(chunk, 0, file.gcount())));
  return digest;
}

std::string on_root(std::string text, Communicator& ranks) {
  ranks.broadcast(text);
  return text;
}

bool is_common(const std::string& text, Communicator& ranks) { return ranks.all(on_root(text, ranks) == text); }

/// Nodes may mount a shared folder under different paths, but it keeps its inode.
bool share_working_folder(Communicator& ranks) {
  struct stat status{};
  stat(".", &status);
  std::error_code deleted;
  return is_common(std::filesystem::current_path(deleted), ranks) || is_common(std::to_string(status.st_ino), ranks);
}

/// Ranks on unlike nodes may differ in these options, each of which has one argument.
std::vector<std::string> less_hardware(std::span<const std::string> arguments) {
  constexpr std::array hardware{"-threads", "-backend", "-gpu"};
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (std::ranges::count(hardware, arguments[i]) > 0) {
      ++i;
    } else {
      kept.push_back(arguments[i]);
    }
  }
  return kept;
}

[[noreturn]] void refuse_ranks(std::string_view difference) {
  throw Error(
      "the ranks of an MPI job solve one problem together, but these have {}. To run separate problems under "
      "one launcher, add -no_mpi",
      difference);
}

}  // namespace

std::unique_ptr<Communicator> ranks_for(const std::vector<std::string>& words) {
  const std::string name = program_name(words);
  const bool is_serial_adda = name.starts_with("adda") && !name.starts_with("adda_mpi");
  if (is_serial_adda || std::ranges::count(words, "-no_mpi") > 0) return std::make_unique<Communicator>();
  std::unique_ptr<Communicator> ranks = join_job();
  if (const Index tasks = launched_tasks().value_or(1); tasks > ranks->size()) {
    fmt::print(
        stderr,
        "WARNING: the launcher started {} tasks, but MPI does not connect them, so each solves the whole problem. "
        "Use srun --mpi=pmix, or the mpirun of the MPI that aureole was built with. If the tasks are meant to "
        "be separate, add -no_mpi\n",
        tasks);
  }
  return ranks;
}

void require_one_problem(const std::vector<std::string>& words, Communicator& ranks) {
  if (ranks.size() == 1) return;
  if (!is_common(version(), ranks)) refuse_ranks("different versions of aureole");
  const auto arguments = std::span(words).subspan(1);
  if (!is_common(fmt::format("{}\n{}", program_name(words), fmt::join(less_hardware(arguments), "\n")), ranks))
    refuse_ranks("different command lines");
  if (!share_working_folder(ranks)) refuse_ranks("different working folders");
  // Any word may name an input. A rank that lacks one says so when it comes to read it.
  for (const std::string& word : arguments) {
    const std::string own = digest_of_file(word), first = on_root(own, ranks);
    if (ranks.any(!own.empty() && !first.empty() && own != first)) refuse_ranks("different files named " + word);
  }
  // These are read without being named, if they exist.
  for (const std::string name : {"avg_params.dat", "alldir_params.dat", "scat_params.dat"}) {
    if (!is_common(digest_of_file(name), ranks)) refuse_ranks("different files named " + name);
  }
}

}  // namespace aureole
