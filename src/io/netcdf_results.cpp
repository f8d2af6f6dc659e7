#include <fmt/ranges.h>
#include <netcdf.h>
#include <netcdf_mem.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

#include "core/error.hpp"
#include "io/netcdf_file.hpp"

namespace aureole {
namespace {

constexpr int netcdf_format_version = 1;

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
  void numbers(const std::string& name, const std::vector<std::string>& axes, const std::vector<double>& values,
               const std::string& units, const std::string& meaning) {
    const int id = variable(name, NC_DOUBLE, axes);
    attribute(id, "units", units);
    attribute(id, "long_name", meaning);
    numbers_.emplace_back(id, values.data());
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
  static std::mutex library;  // netCDF is not safe for threads
  const std::scoped_lock lock(library);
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
    file.numbers(array.name, axes, array.values, array.units, array.meaning);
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

}  // namespace

extern "C" NetcdfEncoder aureole_netcdf() { return encode_netcdf; }

}  // namespace aureole
