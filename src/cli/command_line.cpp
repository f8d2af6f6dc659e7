#include <fmt/ranges.h>

#include <cctype>
#include <map>
#include <set>
#include <utility>

#include "cli/option.hpp"
#include "core/text.hpp"
#include "io/input_files.hpp"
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

void read_parameter_files(Invocation& invocation) {
  WantedResults& wanted = invocation.config.wanted;
  if (wanted.needs_sphere() && !invocation.config.light.average)
    wanted.sphere = read_sphere_rule(invocation.sphere_file);
  if (wanted.needs_grid()) wanted.angles = read_angle_grid(invocation.grid_file, wanted.phi_multipliers != 0);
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
  std::vector<double> values{args.positive(range ? "min" : what)};
  while (!range && !args.empty()) values.push_back(args.positive(what));
  if (range) {
    const double first = values.front(), last = args.positive("max");
    values.resize(args.integer("count", 1, 100'000));
    for (std::size_t i = 1; i < values.size(); ++i)
      values[i] = std::lerp(first, last, double(i) / double(values.size() - 1));
  }
  args.require(std::set(values.begin(), values.end()).size() == values.size(), "a value is repeated");
  return values;
}

Invocation parse_command_line(const std::vector<std::string>& words) {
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
  return parse_settings(words.front(), settings);
}

Invocation parse_settings(const std::string& program, const std::vector<std::vector<std::string>>& settings) {
  Invocation invocation;
  const std::string name = std::filesystem::path(program).filename();
  invocation.report.command = {program};
  invocation.report.as_adda = name.starts_with("adda");
  if (name == "adda_ocl") invocation.config.hardware.backend = BackendKind::opencl;
  Args sphere("shape", {"sphere"});
  invocation.config.particle.shape = make_shape(sphere);

  std::map<std::string, std::vector<std::string>> seen;
  for (auto words = settings.begin(); words != settings.end() && !invocation.answer; ++words) {
    const std::string given = words->empty() ? "" : words->front();
    const Option* option = find_option(given);
    if (option == nullptr) reject_unknown("-" + given);
    if (seen.contains(given)) throw Error("-{} is given twice", given);
    Args args(given, seen[given] = {words->begin() + 1, words->end()});
    invocation.report.command.push_back("-" + given);
    std::ranges::copy(args.words(), std::back_inserter(invocation.report.command));
    option->parse(args, invocation);
    args.finish();
    for (const Reading& reading : args.readings()) invocation.report.readings.emplace(given, reading);
  }
  if (invocation.answer) return invocation;
  if (invocation.report.as_adda && invocation.config.formulation.scheme == Scheme::automatic)
    invocation.config.formulation.scheme = Scheme::classic;
  const auto text_of = [&](std::initializer_list<const char*> names) {
    std::string text;
    for (const char* option : names)
      text += seen.contains(option) ? fmt::format("-{} {} ", option, fmt::join(seen[option], " ")) : "";
    return text;
  };
  invocation.checkpoints.system_options = text_of({"anisotr", "beam", "beam_center", "int", "int_surf", "m", "orient",
                                                   "pol", "polarization", "prop", "rect_dip", "shape", "surf"});
  invocation.checkpoints.average_options = text_of({"asym", "Cpr", "Csca", "density", "derived", "eps", "lambda",
                                                    "maxiter", "ntheta", "scat", "scat_matr", "scat_plane", "vec"});
  read_parameter_files(invocation);
  settle_input_files(invocation.config, invocation.report.readings, invocation.report.as_adda);
  return invocation;
}

}  // namespace aureole
