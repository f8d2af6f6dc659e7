#include "shapes/scene.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <map>
#include <ranges>
#include <sstream>

#include "core/file_bytes.hpp"
#include "core/text.hpp"
#include "shapes/axes.hpp"
#include "shapes/cell_bodies.hpp"
#include "shapes/compose.hpp"
#include "shapes/extrusion.hpp"
#include "shapes/offsets.hpp"
#include "shapes/probing.hpp"
#include "shapes/random_shape.hpp"
#include "shapes/scene_entry.hpp"

namespace aureole {
namespace {

constexpr Index scene_version = 1;
/// A list may refer to itself, or to another many times.
constexpr int deepest_nesting = 200, most_bodies = 100'000;

using Words = std::vector<std::string>;

/// The shape of -shape with these numbers, with this extent along x.
Shape built_in(const std::string& name, const std::vector<double>& numbers, double size) {
  Words words{name};
  for (const double number : numbers) words.push_back(fmt::format("{}", number));
  Args args("shape", words);
  Shape shape = make_shape(args);
  shape.own_size = size;
  return shape;
}

double diameter_in(const SceneEntry& entry) {
  if (entry.find("radius").has_value() == entry.find("diameter").has_value())
    entry.fail("give either the radius or the diameter");
  return entry.find("radius") ? 2 * entry["radius"].positive() : entry["diameter"].positive();
}

Vec3 positive_vector(const SceneEntry& entry) {
  for (const SceneEntry& item : entry.items()) item.positive();
  return entry.vector();
}

Shape scene_sphere(const SceneEntry& entry) {
  entry.allow_only({"radius", "diameter"});
  return built_in("sphere", {}, diameter_in(entry));
}

Shape scene_ellipsoid(const SceneEntry& entry) {
  entry.allow_only({"radii"});
  const Vec3 radii = positive_vector(entry["radii"]);
  return built_in("ellipsoid", {radii.y / radii.x, radii.z / radii.x}, 2 * radii.x);
}

Shape scene_box(const SceneEntry& entry) {
  entry.allow_only({"sides"});
  const Vec3 sides = positive_vector(entry["sides"]);
  return built_in("box", {sides.y / sides.x, sides.z / sides.x}, sides.x);
}

Shape scene_rod(const SceneEntry& entry) {
  entry.allow_only({"length", "radius", "diameter"});
  const double diameter = diameter_in(entry), ends = entry.key() == "capsule" ? 1 : 0;
  const double straight = entry["length"].positive() / diameter - ends;
  if (straight < 0) entry.fail("the length, which includes the round ends, must be at least the diameter");
  return built_in(entry.key(), {straight}, diameter);
}

Shape scene_prism(const SceneEntry& entry) {
  entry.allow_only({"sides", "edge", "length"});
  const Index sides = entry["sides"].integer(3, 1000);
  const double circumradius = entry["edge"].positive() / (2 * std::sin(pi / double(sides)));
  const double apothem = circumradius * std::cos(pi / double(sides));
  const double size = apothem + (sides % 2 == 1 ? circumradius : apothem);
  Shape shape = built_in("prism", {double(sides), entry["length"].positive() / size}, size);
  shape.centre.x = apothem - size / 2;
  return shape;
}

Shape scene_polygon(const SceneEntry& entry) {
  entry.allow_only({"corners", "length"});
  Extrusion body{.corners = {}, .half_height = entry["length"].positive() / 2};
  for (const SceneEntry& corner : entry["corners"].items())
    body.corners.emplace_back(corner.reals(2)[0], corner.reals(2)[1]);
  if (const auto fault = fault_of_polygon(body.corners)) entry["corners"].fail(*fault);
  return extruded(std::move(body));
}

constexpr std::array<std::pair<std::string_view, Shape (*)(const SceneEntry&)>, 7> scene_solids{{
    {"sphere", scene_sphere},
    {"ellipsoid", scene_ellipsoid},
    {"box", scene_box},
    {"cylinder", scene_rod},
    {"capsule", scene_rod},
    {"prism", scene_prism},
    {"polygon", scene_polygon},
}};

Axes axis_in(const SceneEntry& entry) {
  const std::map<std::string, Vec3> named{{"x", unturned[0]}, {"y", unturned[1]}, {"z", unturned[2]}};
  if (entry.is_list() ? entry.vector() == Vec3{} : !named.contains(lower_case(entry.text())))
    entry.fail("expected x, y, z or a direction such as [1, 1, 0]");
  return axes_along(entry.is_list() ? entry.vector() : named.at(lower_case(entry.text())));
}

class SceneBuilder {
 public:
  SceneBuilder(const std::string& path, const std::vector<Shape>& given, std::uint64_t seed)
      : folder_(std::filesystem::path(path).parent_path()), given_(given), seed_(seed) {}

