// -sweep, whose variables stand for any number among the other options' arguments.
#pragma once

#include "cli/option.hpp"

namespace aureole {

/// An option's name, without the dash, and its arguments.
using Setting = std::vector<std::string>;

/// The values from <min> <max> <count> [log].
std::vector<double> parse_range(Args& args, bool positive);
void parse_sweep(Args& args, Invocation& invocation);

/// Adds the settings that variables named after an option imply, such as `-grid @grid`.
void add_implied_settings(std::span<const SweepVariable> variables, std::vector<Setting>& settings);

/// Puts each variable's first value in the place of its @name. If there are any, the sweep learns to parse the option
/// again with the values of each point.
std::vector<std::string> bind_variables(const Option& option, const std::vector<std::string>& words, Sweep& sweep);

/// Tells the ensemble of the variables that -size_dist alone has.
void note_weighing_variables(std::span<const Setting> settings, Config& config);

}  // namespace aureole
