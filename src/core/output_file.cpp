#include "core/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <utility>

#include "core/error.hpp"

namespace aureole {
namespace {

namespace fs = std::filesystem;

/// Removes what killed runs left of this file. Another run may be writing it now, so only idle ones go.
void remove_abandoned_attempts(const fs::path& path) {
  const auto idle_since = fs::file_time_type::clock::now() - std::chrono::minutes(1);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path, ignored).parent_path(), ignored)) {
    if (name_when_finished(entry) == path.filename() && entry.last_write_time(ignored) < idle_since)
      fs::remove(entry, ignored);
  }
}

}  // namespace

std::string name_when_finished(const fs::path& path) {
  const std::string name = path.stem().stem();  // of .<name>.<process>.partial
  return path.extension() == ".partial" && name.starts_with('.') ? name.substr(1) : "";
}

OutputFile::OutputFile(std::filesystem::path path, Mode mode) : path_(std::move(path)), written_(path_), mode_(mode) {
  if (mode == Mode::durable) remove_abandoned_attempts(path_);
  if (mode != Mode::growing)
    written_.replace_filename(fmt::format(".{}.{}.partial", path_.filename().string(), getpid()));
  file_ = std::fopen(written_.c_str(), "wb");
  check(file_ != nullptr);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!written_.empty() && mode_ != Mode::growing) std::remove(written_.c_str());
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

void OutputFile::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void OutputFile::flush() { check(std::fflush(file_) == 0); }

void OutputFile::close() {
  flush();
  if (mode_ == Mode::durable) check(fsync(fileno(file_)) == 0);
  check(std::fclose(std::exchange(file_, nullptr)) == 0);
  if (mode_ != Mode::growing) check(std::rename(written_.c_str(), path_.c_str()) == 0);
  written_.clear();
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.close();
}

}  // namespace aureole