  Shape build(const SceneEntry& scene) {
    Shape shape = with_domains(join(scene["bodies"], {}, 0));
    shape.name = "scene";
    shape.warnings = warnings_;
    // Bodies are told apart by their axes only until the materials are known; see settle_shape.
    const Symmetry& known = shape.symmetry;
    if (!known.mirror_x && !known.mirror_y && !known.mirror_z) shape.symmetry = find_symmetry(shape);
    return shape;
  }

  bool is_random() const { return draws_ > 0; }

 private:
  /// What a domain is made of: material `number` of -m, or else a named one.
  struct Filling {
    int number = 0;
    Words name = {};
    friend bool operator==(const Filling&, const Filling&) = default;
  };
  using Fillings = std::vector<Filling>;
  struct Body {
    Shape shape;
    Fillings fillings;
  };

  /// A file is looked for beside the scene first.
  Words words_in(const SceneEntry& entry) const {
    const auto located = [&](const std::string& word) {
      std::error_code ignored;
      return std::filesystem::is_regular_file(folder_ / word, ignored) ? std::optional((folder_ / word).string())
                                                                       : std::nullopt;
    };
    Words words;
    for (const SceneEntry& item : entry.items()) {
      if (const auto path = located(item.text())) {
        words.push_back(*path);
        continue;
      }
      std::istringstream text(item.text());
      for (std::string word; text >> word;) words.push_back(located(word).value_or(word));
    }
    if (words.empty()) entry.fail("the value is missing");
    return words;
  }

  /// One for all the domains, or one for each. Empty if the entry gives none.
  Fillings fillings_in(const SceneEntry& entry) const {
    const auto material = entry.find("material"), materials = entry.find("materials"), domain = entry.find("domain");
    if (int(material.has_value()) + int(materials.has_value()) + int(domain.has_value()) > 1)
      entry.fail("give only one of material, materials and domain");
    if (material) return {{.name = words_in(*material)}};
    Fillings fillings;
    if (materials) {
      for (const SceneEntry& item : materials->items()) fillings.push_back({.name = words_in(item)});
    } else if (domain) {
      for (const SceneEntry& item : domain->items()) fillings.push_back({int(item.integer(1, most_bodies))});
    }
    return fillings;
  }

  Shape named_solid(const SceneEntry& entry, const SceneEntry& body) {
    Words words = words_in(entry);
    for (std::string& word : words) {
      if (const auto value = entry.parameter(word)) word = fmt::format("{}", *value);
    }
    Args args("shape", words);
    if (args.words().front() == "scene") entry.fail("a scene cannot hold another");
    const auto own_seed = body.find("seed");
    const std::uint64_t stated_seed = own_seed ? own_seed->integer(0, Index{1} << 53) : 0;
    return entry.within([&] {
      Shape shape = make_shape(args);
      args.finish();
      if (own_seed && !shape.draw) throw Error("it is not random, so it takes no seed");
      constexpr std::uint64_t seed_stride = 0x9E3779B97F4A7C15;  // so that no two bodies of any runs are alike
      if (shape.draw) shape = drawn(shape, own_seed ? stated_seed : seed_ + seed_stride * draws_++);
      for (const Reading& reading : args.readings()) {
        if (reading.length_unit) shape = placed_in({.own_size = reading.length_unit}, std::move(shape));
      }
      return shape;
    });
  }

  /// A shape of -shape, or one that the caller gave.
  Shape sized_solid(const SceneEntry& entry, const SceneEntry& body) {
    Shape shape = entry.key() == "given" ? given_[entry.integer(0, std::ssize(given_) - 1)] : named_solid(entry, body);
    warnings_.append_range(shape.warnings);
    const auto size = body.find("size");
    if (!size && !shape.own_size) entry.fail("its size, which is its extent along x, is missing");
    if (shape.cells && shape.cells->extent.x == 0) entry.fail("it has no thickness");
    if (!shape.domain_materials.empty()) entry.fail("its file gives its voxels a material for each axis");
    if (shape.cells) {
      const Vec3 sides = shape.recorded_spacings.value_or(Vec3{1, 1, 1});
      shape = entry.within([&] { return cell_body(shape, shape.cells->extent, sides, CellSurface::smooth); });
    }
    const double unit = shape.own_size.value_or(1);
    if (size) shape = placed_in({.own_size = size->positive() / unit}, std::move(shape));
    return shape.reach ? tightened(shape) : shape;  // an array may have empty margins
  }

