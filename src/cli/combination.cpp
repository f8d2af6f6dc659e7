#include "cli/combination.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "io/version.hpp"
#include "results/combine.hpp"
#include "results/stored_table.hpp"

namespace aureole {
namespace {

/// The options of a command, with their arguments, that say what the particle, the light and the method are.
std::set<std::string> physics_in(const std::string& command) {
  constexpr std::array table_axes{"lambda", "lambda_range", "size",     "size_range",
                                  "eq_rad", "eq_rad_range", "size_dist"};
  std::set<std::string> settings;
  std::string setting;
  const auto finish = [&] {
    const std::string name = setting.substr(0, setting.find(' '));
    for (const OptionGroup& group : {particle_options, light_options, method_options}) {
      if (std::ranges::contains(group.options, name, &Option::name) && !std::ranges::contains(table_axes, name))
        settings.insert("-" + setting);
    }
  };
  for (const auto part : command | std::views::split(' ')) {
    const std::string word(std::from_range, part);
    if (word.starts_with('-') && find_option(word.substr(1)) != nullptr) {
      finish();
      setting = word.substr(1);
    } else {
      setting += " " + word;
    }
  }
  finish();
  return settings;
}

/// Empty unless their commands show that the tables are of different problems.
std::string difference_between(const StoredTable& first, const StoredTable& other) {
  if (first.command.contains(" -combine") || other.command.contains(" -combine")) return "";
  std::vector<std::string> settings;
  std::ranges::set_symmetric_difference(physics_in(first.command), physics_in(other.command),
                                        std::back_inserter(settings));
  if (settings.empty()) return "";
  return fmt::format("-combine: {} and {} are merged, but only one of their commands has {}", first.name, other.name,
                     fmt::join(settings, ", "));
}

void check_stored(const StoredTable& table) {
  const Dataset& results = table.results;
  const Array* status = results.find("status");
  if (status == nullptr || !results.contains("Cext")) throw Error("-combine: {} holds no cross sections", table.name);
  if (status->rule != Rule::worst)
    throw Error("-combine: {} does not say how its arrays combine; an earlier version made it", table.name);
  const auto is_at_each_point = [&](const Array& array) {
    return std::ranges::equal(array.axes | std::views::take(results.swept_axes), results.swept(), {}, {}, &Axis::name);
  };
  const bool has_coordinates = std::ranges::none_of(results.swept(), &std::vector<double>::empty, &Axis::values);
  const bool has_warnings = results.swept_axes == 0 || std::ssize(results.point_warnings) == results.points();
  if (!has_coordinates || !has_warnings || !std::ranges::all_of(results.arrays, is_at_each_point))
    throw Error("-combine: the arrays of {} do not fit its sweep", table.name);
}

}  // namespace

void parse_tables(Args& args, Invocation& invocation) {
  std::vector<StoredTable>& tables = invocation.tables.emplace();
  while (!args.empty()) {
    std::filesystem::path path = args.word("run");
    std::error_code ignored;  // reading reports it
    if (std::filesystem::is_directory(path, ignored)) path /= "results.nc";
    tables.push_back(netcdf_part().read(path));
  }
}

void parse_shares(Args& args, Invocation& invocation) {
  do invocation.shares.push_back(args.positive("share"));
  while (!args.empty());
}

void check_combination(const Invocation& invocation, const std::vector<std::string>& given) {
  if (!invocation.tables) {
    if (!invocation.shares.empty()) throw Error("-shares needs -combine; -mixture gives the shares of shapes");
    return;
  }
  constexpr std::array allowed{"combine", "shares", "size_dist", "expansion", "density", "export", "dir", "quiet"};
  for (const std::string& name : given) {
    if (!std::ranges::contains(allowed, name))
      throw Error("-{} cannot be used with -combine, which solves nothing", name);
  }
  const Config& config = invocation.config;
  if (config.sweep.variables.size() != config.ensemble.weighing_variables.size())
    throw Error("-sweep: with -combine only the numbers of -size_dist can be swept");
}

CombinedTables combine(const Invocation& invocation) {
  const std::vector<StoredTable>& stored = invocation.tables.value();
  const std::vector<double>& shares = invocation.shares;
  const Config& request = invocation.config;
  if (stored.empty()) throw Error("-combine: name at least one run folder or results.nc");
  if (!shares.empty() && shares.size() != stored.size())
    throw Error("-shares: give one for each of the {} tables", stored.size());
  std::ranges::for_each(stored, check_stored);
  std::vector<Dataset> tables(std::from_range, stored | std::views::transform(&StoredTable::results));
  if (shares.empty()) tables = {merged(tables)};
  for (Dataset& table : tables) {
    if (request.ensemble.sizes) table = weighed(table, request);
  }
  Dataset results = completed(shares.empty() ? tables.front() : mixed(tables, shares), request.wanted);

  for (const StoredTable& other : stored) {
    if (const std::string text = difference_between(stored.front(), other); shares.empty() && !text.empty())
      results.warn(text);
  }
  if (const auto holes = std::ranges::count_if(results.at("status").values, [](double s) { return std::isnan(s); }))
    results.warn(fmt::format("-combine: {} of the {} points are in none of the tables", holes, results.points()));
  RunRecord record{
      invocation.report.command, {}, results.warnings, solves_of(results).converged ? "done" : "unconverged"};
  return {std::move(results), std::move(record)};
}

std::filesystem::path save_combination(CombinedTables& combination, const Invocation& invocation, PhaseTimer& timer) {
  auto& [results, record] = combination;
  Communicator alone;
  Threads one(1);
  const Context context{alone, one, timer};
  OutputFolder folder(context);
  if (const auto& path = invocation.report.folder) {
    for (const StoredTable& table : invocation.tables.value()) {
      std::error_code absent;
      if (std::filesystem::equivalent(*path, std::filesystem::absolute(table.name).parent_path(), absent))
        throw Error("-dir: the results would replace {}; name another folder", table.name);
    }
    folder.lock(*path);
    if (std::string warning = folder.open_named(*path, recorded_files(*path)); !warning.empty())
      record.warnings.push_back(std::move(warning));
  } else {
    folder.open_numbered("run", "combined");
  }
  folder.log(fmt::format("Generated by {}\ncommand: '{} '\n", program_title(false), fmt::join(record.command, " ")));
  for (const std::string& warning : record.warnings) folder.log("WARNING: " + warning + "\n");
  folder.close_log();
  if (results.swept_axes == 0) folder.save("CrossSec", [&] { return cross_sections_text(Section(results, "")); });
  for (const Rows& rows : tables_of(results)) folder.save(rows);
  folder.save("results.nc", [&] { return netcdf_encoder()(results, netcdf_attributes(record)); });
  folder.save(invocation.report.exports, results);
  record.files = folder.files();
  if (!folder.first_failure().empty()) record.status = "failed";
  folder.save("results.json", [&] { return results_json(record, results); });
  if (!folder.first_failure().empty()) throw Error("{}", folder.first_failure());
  return folder.path();
}

}  // namespace aureole
