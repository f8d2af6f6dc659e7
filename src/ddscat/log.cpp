#include "ddscat/log.hpp"

#include "core/error.hpp"

namespace aureole::ddscat {

Log::Log(std::filesystem::path folder, bool is_root, bool is_talkative)
    : folder_(std::move(folder)), is_talkative_(is_root && is_talkative) {
  if (!is_root) return;
  if (std::error_code error; !std::filesystem::create_directories(folder_, error) && error)
    throw Error("-dir: cannot make the folder {}: {}", folder_.string(), error.message());
  file_.emplace(folder_ / "ddscat.log_000", OutputFile::Mode::growing);
}

void Log::record(std::string_view line) {
  if (!file_) return;
  file_->write(fmt::format(">DDSCAT {}\n", line));
  file_->flush();
}

void Log::tell(std::string_view line) {
  record(line);
  if (is_talkative_) fmt::print("{}\n", line);
}

void Log::warn(const std::string& warning) {
  if (!file_ || !warnings_.insert(warning).second) return;
  record("WARNING: " + warning);
  fmt::print(stderr, "WARNING: {}\n", warning);
}

void Log::finish() {
  record("normal termination");
  if (file_) file_->close();
}

}  // namespace aureole::ddscat