  Body join(const SceneEntry& list, const Fillings& inherited, int depth) {
    std::vector<Shape> parts;
    Fillings fillings;
    for (const SceneEntry& item : list.items()) {
      Body part = body_of(item, inherited, depth + 1);
      parts.push_back(std::move(part.shape));
      fillings.append_range(part.fillings);
    }
    return {joined(parts), fillings};
  }

  Body plain_body(const SceneEntry& entry, const Fillings& fillings, int depth) {
    std::vector<std::string_view> kinds = std::views::keys(scene_solids) | std::ranges::to<std::vector>();
    kinds.insert(kinds.end(), {"shape", "join"});
    if (!given_.empty()) kinds.emplace_back("given");
    std::vector<std::string_view> keys = kinds;
    keys.insert(keys.end(), {"material", "materials", "domain", "size", "seed", "axis", "intersect", "subtract",
                             "round", "coat", "scale", "rotate", "at"});
    entry.allow_only(keys);
    const auto is_present = [&](std::string_view key) { return entry.find(key).has_value(); };
    if (std::ranges::count_if(kinds, is_present) != 1)
      entry.fail(fmt::format("a body needs just one of {}", fmt::join(kinds, ", ")));
    const SceneEntry kind = entry[*std::ranges::find_if(kinds, is_present)];
    const auto solid = std::ranges::find(scene_solids, kind.key(), [](const auto& each) { return each.first; });
    const bool is_sized = solid == scene_solids.end() && kind.key() != "join";
    if (!is_sized && (is_present("size") || is_present("seed"))) entry.fail("only a shape takes a size or a seed");

    const Fillings own = fillings_in(entry), &given = own.empty() ? fillings : own;
    if (kind.key() == "join") return join(kind, given, depth);
    Body body{is_sized ? sized_solid(kind, entry) : solid->second(kind), given};
    const auto domains = std::size_t(body.shape.domains);
    if (given.size() > 1 && given.size() != domains)
      kind.fail(fmt::format("it has {} domains, but is given {} materials", domains, given.size()));
    while (body.fillings.size() < domains)
      body.fillings.push_back(given.empty() ? Filling{int(body.fillings.size()) + 1} : given.front());
    return body;
  }

  void add_coating(const SceneEntry& entry, Body& body) const {
    entry.allow_only({"thickness", "fraction", "material", "domain"});
    const auto thickness = entry.find("thickness"), fraction = entry.find("fraction");
    if (thickness.has_value() == fraction.has_value()) entry.fail("give either the thickness or the fraction");
    const double amount = (thickness ? thickness : fraction)->positive();
    if (fraction && amount >= 1) fraction->fail("it must be less than 1");
    const Fillings filling = fillings_in(entry);
    if (filling.size() != 1) entry.fail("give one material or domain");
    body.shape = entry.within(
        [&] { return with_coating(body.shape, thickness ? amount : thickness_for_fraction(body.shape, amount)); });
    body.fillings.push_back(filling.front());
  }

  Body body_of(const SceneEntry& entry, const Fillings& inherited, int depth) {
    if (depth > deepest_nesting || ++bodies_ > most_bodies)
      entry.fail(fmt::format("a scene may have {} bodies, nested {} deep", most_bodies, deepest_nesting));
    Body body = plain_body(entry, inherited, depth);
    Shape& shape = body.shape;
    if (const auto axis = entry.find("axis")) shape = turned(shape, axis_in(*axis));
    for (const auto& [key, keep] : {std::pair{"intersect", Keep::inside}, {"subtract", Keep::beyond}}) {
      const auto others = entry.find(key);
      if (!others) continue;
      const Shape stencil = join(*others, {}, depth).shape;
      shape = others->within([&] { return stencilled(shape, stencil, keep); });
    }
    if (const auto round = entry.find("round")) {
      const double radius = round->positive();
      shape = round->within([&] { return rounded(shape, radius); });
    }
    if (const auto coats = entry.find("coat")) {
      for (const SceneEntry& coat : coats->items()) add_coating(coat, body);
    }
    if (const auto scale = entry.find("scale")) shape = placed_in({.own_size = scale->positive()}, std::move(shape));
    if (const auto rotate = entry.find("rotate")) {
      const auto [alpha, beta, gamma] = rotate->vector();
      shape = turned(shape, euler_axes(alpha, beta, gamma));
    }
    if (const auto at = entry.find("at")) shape.centre = shape.centre + at->vector();
    return body;
  }

