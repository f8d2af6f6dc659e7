// The format is in doc/files.md.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>

#include "jobs/checkpoint_store.hpp"
#include "parallel/communicator.hpp"

namespace aureole {

/// A stable 64-bit hash, in hexadecimal.
std::string fingerprint(std::string_view bytes);

/// Replaces the file atomically. Collective; the root writes. Returns, on every rank, why it failed; empty if it did
/// not.
std::string write_checkpoint(const std::filesystem::path& path, const std::string& identity, bool resumes_by_itself,
                             std::span<const CheckpointStore::Entry> entries, Communicator& ranks);

/// It stays open, and so readable when a newer checkpoint has taken its name.
class CheckpointFile {
 public:
  /// Throws if the file is of a later version or another problem.
  CheckpointFile(std::filesystem::path path, const std::string& identity);

  /// Throws if it is damaged.
  void verify() const;
  const std::filesystem::path& path() const { return path_; }
  int version() const { return version_; }
  bool resumes_by_itself() const { return resumes_by_itself_; }
  std::vector<double> read(const std::string& name, Range part) const;

 private:
  std::filesystem::path path_;
  mutable std::ifstream file_;
  int version_ = 0;
  bool resumes_by_itself_ = false;
  std::map<std::string, Range> entries_;  // in numbers after the header
  Index header_bytes_ = 0;
};

}  // namespace aureole
