#include <fmt/ranges.h>
#include <netcdf.h>
#include <netcdf_mem.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <ranges>
#include <utility>

#include "core/error.hpp"
#include "core/file_bytes.hpp"
#include "io/netcdf_file.hpp"
#include "results/role.hpp"

namespace aureole {
namespace {

constexpr int netcdf_format_version = 1;

/// netCDF is not safe for threads.
std::unique_lock<std::mutex> lock_library() {
  static std::mutex library;
  return std::unique_lock(library);
}

void check_netcdf(int status) {
  if (status != NC_NOERR) throw Error("cannot make results.nc: {}", nc_strerror(status));
}

/// A netCDF-4 file in memory.
class NetcdfFile {
 public:
  NetcdfFile() { check_netcdf(nc_create_mem("results.nc", NC_NETCDF4, 0, &id_)); }
  ~NetcdfFile() {
    if (id_ >= 0) nc_abort(id_);
  }
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;

  void attribute(int variable, const char* name, const std::string& text) const {
    if (!text.empty()) check_netcdf(nc_put_att_text(id_, variable, name, text.size(), text.data()));
  }
  void attribute(const char* name, int value) const {
    check_netcdf(nc_put_att_int(id_, NC_GLOBAL, name, NC_INT, 1, &value));
  }
  void dimension(const std::string& name, Index size) {
    check_netcdf(nc_def_dim(id_, name.c_str(), size, &dimensions_[name]));
  }
  int variable(const std::string& name, nc_type type, const std::vector<std::string>& axes) const {
    std::vector<int> ids;
    ids.reserve(axes.size());
    for (const std::string& axis : axes) ids.push_back(dimensions_.at(axis));
    int variable = 0;
    check_netcdf(nc_def_var(id_, name.c_str(), type, int(ids.size()), ids.data(), &variable));
    return variable;
  }
  /// The values must live until bytes() is called. Writing them only then saves the library a flush for each.
  int numbers(const std::string& name, const std::vector<std::string>& axes, const std::vector<double>& values,
              const std::string& units, const std::string& meaning, nc_type type = NC_DOUBLE) {
    const int id = variable(name, type, axes);
    attribute(id, "units", units);
    attribute(id, "long_name", meaning);
    numbers_.emplace_back(id, values.data());
    return id;
  }
  void texts(const std::string& name, const std::vector<std::string>& axes, std::vector<std::string> values) {
    texts_.emplace_back(variable(name, NC_STRING, axes), std::move(values));
  }

  std::string bytes() {
    for (const auto& [variable, values] : numbers_) check_netcdf(nc_put_var_double(id_, variable, values));
    for (const auto& [variable, values] : texts_) {
      std::vector<const char*> pointers;
      for (const std::string& value : values) pointers.push_back(value.c_str());
      check_netcdf(nc_put_var_string(id_, variable, pointers.data()));
    }
    NC_memio image{};
    check_netcdf(nc_close_memio(std::exchange(id_, -1), &image));
    const std::unique_ptr<void, decltype(&std::free)> owner(image.memory, std::free);
    return {static_cast<const char*>(image.memory), image.size};
  }

 private:
  int id_ = -1;
  std::map<std::string, int> dimensions_;
  std::vector<std::pair<int, const double*>> numbers_;
  std::vector<std::pair<int, std::vector<std::string>>> texts_;
};

std::string encode_netcdf(const Dataset& results, const std::map<std::string, std::string>& attributes) {
  const auto lock = lock_library();
  NetcdfFile file;
  file.attribute("aureole_format_version", netcdf_format_version);
  file.attribute("swept_axes", int(results.swept_axes));
  for (const auto& [name, text] : attributes) file.attribute(NC_GLOBAL, name.c_str(), text);
  for (const Axis& axis : results.axes) {
    file.dimension(axis.name, axis.size);
    if (!axis.values.empty()) file.numbers(axis.name, {axis.name}, axis.values, axis.units, "");
  }
  if (std::ranges::any_of(results.arrays, &Array::is_complex)) {
    file.dimension("part", 2);
    file.texts("part", {"part"}, {"re", "im"});
  }
  for (const Array& array : results.arrays) {
    std::vector<std::string> axes = array.axes;
    if (array.is_complex) axes.emplace_back("part");
    file.attribute(file.numbers(array.name, axes, array.values, array.units, array.meaning), "role", role_of(array));
    if (!array.errors.empty())
      file.numbers(array.name + "_error", axes, array.errors, array.units, "Estimated error of " + array.name);
  }
  if (results.swept_axes > 0) {
    std::vector<std::string> axes, texts;
    for (const Axis& axis : results.swept()) axes.push_back(axis.name);
    for (const auto& warnings : results.point_warnings) texts.push_back(fmt::format("{}", fmt::join(warnings, "\n")));
    file.texts("warnings", axes, std::move(texts));
  }
  return file.bytes();
}

std::string encode_plainly(const Dataset& arrays, const std::map<std::string, std::string>& texts,
                           const std::map<std::string, int>& numbers) {
  const auto lock = lock_library();
  NetcdfFile file;
  for (const auto& [name, text] : texts) file.attribute(NC_GLOBAL, name.c_str(), text);
  for (const auto& [name, number] : numbers) file.attribute(name.c_str(), number);
  for (const Axis& axis : arrays.axes) file.dimension(axis.name, axis.size);
  for (const Array& array : arrays.arrays) {
    file.numbers(array.name, array.axes, array.values, array.units, array.meaning,
                 array.rule == Rule::count ? NC_INT : NC_DOUBLE);
  }
  return file.bytes();
}

/// A file that encode_netcdf wrote.
class StoredFile {
 public:
  /// The library is given the bytes, since it would take some paths for addresses on the network.
  explicit StoredFile(std::string path) : path_(std::move(path)), bytes_(bytes_of(path_)) {
    check(nc_open_mem("results.nc", NC_NOWRITE, bytes_.size(), bytes_.data(), &id_));
  }
  ~StoredFile() { nc_close(id_); }
  StoredFile(const StoredFile&) = delete;
  StoredFile& operator=(const StoredFile&) = delete;