  /// The materials of -m come first, then the named ones as they appear. Each is a domain. One of -m may be
  /// anisotropic, so it has a further domain for each further way in which its bodies are turned.
  static Shape with_domains(Body body) {
    Fillings materials;
    for (const Filling& filling : body.fillings) {
      while (std::ssize(materials) < filling.number) materials.push_back({int(materials.size()) + 1});
    }
    std::vector<int> material_of;
    for (const Filling& filling : body.fillings) {
      material_of.push_back(int(std::ranges::find(materials, filling) - materials.begin()));
      if (material_of.back() == std::ssize(materials)) materials.push_back(filling);
    }
    std::vector<std::pair<int, std::optional<Axes>>> domains;
    domains.reserve(materials.size());
    for (int material = 0; material < std::ssize(materials); ++material) domains.emplace_back(material, std::nullopt);
    std::vector<Axes>& all_axes = body.shape.domain_axes;
    all_axes.resize(material_of.size(), unturned);
    std::vector<int> numbers;
    for (const auto& [material, axes, filling] : std::views::zip(material_of, all_axes, body.fillings)) {
      if (filling.number == 0) axes = unturned;
      if (!domains[material].second) domains[material].second = axes;
      const std::pair domain{material, std::optional(axes)};
      numbers.push_back(int(std::ranges::find(domains, domain) - domains.begin()) + 1);
      if (numbers.back() > std::ssize(domains)) domains.push_back(domain);
    }
    Shape shape = renumbered(std::move(body.shape), numbers, int(domains.size()));
    if (domains.size() > materials.size()) {
      for (const int material : std::views::keys(domains))
        shape.domain_materials.push_back({material, material, material});
    }
    if (materials.back().number == 0) {
      for (const Filling& material : materials) shape.materials.push_back(material.name);
    }
    return shape;
  }

  std::filesystem::path folder_;
  const std::vector<Shape>& given_;
  std::uint64_t seed_, draws_ = 0;
  int bodies_ = 0;
  Words warnings_;
};

/// Adds the scene's defaults to those that are given.
void add_parameters(const SceneEntry& scene, SceneEntry::Source& source) {
  SceneParameters defaults;
  if (const auto listed = scene.find("parameters")) {
    for (const SceneEntry& member : listed->members()) defaults[member.key()] = member.real();
  }
  for (const std::string& name : std::views::keys(source.parameters)) {
    if (!source.path.empty() && !defaults.contains(name))
      throw Error("{}: the scene has no parameter {}", source.path, in_quotes(name));
  }
  source.parameters.merge(defaults);
}

Shape scene_of(const std::string& text, SceneEntry::Source source, const std::vector<Shape>& given,
               std::uint64_t seed) try {
  const SceneEntry scene(YAML::Load(text), "the scene", source);
  if (const auto version = scene.is_map() ? scene.find("version") : std::nullopt;
      version && version->integer(1, max_domains) > scene_version)
    version->fail(fmt::format("this program reads scenes up to version {}", scene_version));
  scene.allow_only({"version", "parameters", "bodies"});
  add_parameters(scene, source);
  SceneBuilder builder(source.path, given, seed);
  Shape shape = builder.build(scene);
  shape.arguments.clear();
  shape.derivation.clear();
  shape.seed.reset();
  if (!builder.is_random()) return shape;
  shape.seed = seed;
  shape.draw = [=](std::uint64_t other) { return scene_of(text, source, given, other); };
  return shape;
} catch (const YAML::Exception& error) {
  throw Error("{}, line {}: this is not YAML ({}){}", source.path, std::max(0, error.mark.line) + 1,
              in_quotes(error.msg), text.contains("\n\t") ? "; indent with spaces, not tabs" : "");
}

Shape make_scene(Args& args) {
  SceneEntry::Source source{args.word("filename"), {}};
  while (!args.empty()) {
    const std::string name = args.word("parameter");
    source.parameters[name] = args.real("value");
  }
  Shape shape = scene_of(bytes_of(source.path), source, {}, default_shape_seed);
  const Vec3 sides = shape.own_size.value() * shape.extent;
  args.note({source.path, fmt::format("a scene in a box of {:g} x {:g} x {:g}", sides.x, sides.y, sides.z)});
  return shape;
}

}  // namespace

Shape scene_from_text(const std::string& text, const std::vector<Shape>& given, const SceneParameters& parameters) {
  Shape shape = scene_of(text, {"", parameters}, given, default_shape_seed);
  for (const auto& [name, value] : parameters)
    shape.arguments.insert(shape.arguments.end(), {name, fmt::format("{}", value)});
  return shape;
}

extern const ShapeEntry scene_file{"scene", "<filename> [<parameter> <value>]...",
                                   "Bodies that a YAML file places, turns, rounds, coats, joins and subtracts, in "
                                   "absolute lengths and perhaps with their materials.",
                                   make_scene};

}  // namespace aureole
