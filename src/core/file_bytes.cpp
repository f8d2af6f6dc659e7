#include "core/file_bytes.hpp"

#include <fstream>
#include <sstream>

#include "core/error.hpp"
#include "core/text_reader.hpp"

namespace aureole {

std::string bytes_of(const std::string& path) {
  const TextReader check(path);  // names a file that cannot be opened
  std::ostringstream stream;
  stream << std::ifstream(path, std::ios::binary).rdbuf();
  std::string bytes = std::move(stream).str();
  if (bytes.empty()) throw Error("{}: the file is empty", path);
  return bytes;
}

}  // namespace aureole
