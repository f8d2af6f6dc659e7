#include "io/output_folder.hpp"

#include <algorithm>

namespace aureole {

std::string OutputFolder::open_named(const std::filesystem::path& path, const std::vector<std::string>& replaceable) {
  path_ = path;
  std::string warning = clear_folder(path_, replaceable);
  log_.emplace(path_ / "log", OutputFile::Mode::growing);
  return warning;
}

void OutputFolder::open_numbered(const std::string& prefix, const std::string& rest) {
  path_ = make_numbered_folder(prefix, rest);
  log_.emplace(path_ / "log", OutputFile::Mode::growing);
}

void OutputFolder::note_failure(const std::string& message) {
  if (first_failure_.empty()) first_failure_ = message;
}

bool OutputFolder::guarded(const std::function<void()>& write) {
  if (!context_.job.is_root()) return false;
  try {
    write();
    return true;
  } catch (const Error& error) {
    note_failure(error.what());
    return false;
  }
}

void OutputFolder::log(std::string_view text) {
  if (!log_) return;
  guarded([&] {
    log_->write(text);
    log_->flush();
  });
}

void OutputFolder::close_log() {
  guarded([&] { log_->close(); });
  log_.reset();
}

void OutputFolder::save(const std::string& name, const std::function<void(const TextSink&)>& produce) {
  std::optional<OutputFile> file;
  guarded([&] { file.emplace(path_ / name); });
  produce([&](std::string_view text) {
    if (file && !guarded([&] { file->write(text); })) file.reset();
  });
  if (!file || !guarded([&] { file->close(); }) || std::ranges::count(files_, name) > 0) return;
  files_.push_back(name);
  on_new_file();
}

void OutputFolder::save(const std::string& name, const std::function<std::string()>& text) {
  std::string whole;
  if (guarded([&] { whole = text(); })) save(name, [&](const TextSink& sink) { sink(whole); });
}

void OutputFolder::save(const Rows& rows) {
  if (!context_.job.is_root()) return;
  Communicator alone;
  save(rows.name, [&](const TextSink& sink) { write_table(rows, context_.threads, alone, sink); });
}

void OutputFolder::save(std::span<const Export> exports, const Dataset& results) {
  for (const Export& each : exports) {
    guarded([&] {
      for (const auto& [name, bytes] : each.files(results)) save(name, [&](const TextSink& sink) { sink(bytes); });
    });
  }
}

}  // namespace aureole
