// The format is in doc/files.md.
#pragma once

#include <filesystem>
#include <map>

#include "jobs/checkpoint_store.hpp"
#include "parallel/communicator.hpp"

namespace aureole {

/// A stable 64-bit hash, in hexadecimal.
std::string fingerprint(std::string_view bytes);

/// Replaces the file atomically. Collective; the root writes.
void write_checkpoint(const std::filesystem::path& path, const std::string& identity, bool resumes_by_itself,
                      std::span<const CheckpointStore::Entry> entries, Communicator& ranks);

class CheckpointFile {
 public:
  /// Throws if the file is of another version or problem or, with `verify`, damaged.
  CheckpointFile(std::filesystem::path path, const std::string& identity, bool verify);

  bool resumes_by_itself() const { return resumes_by_itself_; }
  std::vector<double> read(const std::string& name, Range part) const;

 private:
  std::filesystem::path path_;
  bool resumes_by_itself_ = false;
  std::map<std::string, Range> entries_;  // in numbers after the header
  Index header_bytes_ = 0;
};

}  // namespace aureole
