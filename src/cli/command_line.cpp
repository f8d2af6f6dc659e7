#include <fmt/ranges.h>

#include <cctype>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "cli/combination.hpp"
#include "cli/sweep_options.hpp"
#include "core/text.hpp"
#include "io/input_files.hpp"
#include "io/material_file.hpp"
#include "io/parameter_files.hpp"

namespace aureole {
namespace {

bool is_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0;
}

/// The number of characters to change, add or drop to turn one word into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

[[noreturn]] void reject_unknown(const std::string& word) {
  std::string hint = "; -h lists the options";
  std::size_t best = 3;
  for (const OptionGroup& group : option_groups()) {
    for (const Option& option : group.options) {
      const std::size_t distance = edit_distance(lower_case(word.substr(1, 40)), lower_case(option.name));
      if (distance < best) hint = fmt::format("; did you mean -{}?", option.name);
      best = std::min(best, distance);
    }
  }
  throw Error("unknown option {}{}", in_quotes(word), hint);
}

void apply_setting(const Setting& setting, Invocation& invocation) {
  const std::string& name = setting.front();
  const Option* option = find_option(name);
  if (option == nullptr) reject_unknown("-" + name);
  Args args(name, bind_variables(*option, {setting.begin() + 1, setting.end()}, invocation.config.sweep));
  option->parse(args, invocation);
  args.finish();
  for (const Reading& reading : args.readings()) invocation.report.readings.emplace(name, reading);
}

/// ADDA's names pass over these in silence, as its scripts expect.
std::vector<std::string> idle_option_warnings(const Invocation& invocation, const auto& given) {
  const Config& config = invocation.config;
  std::vector<std::string> warnings;
  const auto check = [&](const char* option, bool acts, const char* needed) {
    if (given.contains(option) && !acts)
      warnings.push_back(fmt::format("-{} has no effect without {}", option, needed));
  };
  check("alldir_inp", config.wanted.needs_sphere(), "-Csca, -vec or -asym");
  check("scat_grid_inp", config.wanted.needs_grid(), "-store_scat_grid or -phi_integr");
  check("int_surf", config.light.substrate.has_value(), "-surf");
  check("store_grans", config.particle.granules.has_value(), "-granul");
  check("sg_format", invocation.report.geometry_file.has_value(), "-save_geom");
  return warnings;
}

/// Those that a scene names are read as those of -m are.
void read_shape_materials(Invocation& invocation) {
  const Shape& shape = invocation.config.particle.shape;
  auto& materials = invocation.config.optics.shape_materials;
  materials.assign(shape.materials.size(), std::nullopt);
  for (const auto& [words, material] : std::views::zip(shape.materials, materials)) {
    if (words.empty()) continue;
    Args args(fmt::format("shape scene{}{}: material {}", shape.arguments.empty() ? "" : " ",
                          fmt::join(shape.arguments, " "), fmt::join(words, " ")),
              words);
    const bool is_pair = words.size() == 2 && parse_real(words[0]) && parse_real(words[1]);
    material = is_pair ? Material::constant({args.real("re"), args.real("im")}) : parse_material(args);
    args.finish();
    for (const Reading& reading : args.readings()) invocation.report.readings.emplace("m_file", reading);
  }
}

void read_parameter_files(Invocation& invocation) {
  WantedResults& wanted = invocation.config.wanted;
  // As in ADDA, an average takes no notice of an alldir_params.dat that merely lies in the folder.
  const bool takes_rule = !invocation.config.light.average || (invocation.sphere_file && !invocation.report.as_adda);
  if (wanted.needs_sphere() && takes_rule && !wanted.sphere) wanted.sphere = read_sphere_rule(invocation.sphere_file);
  if (wanted.needs_grid() && wanted.angles.theta.empty())
    wanted.angles = read_angle_grid(invocation.grid_file, wanted.phi_multipliers != 0);
}

}  // namespace

const Option* find_option(std::string_view name) {
  for (const OptionGroup& group : option_groups()) {
    if (const auto found = std::ranges::find(group.options, name, &Option::name); found != group.options.end())
      return &*found;
  }
  return nullptr;
}

