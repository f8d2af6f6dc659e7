#include "io/parameter_files.hpp"

#include <filesystem>

#include "core/text.hpp"
#include "core/text_reader.hpp"

namespace aureole {
namespace {

constexpr Index highest_stage = 20;

/// Keys are looked for in order; other lines are passed over.
class ParameterFile {
 public:
  explicit ParameterFile(const std::string& path) : file_(path) {}

  void open_section(std::string_view name) {
    do {
      if (!file_.next()) throw Error("{}: the section '{}:' is missing", file_.path(), name);
    } while (!file_.starts_with(std::string(name) + ":") && !(file_.starts_with(name) && file_.size() <= 2));
  }

  const TextReader& key(std::string_view name) {
    do {
      if (!file_.next()) throw Error("{}: the file ends before '{}='", file_.path(), name);
      if (file_.size() == 1 && file_.cell(0).ends_with(':')) file_.fail("'{}=' is missing above this section", name);
    } while (!file_.starts_with(name));
    return file_;
  }

  double real(std::string_view name) {
    if (key(name).size() > 2 && parse_real(file_.cell(2))) file_.fail("{} takes one value; use a decimal point", name);
    return file_.real(1);
  }

  Index integer(std::string_view name, Index low, Index high) {
    const Index value = key(name).integer(1);
    if (value < low || value > high) file_.fail("{} must be from {} to {}", name, low, high);
    return value;
  }

  /// Whether the value is the first word rather than the second.
  bool either(std::string_view name, std::string_view first, std::string_view second) {
    const std::string value = lower_case(key(name).cell(1));
    if (value != first && value != second) file_.fail("{} must be {} or {}", name, first, second);
    return value == first;
  }

  AngleRule rule(std::string_view section, bool polar) {
    open_section(section);
    AngleRule rule{.min = real("min"), .max = real("max"), .uniform_in_cosine = polar};
    if (rule.min > rule.max) file_.fail("max is less than min");
    if (polar && (rule.min < 0 || rule.max > 180)) file_.fail("{} must lie from 0 to 180 degrees", section);
    const Index lowest = rule.is_point() ? 0 : 1;
    rule.min_stage = int(integer("Jmin", lowest, highest_stage));
    rule.last_stage = int(integer("Jmax", lowest * rule.min_stage, highest_stage));
    rule.tolerance = real("eps");
    if (rule.tolerance < 0) file_.fail("eps must not be negative");
    rule.ends_equivalent = either("equiv", "true", "false");
    rule.periodic = either("periodic", "true", "false");
    return rule;
  }

  /// The columns of the rows of numbers after a key.
  std::vector<std::vector<double>> list(std::string_view name, Index rows, Index columns) {
    key(name);
    std::vector<std::vector<double>> values(columns);
    for (Index row = 0; row < rows; ++row) {
      if (!file_.next()) throw Error("{}: N={} is declared, but only {} {} follow", file_.path(), rows, row, name);
      if (file_.size() != columns) file_.fail("expected {} angles in row {} of {}", columns, row + 1, rows);
      for (Index column = 0; column < columns; ++column) values[column].push_back(file_.real(column));
    }
    return values;
  }

  std::vector<double> angles(std::string_view section);

  void require_at_most(Index count, Index limit, std::string_view what) const {
    if (count > limit)
      throw Error("{}: {} {} are asked for, above the limit of {}; lower N or Jmax", file_.path(), count, what, limit);
  }

 private:
  TextReader file_;
};

std::vector<double> spaced(double min, double max, Index count) {
  std::vector<double> angles(count);
  for (Index i = 0; i < count; ++i)
    angles[i] = count == 1 ? (min + max) / 2 : min + (max - min) * double(i) / double(count - 1);
  return angles;
}

std::vector<double> ParameterFile::angles(std::string_view section) {
  open_section(section);
  const bool range = either("type", "range", "values");
  const Index count = integer("N", 1, max_directions);
  if (!range) return list("values", count, 1).front();
  const double min = real("min"), max = real("max");
  if (min > max) file_.fail("max is less than min");
  return spaced(min, max, count);
}

std::optional<ParameterFile> open_if_present(const std::optional<std::string>& path, const std::string& usual) {
  if (!path && !std::filesystem::exists(usual)) return std::nullopt;
  return std::make_optional<ParameterFile>(path.value_or(usual));
}

}  // namespace

OrientationRule read_orientation_rule(const std::optional<std::string>& path) {
  auto file = open_if_present(path, "avg_params.dat");
  if (!file) return {.alpha = {}, .automatic = true};
  OrientationRule rule{file->rule("alpha", false), file->rule("beta", true), file->rule("gamma", false)};
  file->require_at_most(rule.alpha.nodes(), 4097, "values of alpha");
  file->require_at_most(rule.beta.nodes() * rule.gamma.nodes(), max_orientations, "orientations");
  return rule;
}

std::optional<SphereRule> read_sphere_rule(const std::optional<std::string>& path) {
  auto file = open_if_present(path, "alldir_params.dat");
  if (!file) return {};
  const SphereRule rule{file->rule("theta", true), file->rule("phi", false)};
  file->require_at_most(rule.theta.nodes() * rule.phi.nodes(), max_directions, "directions");
  return rule;
}

AngleGrid read_angle_grid(const std::optional<std::string>& path, bool integrates_phi) {
  auto file = open_if_present(path, "scat_params.dat");
  if (!file) return {spaced(0, 180, 91), spaced(0, 360, 61), false, {}};
  AngleGrid grid;
  grid.paired = file->either("global_type", "pairs", "grid");
  if (grid.paired) {
    if (integrates_phi) throw Error("-phi_integr needs global_type=grid in {}", path.value_or("scat_params.dat"));
    const auto columns = file->list("pairs", file->integer("N", 1, max_directions), 2);
    return {columns[0], columns[1], true, {}};
  }
  grid.theta = file->angles("theta");
  if (integrates_phi) grid.phi_rule = file->rule("phi_integr", false);
  if (!integrates_phi) grid.phi = file->angles("phi");
  file->require_at_most(std::ssize(grid.theta) * (integrates_phi ? grid.phi_rule.nodes() : std::ssize(grid.phi)),
                        max_directions, "directions");
  return grid;
}

}  // namespace aureole
