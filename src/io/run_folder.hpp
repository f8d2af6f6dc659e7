#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace aureole {

/// Makes `<prefix><number>_<rest>` in the working folder, with the next free number from the file ExpCount.
std::filesystem::path make_numbered_folder(const std::string& prefix, const std::string& rest);

/// Makes a folder and its parents, and keeps other runs out of it while this lives. Throws if one is there now.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// Readies a locked folder for a new run. Results listed in `replaceable` are removed, and so are unfinished ones; any
/// others are moved into a subfolder. Returns a warning, if one is due.
std::string clear_folder(const std::filesystem::path& folder, const std::vector<std::string>& replaceable);

}  // namespace aureole
