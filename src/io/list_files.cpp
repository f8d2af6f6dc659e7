#include "io/list_files.hpp"

#include "core/number_rows.hpp"
#include "io/parameter_files.hpp"

namespace aureole {
namespace {

constexpr int weight_slot = 3;

constexpr TableQuantity orientation_quantities[] = {
    {"alpha", "alpha", 0, Dimension::angle},
    {"beta", "beta", 1, Dimension::angle},
    {"gamma", "gamma", 2, Dimension::angle},
    {"weight", "weight weights w wt probability prob p", weight_slot},
};

constexpr TableQuantity point_quantities[] = {
    {"x", "x", 0, Dimension::length}, {"y", "y", 1, Dimension::length}, {"z", "z", 2, Dimension::length}};

}  // namespace

OrientationRule listed_orientations(std::vector<OrientationRule::Listed> listed, const std::string& source) {
  if (std::ssize(listed) > max_orientations)
    throw Error("{}: at most {} orientations may be listed", source, max_orientations);
  double total = 0;
  for (const auto& [angles, weight] : listed) {
    if (!std::isfinite(angles.alpha + angles.beta + angles.gamma)) throw Error("{}: an angle is not finite", source);
    if (weight < 0) throw Error("{}: a weight must not be negative", source);
    total += weight;
  }
  if (!std::isnormal(total)) throw Error("{}: the weights add up to {:g}", source, total);
  for (auto& entry : listed) entry.weight /= total;
  return {.alpha = {.max = 0}, .listed = std::move(listed)};
}

OrientationRule parse_orientation_list(Args& args) {
  TextReader file(args.word("filename"));
  NumberRows rows(
      file, {orientation_quantities, 3, {"alpha beta gamma", "alpha beta gamma weight"}, "alpha beta gamma weight"});
  std::vector<OrientationRule::Listed> listed;
  while (std::ssize(listed) <= max_orientations && rows.next()) {
    const double weight = rows.has(weight_slot) ? rows[weight_slot] : 1;
    if (weight < 0) file.fail("a weight must not be negative");
    listed.push_back({{rows[0], rows[1], rows[2]}, weight});
  }
  args.note(rows.reading());
  return listed_orientations(std::move(listed), file.path());
}

FieldPoints parse_point_list(Args& args) {
  TextReader file(args.word("filename"));
  NumberRows rows(file, {point_quantities, 3, {"x y z"}, "x y z"});
  FieldPoints list;
  while (rows.next()) {
    if (std::ssize(list.points) == max_field_points) file.fail("at most 20 million points may be asked for");
    list.points.push_back({rows[0], rows[1], rows[2]});
  }
  args.note(rows.reading());
  return list;
}

}  // namespace aureole
