#include "io/list_files.hpp"

#include "core/number_rows.hpp"
#include "io/parameter_files.hpp"

namespace aureole {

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
  const std::string path = args.word("filename");
  std::vector<OrientationRule::Listed> listed;
  NumberRows rows(path, {"alpha", "beta", "gamma", "weight|w"}, 3);
  while (std::ssize(listed) <= max_orientations && rows.next()) {
    const double weight = rows.has(3) ? rows[3] : 1;
    if (weight < 0) rows.file().fail("a weight must not be negative");
    listed.push_back({{rows[0], rows[1], rows[2]}, weight});
  }
  return listed_orientations(std::move(listed), path);
}

FieldPoints parse_point_list(Args& args) {
  FieldPoints list;
  for (NumberRows rows(args.word("filename"), {"x", "y", "z"}, 3); rows.next();) {
    if (std::ssize(list.points) == max_field_points) rows.file().fail("at most 20 million points may be asked for");
    list.points.push_back({rows[0], rows[1], rows[2]});
  }
  return list;
}

}  // namespace aureole
