#include "io/checkpoint_file.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/error.hpp"
#include "core/output_file.hpp"

namespace aureole {
namespace {

constexpr int checkpoint_version = 2;
constexpr Index checksum_bytes = 16, piece_bytes = 1 << 24;
static_assert(std::endian::native == std::endian::little);

class Checksum {
 public:
  Checksum() { XXH64_reset(&state_, 0); }
  void add(std::string_view bytes) { XXH64_update(&state_, bytes.data(), bytes.size()); }
  std::string text() const { return fmt::format("{:016x}", XXH64_digest(&state_)); }

 private:
  XXH64_state_t state_{};
};

bool is_intact(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  Checksum checksum;
  std::string piece;
  for (Index left = Index(std::filesystem::file_size(path)) - checksum_bytes; left > 0 && file;
       left -= std::ssize(piece)) {
    piece.resize(std::min(left, piece_bytes));
    file.read(piece.data(), std::ssize(piece));
    checksum.add(piece);
  }
  piece.resize(checksum_bytes);
  return file.read(piece.data(), checksum_bytes) && piece == checksum.text();
}

}  // namespace

std::string fingerprint(std::string_view bytes) {
  Checksum checksum;
  checksum.add(bytes);
  return checksum.text();
}

std::string write_checkpoint(const std::filesystem::path& path, const std::string& identity, bool resumes_by_itself,
                             std::span<const CheckpointStore::Entry> entries, Communicator& ranks) {
  nlohmann::ordered_json header{{"aureole_checkpoint", checkpoint_version},
                                {"problem", fingerprint(identity)},
                                {"resumes_by_itself", resumes_by_itself},
                                {"entries", nlohmann::json::array()}};
  for (const auto& [name, numbers] : entries)
    header["entries"].push_back({{"name", name}, {"count", Index(ranks.total(double(numbers.size())))}});
  std::optional<OutputFile> file;
  Checksum checksum;
  std::string failure;
  const auto attempt = [&](const std::function<void()>& write) {  // after a failure the root must still take its part
    try {
      if (ranks.is_root() && failure.empty()) write();
    } catch (const Error& error) {
      failure = error.what();
    }
  };
  const auto append = [&](std::string_view bytes) {
    checksum.add(bytes);
    attempt([&] { file->write(bytes); });
  };
  attempt([&] { file.emplace(path, OutputFile::Mode::durable); });
  append(header.dump() + "\n");
  for (const auto& [name, numbers] : entries) {
    const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
    std::vector<std::string_view> pieces;
    for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) pieces.push_back(bytes.substr(at, piece_bytes));
    ranks.stream_to_root(pieces, append);
  }
  attempt([&] {
    file->write(checksum.text());
    file->close();
  });
  ranks.broadcast(failure);
  return failure;
}

CheckpointFile::CheckpointFile(std::filesystem::path path, const std::string& identity)
    : path_(std::move(path)), file_(path_, std::ios::binary) {
  std::string line;
  if (!std::getline(file_, line)) throw Error("cannot read the checkpoint {}", path_.string());
  header_bytes_ = std::ssize(line) + 1;
  try {
    const auto header = nlohmann::json::parse(line);
    version_ = header.at("aureole_checkpoint");
    if (version_ > checkpoint_version)
      throw Error("the checkpoint {} is from a later version of aureole", path_.string());
    if (header.at("problem") != fingerprint(identity))
      throw Error("the checkpoint {} is of another problem", path_.string());
    resumes_by_itself_ = header.at("resumes_by_itself");
    Index end = 0;
    for (const auto& entry : header.at("entries")) {
      const Index begin = end;
      entries_[entry.at("name")] = {begin, end += entry.at("count").get<Index>()};
    }
  } catch (const nlohmann::json::exception&) {
    throw Error("the checkpoint {} is damaged", path_.string());
  }
}

void CheckpointFile::verify() const {
  if (!is_intact(path_)) throw Error("the checkpoint {} is damaged", path_.string());
}

std::vector<double> CheckpointFile::read(const std::string& name, Range part) const {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return {};
  std::vector<double> numbers(std::max<Index>(0, std::min(part.end, entry->second.size()) - part.begin));
  file_.seekg(header_bytes_ + Index(sizeof(double)) * (entry->second.begin + part.begin));
  if (!file_.read(reinterpret_cast<char*>(numbers.data()), Index(sizeof(double) * numbers.size()))) {
    throw Error("cannot read the checkpoint {}", path_.string());
  }
  return numbers;
}

}  // namespace aureole
