#pragma once

#include "core/output_file.hpp"
#include "io/exports.hpp"
#include "io/result_files.hpp"
#include "io/run_folder.hpp"

namespace aureole {

/// The files of a run. All ranks make the calls, and the root writes. A failed write does not stop the run, whose
/// results are still printed; the first failure is kept for its end.
class OutputFolder {
 public:
  explicit OutputFolder(const Context& context) : context_(context) {}

  /// These two are for the root. The first returns a warning, if one is due.
  std::string open_named(const std::filesystem::path& path, const std::vector<std::string>& replaceable);
  void open_numbered(const std::string& prefix, const std::string& rest);
  void lock(const std::filesystem::path& path) { lock_.emplace(path); }
  const std::filesystem::path& path() const { return path_; }

  void log(std::string_view text);
  void close_log();

  /// All ranks run `produce`; the root's sink goes to the file.
  void save(const std::string& name, const std::function<void(const TextSink&)>& produce);
  /// For a text or a table that the root has whole. Other ranks do not call `text`.
  void save(const std::string& name, const std::function<std::string()>& text);
  void save(const Rows& rows);
  void save(std::span<const Export> exports, const Dataset& results);

  /// The names of the files that were written.
  const std::vector<std::string>& files() const { return files_; }
  /// Empty if there was none.
  const std::string& first_failure() const { return first_failure_; }
  void note_failure(const std::string& message);
  /// Is called when the list of files has grown.
  std::function<void()> on_new_file = [] {};

 private:
  /// Whether the write was made.
  bool guarded(const std::function<void()>& write);

  const Context& context_;
  std::filesystem::path path_;
  std::optional<FolderLock> lock_;
  std::optional<OutputFile> log_;
  std::vector<std::string> files_{"log", "results.json"};
  std::string first_failure_;
};

}  // namespace aureole
