#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "core/output_file.hpp"

namespace aureole::ddscat {

/// ddscat.log_000 and the terminal. Only the root rank's does anything.
class Log {
 public:
  /// Makes the folder of the results.
  Log(std::filesystem::path folder, bool is_root, bool is_talkative);

  /// To the file alone.
  void record(std::string_view line);
  /// To the terminal too.
  void tell(std::string_view line);
  /// Each warning is given once.
  void warn(const std::string& warning);
  /// Ends with the words that scripts look for.
  void finish();

  const std::filesystem::path& folder() const { return folder_; }
  bool is_root() const { return file_.has_value(); }
  bool is_talkative() const { return is_talkative_; }

 private:
  std::filesystem::path folder_;
  bool is_talkative_;
  std::optional<OutputFile> file_;
  std::set<std::string> warnings_;
};

}  // namespace aureole::ddscat