  StoredTable table() const {
    if (number("aureole_format_version") != netcdf_format_version)
      throw Error("{} is not aureole's file of results, in version {}", path_, netcdf_format_version);
    Dataset results;
    results.swept_axes = number("swept_axes");
    int dimensions = 0, variables = 0;
    check(nc_inq(id_, &dimensions, &variables, nullptr, nullptr));
    for (int i = 0; i < dimensions; ++i) results.axes.push_back(axis(i));
    if (results.swept_axes < 0 || results.swept_axes > dimensions) check(NC_EBADDIM);
    for (int i = 0; i < variables; ++i) read(i, results);
    attach_errors(results);
    std::erase_if(results.axes, [](const Axis& axis) { return axis.name == "part"; });
    results.warnings = lines_of(text(NC_GLOBAL, "warnings"));
    return {std::move(results), path_, text(NC_GLOBAL, "history")};
  }

 private:
  using Name = std::array<char, NC_MAX_NAME + 1>;

  static std::vector<std::string> lines_of(std::string_view text) {
    return text | std::views::split('\n') | std::ranges::to<std::vector<std::string>>();
  }
  /// The file does not keep the order of its variables, so this waits until all are read.
  static void attach_errors(Dataset& results) {
    for (Array& array : results.arrays) {
      Array* errors = results.find(array.name + "_error");
      if (errors != nullptr && errors->values.size() == array.values.size()) array.errors.swap(errors->values);
    }
    std::erase_if(results.arrays, [](const Array& array) { return array.values.empty(); });
  }
  void check(int status) const {
    if (status != NC_NOERR) throw Error("cannot read {}: {}", path_, nc_strerror(status));
  }
  /// These two give 0 or nothing for an attribute that is not there.
  int number(const char* name) const {
    std::size_t count = 0;
    int value = 0;
    if (nc_inq_attlen(id_, NC_GLOBAL, name, &count) == NC_NOERR && count == 1)
      check(nc_get_att_int(id_, NC_GLOBAL, name, &value));
    return value;
  }
  std::string text(int variable, const char* name) const {
    std::size_t size = 0;
    if (nc_inq_attlen(id_, variable, name, &size) != NC_NOERR) return "";
    std::string value(size, ' ');
    return nc_get_att_text(id_, variable, name, value.data()) == NC_NOERR ? value : "";
  }
  Axis axis(int dimension) const {
    Name name{};
    std::size_t size = 0;
    check(nc_inq_dim(id_, dimension, name.data(), &size));
    return Axis::counting(name.data(), Index(size));
  }

  /// A variable is an axis's coordinates, an array, or the points' warnings.
  void read(int variable, Dataset& results) const {
    Name name{};
    nc_type type = NC_NAT;
    int rank = 0;
    std::array<int, NC_MAX_VAR_DIMS> dimensions{};
    check(nc_inq_var(id_, variable, name.data(), &type, &rank, dimensions.data(), nullptr));
    Array array{{name.data(), text(variable, "units"), text(variable, "long_name")}};
    for (const int dimension : std::span(dimensions).first(rank)) array.axes.push_back(axis(dimension).name);
    const Index count = results.value_count(array);
    if (count > std::ssize(bytes_)) check(NC_EVARSIZE);
    if (type == NC_STRING && array.name == "warnings") {
      std::vector<char*> texts(count);
      check(nc_get_var_string(id_, variable, texts.data()));
      for (const char* each : texts) results.point_warnings.push_back(lines_of(each != nullptr ? each : ""));
      nc_free_string(texts.size(), texts.data());
    }
    if (type != NC_DOUBLE) return;
    array.values.resize(count);
    check(nc_get_var_double(id_, variable, array.values.data()));
    if (rank == 1 && array.axes.front() == array.name) {
      results.axes.at(dimensions.front()) = Axis::of(array.name, array.units, std::move(array.values));
    } else {
      array.is_complex = std::erase(array.axes, "part") > 0;
      set_role(array, text(variable, "role"));
      results.set(std::move(array));
    }
  }

  std::string path_, bytes_;
  int id_ = -1;
};

StoredTable read_table(const std::string& path) {
  const auto lock = lock_library();
  return StoredFile(path).table();
}

}  // namespace

/// The library starts up here, where a run can have that done on the side.
extern "C" const NetcdfPart* aureole_netcdf() {
  const auto lock = lock_library();
  nc_initialize();  // a failure shows again when a file is opened
  static constexpr NetcdfPart part{encode_netcdf, encode_plainly, read_table};
  return &part;
}

}  // namespace aureole
