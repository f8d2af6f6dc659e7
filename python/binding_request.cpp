// Puts a request's arrays and functions into the Config, beside what the options' parser makes of its words.
#include "binding.hpp"
#include "cli/option.hpp"

namespace aureole::python {
namespace {

// python/aureole/request.py has checked the lengths of the rows.
using RealRows = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Domains = nb::ndarray<const std::int32_t, nb::ndim<3>, nb::f_contig, nb::device::cpu>;
using Floats = nb::ndarray<const float, nb::ndim<3>, nb::f_contig, nb::device::cpu>;
using Indices = nb::ndarray<const Complex, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using ComplexRows = nb::ndarray<const Complex, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

template <class T>
std::optional<T> part_of(const nb::object& request, const char* name) {
  return nb::cast<std::optional<T>>(request.attr(name));
}

/// What `make` gives for each row.
auto by_row(const auto& rows, auto make) {
  std::vector<decltype(make(rows.data()))> items;
  items.reserve(rows.shape(0));
  for (std::size_t i = 0; i < rows.shape(0); ++i) items.push_back(make(rows.data() + i * rows.shape(1)));
  return items;
}

/// From a function of the wavelength, or from rows of the wavelength, n and k.
Material material_of(const nb::handle& given, const std::string& source) {
  if (PyCallable_Check(given.ptr()) == 0) {
    const auto entry = [](const double* row) { return std::pair{row[0], Complex{row[1], row[2]}}; };
    return Material::table(by_row(nb::cast<RealRows>(given), entry), source);
  }
  const auto index = [function = shared_object(given)](double wavelength) {
    const nb::gil_scoped_acquire locked;
    return nb::cast<Complex>((*function)(wavelength));
  };
  return Material::function(index, source);
}

Int3 box_of(const Floats& array) { return {array.shape_ptr()[0], array.shape_ptr()[1], array.shape_ptr()[2]}; }

/// Empty if the request has no arrays for one.
Shape shape_of_arrays(const nb::object& request) {
  if (const auto cells = part_of<Domains>(request, "domains")) {
    const std::int64_t* size = cells->shape_ptr();
    return voxel_array({size[0], size[1], size[2]}, {cells->data(), cells->data() + cells->size()});
  }
  if (const auto rows = part_of<RealRows>(request, "spheres")) {
    const auto ball = [](const double* row) { return Ball{{row[0], row[1], row[2]}, row[3], int(row[4])}; };
    return sphere_aggregate(by_row(*rows, ball), "-shape");
  }
  if (const auto rows = part_of<RealRows>(request, "corners")) {
    const auto corner = [](const double* row) { return Corner{float(row[0]), float(row[1]), float(row[2])}; };
    return mesh_body(by_row(*rows, corner), "-shape").shape;
  }
  if (const auto fills = part_of<Floats>(request, "fractions"))
    return filled_body(box_of(*fills), {fills->data(), fills->data() + fills->size()});
  if (const nb::object samples = request.attr("samples"); !samples.is_none()) {
    const auto values = nb::cast<Floats>(samples.attr("values"));
    const auto corner = [&](const char* name) {
      const auto numbers = nb::cast<std::vector<double>>(samples.attr(name));
      return Vec3{numbers.at(0), numbers.at(1), numbers.at(2)};
    };
    return implicit_body(
        {box_of(values), corner("low"), corner("high"), {values.data(), values.data() + values.size()}});
  }
  return {};
}

/// Its variables are the first of the sweep.
void add_scene(const nb::object& request, Config& config) {
  const auto text = part_of<std::string>(request, "scene");
  if (!text) return;
  std::vector<Shape> parts;
  for (const nb::handle part : request.attr("scene_parts")) parts.push_back(shape_of_arrays(nb::borrow(part)));
  std::vector<double> first_values;
  for (const auto& [name, values] : nb::cast<nb::dict>(request.attr("scene_variables"))) {
    config.sweep.variables.push_back({nb::cast<std::string>(name), "", nb::cast<std::vector<double>>(values)});
    first_values.push_back(config.sweep.variables.back().values.at(0));
  }
  const auto build = [text, parts, variables = config.sweep.variables](Config& own, std::span<const double> point) {
    SceneParameters parameters;
    for (std::size_t i = 0; i < variables.size(); ++i) parameters[variables[i].name] = point[i];
    own.particle.shape = scene_from_text(*text, parts, parameters);
  };
  build(config, first_values);
  if (!first_values.empty()) config.sweep.setters.emplace_back(build);
}

Config config_of_arrays(const nb::object& request) {
  Config config;
  ParticleConfig& particle = config.particle;
  particle.shape = shape_of_arrays(request);
  add_scene(request, config);
  if (const auto indices = part_of<Indices>(request, "indices")) {
    particle.indices.assign(indices->data(), indices->data() + indices->size());
    particle.indices_given = true;
  }
  if (const auto rows = part_of<ComplexRows>(request, "tensors")) {
    const auto tensor = [](const Complex* e) {
      return Mat3{{{{e[0], e[1], e[2]}, {e[3], e[4], e[5]}, {e[6], e[7], e[8]}}}};
    };
    particle.set_permittivities(by_row(*rows, tensor));
  }
  if (const auto rows = part_of<RealRows>(request, "points")) {
    if (Index(rows->shape(0)) > max_field_points) throw Error("-near_field: at most 20 million points may be given");
    config.wanted.near_field.points = by_row(*rows, [](const double* row) { return Vec3{row[0], row[1], row[2]}; });
  }
  if (const auto rows = part_of<RealRows>(request, "scan_points"))
    config.light.scan.points = by_row(*rows, [](const double* row) { return Vec3{row[0], row[1], row[2]}; });
  if (const auto rows = part_of<RealRows>(request, "orientations")) {
    const auto entry = [](const double* row) { return OrientationRule::Listed{{row[0], row[1], row[2]}, row[3]}; };
    config.light.average = listed_orientations(by_row(*rows, entry), "-orient");
  }
  return config;
}

/// They take the places that constants kept for them among the words of -m_file, also where a sweep parses those anew.
void add_materials(const nb::object& request, Config& config) {
  std::map<std::size_t, Material> materials;
  for (const auto& [key, given] : nb::cast<nb::dict>(request.attr("materials"))) {
    const auto place = nb::cast<std::size_t>(key);
    materials.emplace(place, material_of(given, fmt::format("material {} of -m_file", place + 1)));
  }
  if (!materials.empty() && config.optics.materials.size() != nb::cast<std::size_t>(request.attr("material_count")))
    throw Error("-m_file: beside tables or functions, give a file and its unit as one tuple, and numbers as numbers");
  const auto put = [materials](Config& own, std::span<const double> /*point*/) {
    for (const auto& [place, material] : materials) own.optics.materials.at(place) = material;
  };
  put(config, {});
  if (!materials.empty() && !config.sweep.setters.empty()) config.sweep.setters.emplace_back(put);
  if (const nb::object host = request.attr("host"); !host.is_none()) config.optics.host = material_of(host, "-mhost");
}

/// Likewise among the words of -layers.
void add_films(const nb::object& request, Config& config) {
  std::map<std::size_t, Material> films;
  for (const auto& [key, given] : nb::cast<nb::dict>(request.attr("films"))) {
    const auto place = nb::cast<std::size_t>(key);
    films.emplace(place, material_of(given, fmt::format("film {} of -layers", place + 1)));
  }
  const auto put = [films](Config& own, std::span<const double> /*point*/) {
    for (const auto& [place, material] : films) own.optics.layers.at(place).material = material;
  };
  put(config, {});
  if (!films.empty() && !config.sweep.setters.empty()) config.sweep.setters.emplace_back(put);
}

/// Likewise for -substrate.
void add_substrate(const nb::object& request, Config& config) {
  const nb::object given = request.attr("substrate");
  if (given.is_none()) return;
  const auto put = [material = material_of(given, "-substrate")](Config& own, std::span<const double> /*point*/) {
    own.optics.substrate = material;
  };
  put(config, {});
  if (!config.sweep.setters.empty()) config.sweep.setters.emplace_back(put);
}

void refuse_index_by_wavelength(const Config& config) {
  const ParticleConfig& particle = config.particle;
  const Index given = std::ssize(particle.indices);
  if (particle.anisotropic || given <= particle.materials() || given != std::ssize(config.optics.wavelengths)) return;
  throw Error(
      "-m: a list has an index for each domain, not for each wavelength; give a table of rows with the wavelength and "
      "the index, or a function");
}

}  // namespace

std::shared_ptr<const nb::object> shared_object(const nb::handle& given) {
  return {new nb::object(nb::borrow(given)), [](const nb::object* object) {
            const nb::gil_scoped_acquire locked;
            delete object;
          }};
}

Invocation invocation_of(const nb::object& request) {
  std::vector<std::vector<std::string>> settings;
  for (const auto& words : nb::cast<std::vector<std::vector<nb::bytes>>>(request.attr("encoded_options")())) {
    auto& setting = settings.emplace_back();
    for (const nb::bytes& word : words) setting.push_back(text_of(word));
  }
  Config start = config_of_arrays(request);
  Invocation invocation;
  {
    const nb::gil_scoped_release unlocked;  // the options may name large files
    invocation = parse_settings("aureole", settings, std::move(start));
  }
  if (invocation.answer) return invocation;
  for (const nb::handle table : request.attr("tables")) {
    invocation.tables.value().push_back({nb::cast<const Dataset&>(table[0]), text_of(nb::cast<nb::bytes>(table[1])),
                                         text_of(nb::cast<nb::bytes>(table[2]))});
  }
  add_materials(request, invocation.config);
  add_films(request, invocation.config);
  add_substrate(request, invocation.config);
  refuse_index_by_wavelength(invocation.config);
  if (const nb::object asked = request.attr("derivatives"); !asked.is_none())
    invocation.config.wanted.gradient = gradient_request_of(asked);
  if (const nb::object kept = request.attr("kept"); !kept.is_none())
    invocation.config.kept = nb::cast<const Kept&>(kept).solutions;
  // That format knew a problem by its options' text alone.
  if (nb::cast<bool>(request.attr("has_data")())) invocation.checkpoints.version1.reset();
  return invocation;
}

}  // namespace aureole::python
