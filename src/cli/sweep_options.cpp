#include "cli/sweep_options.hpp"

#include <cctype>

namespace aureole {
namespace {

constexpr Index max_range_values = 100'000;

bool is_variable_name(const std::string& name) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
         std::ranges::all_of(name, is_allowed);
}

/// The variables that the words name, by their number in the sweep; -1 for other words.
std::vector<Index> variables_in(const std::vector<std::string>& words, const Sweep& sweep) {
  std::vector<Index> numbers;
  for (const std::string& word : words) {
    const auto found = std::ranges::find_if(sweep.variables, [&](const auto& each) { return word == "@" + each.name; });
    numbers.push_back(found == sweep.variables.end() ? -1 : found - sweep.variables.begin());
  }
  return numbers;
}

std::vector<std::string> with_values(std::vector<std::string> words, const std::vector<Index>& numbers,
                                     std::span<const double> values) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (numbers[i] >= 0) words[i] = fmt::format("{}", values[numbers[i]]);
  }
  return words;
}

bool is_in(const OptionGroup& group, const Option& option) {
  return std::ranges::count(group.options, option.name, &Option::name) > 0;
}

/// Of the argument at this place.
std::string units_of(std::string_view option, const std::vector<std::string>& words, std::size_t place) {
  const bool is_last = place + 1 == words.size();
  constexpr std::array length_names{"thickness", "radius", "width"};
  if (place > 0 && std::ranges::contains(length_names, words[place - 1])) return "um";
  if (option == "orient" || option == "rotate" || option == "incidence") return "degree";
  constexpr std::array lengths{"lambda", "period", "lattice", "size", "eq_rad", "beam_center", "beam"};
  if (option == "size_dist") {  // all are radii but a width, an exponent and numbers of particles
    const std::size_t plain = words.front() == "power" ? 1 : 2;
    return place == plain || (words.front() == "list" && place % 2 == 0) ? "1" : "um";
  }
  const bool is_length = std::ranges::count(lengths, option) > 0 || (option == "surf" && place == 0) ||
                         (option == "layers" && place % 3 == 0) || (option == "granul" && place == 1) ||
                         (option == "substrate" && place > 0 && is_last);
  return is_length ? "um" : "1";
}

}  // namespace

std::vector<double> parse_range(Args& args, bool positive) {
  const double first = positive ? args.positive("min") : args.real("min");
  const double last = positive ? args.positive("max") : args.real("max");
  std::vector<double> values(args.integer("count", 1, max_range_values), first);
  const bool logarithmic = args.take("log");
  args.require(!logarithmic || first * last > 0, "with log the ends must have one sign, and not be zero");
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double fraction = double(i) / double(values.size() - 1);
    values[i] = logarithmic ? first * std::pow(last / first, fraction) : std::lerp(first, last, fraction);
  }
  if (values.size() > 1) values.back() = last;
  return values;
}

void parse_sweep(Args& args, Invocation& invocation) {
  SweepVariable variable{args.word("name"), "", {}};
  args.require(is_variable_name(variable.name), "a name is a letter, and then letters, digits or underscores");
  if (args.take("list")) {
    do variable.values.push_back(args.real("value"));
    while (!args.empty());
  } else {
    variable.values = parse_range(args, false);
    // So that steps of a whole number or of 0.1 give just those.
    for (double& value : variable.values) value = std::stod(fmt::format("{:.14g}", value));
  }
  invocation.config.sweep.variables.push_back(std::move(variable));
}

void add_implied_settings(std::span<const SweepVariable> variables, std::vector<Setting>& settings) {
  for (const SweepVariable& variable : variables) {
    const std::string placeholder = "@" + variable.name;
    const auto uses_it = [&](const Setting& setting) { return std::ranges::count(setting, placeholder) > 0; };
    if (std::ranges::any_of(settings, uses_it)) continue;
    const std::string option = variable.name == "wavelength" ? "lambda" : variable.name;
    if (find_option(option) == nullptr)
      throw Error("-sweep {0}: no option has @{0} among its arguments, and none has that name", variable.name);
    settings.push_back({option, placeholder});
  }
}

void note_weighing_variables(std::span<const Setting> settings, Config& config) {
  for (const SweepVariable& variable : config.sweep.variables) {
    const auto uses_it = [&](const Setting& setting) { return std::ranges::contains(setting, "@" + variable.name); };
    if (std::ranges::count_if(settings, uses_it) == 1 &&
        std::ranges::find_if(settings, uses_it)->front() == "size_dist")
      config.ensemble.weighing_variables.push_back(variable.name);
  }
}

std::vector<std::string> bind_variables(const Option& option, const std::vector<std::string>& words, Sweep& sweep) {
  const std::vector<Index> numbers = variables_in(words, sweep);
  if (std::ranges::all_of(numbers, [](Index number) { return number < 0; })) return words;
  if (option.name == "scan" || option.name == "elevation")
    throw Error("-{} is a list of its own, and cannot take a variable", option.name);
  if (is_in(result_options, option) || is_in(run_options, option))
    throw Error("-{} cannot be swept: it is no input of the problem", option.name);
  if (words.size() > 1 && (option.name == "lambda" || option.name == "size" || option.name == "eq_rad"))
    throw Error("-{}: give either several values or one variable", option.name);
  if (option.name.ends_with("_range") || option.name == "realizations")
    throw Error("-{} is a sweep of its own, and cannot take a variable", option.name);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (numbers[i] >= 0) sweep.variables[numbers[i]].units = units_of(option.name, words, i);
  }
  sweep.setters.emplace_back([&option, words, numbers](Config& config, std::span<const double> values) {
    Invocation invocation;
    invocation.config = std::move(config);
    Args args(std::string(option.name), with_values(words, numbers, values));
    option.parse(args, invocation);
    config = std::move(invocation.config);
  });
  std::vector<double> first_values;
  first_values.reserve(sweep.variables.size());
  for (const SweepVariable& variable : sweep.variables) first_values.push_back(variable.values.front());
  return with_values(words, numbers, first_values);
}

}  // namespace aureole
