#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace aureole {

/// A file whose every failed write is an Error.
class OutputFile {
 public:
  enum class Mode {
    whole,    ///< Appears under its name only on close().
    durable,  ///< The same, and is on the disk by then.
    growing,  ///< Visible from the start.
  };

  explicit OutputFile(std::filesystem::path path, Mode mode = Mode::whole);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void flush();
  void close();

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_, written_;
  Mode mode_;
  std::FILE* file_;
};

/// A whole file at once.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// The name that an unfinished file would have got on close(); empty for any other file. A killed run leaves such
/// files.
std::string name_when_finished(const std::filesystem::path& path);

}  // namespace aureole
