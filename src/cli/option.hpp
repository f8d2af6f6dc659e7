// One row gives an option's parsing, its help and its entry in the reference page. A row only fills the Invocation;
// rules that span options live in validate().
#pragma once

#include <cstdio>
#include <span>

#include "io/checkpoints.hpp"
#include "io/run_report.hpp"

namespace aureole {

/// What a command line asks for.
struct Invocation {
  Config config;
  ReportOptions report;
  CheckpointOptions checkpoints;
  std::optional<std::string> sphere_file, grid_file;
  std::optional<int> stdout_buffering;
  std::optional<std::vector<StoredTable>> tables;  ///< To combine in place of a solve,
  std::vector<double> shares;                      ///< and their shares if they are to be mixed.
  std::optional<std::string> answer;               ///< To print in place of a run.
};

struct SubOption {
  std::string_view name, usage, help;
};

struct Option {
  std::string_view name, usage, help;
  void (*parse)(Args&, Invocation&);
  std::vector<SubOption> (*choices)() = nullptr;
};

struct OptionGroup {
  std::string_view title;
  std::span<const Option> options;
};

extern const OptionGroup particle_options, light_options, method_options, result_options, run_options;

inline std::array<OptionGroup, 5> option_groups() {
  return {particle_options, light_options, method_options, result_options, run_options};
}

/// Null if there is none.
const Option* find_option(std::string_view name);

/// The rows of a table as help.
std::vector<SubOption> describe(const auto& table) {
  std::vector<SubOption> rows;
  for (const auto& row : table) {
    if constexpr (requires { row.usage; }) {
      rows.push_back({row.name, row.usage, row.help});
    } else {
      rows.push_back({row.name, "", row.help});
    }
  }
  return rows;
}

/// For an option that only picks from a table.
template <const auto& table>
std::vector<SubOption> choices_of() {
  return describe(table);
}

/// Distinct positive numbers: listed, or as the ends and the count of a range.
std::vector<double> parse_values(Args& args, std::string_view what, bool range);

/// The first word is the program's name, which may be one of ADDA's. The options change `start`, whose shape is a
/// sphere if it has none.
Invocation parse_command_line(const std::vector<std::string>& words, Config start = {});
/// Each setting is an option's name, without the dash, and its arguments.
Invocation parse_settings(const std::string& program, const std::vector<std::vector<std::string>>& settings,
                          Config start = {});

}  // namespace aureole