std::vector<double> parse_values(Args& args, std::string_view what, bool range) {
  std::vector<double> values = range ? parse_range(args, true) : std::vector{args.positive(what)};
  while (!range && !args.empty()) values.push_back(args.positive(what));
  args.require(std::set(values.begin(), values.end()).size() == values.size(), "a value is repeated");
  return values;
}

Invocation parse_command_line(const std::vector<std::string>& words, Config start) {
  std::vector<std::vector<std::string>> settings;
  for (const std::string& word : std::span(words).subspan(1)) {
    const bool asks_help = !settings.empty() && settings.back().front() == "h";
    if (settings.empty() && word != "--help" && word != "--version" && !is_option(word)) reject_unknown(word);
    if (word == "--help" || word == "--version") {
      settings.push_back({word == "--help" ? "h" : "V"});
    } else if (is_option(word) && !asks_help) {
      settings.push_back({word.substr(1)});
    } else {
      settings.back().push_back(word);
    }
  }
  return parse_settings(words.front(), settings, std::move(start));
}

Invocation parse_settings(const std::string& program, const std::vector<std::vector<std::string>>& settings,
                          Config start) {
  Invocation invocation;
  invocation.config = std::move(start);
  const std::string name = std::filesystem::path(program).filename();
  invocation.report.command = {program};
  if (name.starts_with("adda")) invocation.config.follows_adda = true;
  invocation.report.as_adda = invocation.config.follows_adda;
  if (invocation.report.as_adda) invocation.report.verbosity = Verbosity::steps;
  if (name == "adda_ocl") invocation.config.hardware.backend = BackendKind::opencl;
  if (Shape& shape = invocation.config.particle.shape;
      !shape.domain_at && !shape.on_line && !shape.cells && !shape.draw) {
    Args sphere("shape", {"sphere"});
    shape = make_shape(sphere);
  }

  // The variables come first, as any other option may use them.
  const std::size_t typed_variables = invocation.config.sweep.variables.size();  // they have their own setters
  std::vector<Setting> ordered;
  for (const Setting& setting : settings) {
    invocation.report.command.push_back("-" + (setting.empty() ? "" : setting.front()));
    if (setting.empty()) reject_unknown("-");
    invocation.report.command.insert(invocation.report.command.end(), setting.begin() + 1, setting.end());
    setting.front() == "sweep" ? apply_setting(setting, invocation) : ordered.push_back(setting);
  }
  add_implied_settings(std::span(invocation.config.sweep.variables).subspan(typed_variables), ordered);
  std::map<std::string, std::vector<std::string>> seen;
  for (const Setting& setting : ordered) {
    if (!seen.try_emplace(setting.front(), setting.begin() + 1, setting.end()).second)
      throw Error("-{} is given twice", setting.front());
    apply_setting(setting, invocation);
    if (invocation.answer) return invocation;
  }
  for (const auto& [one, other] : {std::pair{"lambda", "lambda_range"},
                                   {"size", "size_range"},
                                   {"eq_rad", "eq_rad_range"},
                                   {"shape", "mixture"},
                                   {"prop", "incidence"},
                                   {"defocus", "defocus_range"},
                                   {"elevation", "elevation_range"},
                                   {"m", "m_file"},
                                   {"m", "eps_tensor"},
                                   {"m_file", "eps_tensor"},
                                   {"anisotr", "eps_tensor"},
                                   {"surf", "substrate"},
                                   {"period", "lattice"},
                                   {"quiet", "verbose"}}) {
    if (seen.contains(one) && seen.contains(other)) throw Error("only one of -{} and -{} may be given", one, other);
  }
  if (invocation.report.as_adda && invocation.config.formulation.scheme == Scheme::automatic)
    invocation.config.formulation.scheme = Scheme::classic;
  if (invocation.config.sweep.variables.empty()) invocation.checkpoints.version1 = version1_options(seen);
  if (!invocation.report.as_adda) invocation.report.warnings = idle_option_warnings(invocation, seen);
  note_weighing_variables(ordered, invocation.config);
  check_combination(invocation, seen | std::views::keys | std::ranges::to<std::vector>());
  if (invocation.tables) return invocation;
  for (const Export& each : invocation.report.exports) each.format->prepare(invocation.config);
  read_shape_materials(invocation);
  read_parameter_files(invocation);
  settle_input_files(invocation.config, invocation.report.readings, invocation.report.as_adda);
  return invocation;
}

}  // namespace aureole
