#include "cli/help.hpp"

#include <fmt/ranges.h>

#include "cli/option.hpp"
#include "core/text.hpp"
#include "io/version.hpp"
#include "physics/named_materials.hpp"

namespace aureole {
namespace {

std::string synopsis(const auto& row) {
  return std::string(row.name) + (row.usage.empty() ? "" : " ") + std::string(row.usage);
}

std::vector<SubOption> choices(const Option& option) {
  return option.choices != nullptr ? option.choices() : std::vector<SubOption>{};
}

std::string wrapped(std::string_view text, std::size_t indent) {
  constexpr std::size_t width = 100;
  std::string result;
  while (!text.empty()) {
    const std::size_t cut = indent + text.size() <= width ? text.size() : text.rfind(' ', width - indent);
    result += std::string(indent, ' ') + std::string(text.substr(0, cut)) + "\n";
    text.remove_prefix(std::min(text.size(), cut + 1));
  }
  return result;
}

std::string overview() {
  std::string text = "Usage: aureole [-<option> [<arguments>]]...\n";
  for (const OptionGroup& group : option_groups()) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) text += "  -" + synopsis(option) + "\n";
  }
  return text + "\nType 'aureole -h <option>' for details.\n";
}

std::string reference_page() {
  const auto escaped = [](std::string_view help) {
    std::string text;
    for (const char c : help) text += (c == '<' ? "\\" : "") + std::string(1, c);
    return text;
  };
  std::string text =
      "# Options\n\nThis page is the output of `aureole -h markdown`. Options come in any order, each at most once.\n";
  for (const OptionGroup& group : option_groups()) {
    text += fmt::format("\n## {}\n\n", group.title);
    for (const Option& option : group.options) {
      text += fmt::format("- `-{}`: {}\n", synopsis(option), escaped(option.help));
      for (const SubOption& choice : choices(option))
        text += fmt::format("  - `{}`: {}\n", synopsis(choice), escaped(choice.help));
    }
  }
  return text;
}

std::string manual_page() {
  const auto escaped = [](std::string_view plain) {
    std::string text = "\\&";  // so that no line opens with a request
    for (const char c : plain) text += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
    return text + "\n";
  };
  const auto entry = [&](const std::string& title, std::string_view help) {
    return ".TP\n.B\n" + escaped(title) + escaped(help);
  };
  std::string text = fmt::format(
      ".TH AUREOLE 1 \"\" \"aureole {}\"\n.SH NAME\n"
      "aureole \\- light scattering by particles of any shape, with the discrete-dipole approximation\n"
      ".SH SYNOPSIS\n.B aureole\n[\\-\\fIoption\\fR [\\fIarguments\\fR]]...\n.SH DESCRIPTION\n"
      "It takes the options and files of ADDA, in any order and each at most once, and writes its results to a "
      "folder.\n"
      "Under mpirun or srun the ranks share the work.\n.SH OPTIONS\n",
      version());
  for (const OptionGroup& group : option_groups()) {
    text += fmt::format(".SS {}\n", group.title);
    for (const Option& option : group.options) {
      text += entry("-" + synopsis(option), option.help);
      for (const SubOption& choice : choices(option)) text += ".RS\n" + entry(synopsis(choice), choice.help) + ".RE\n";
    }
  }
  return text + ".SH EXIT STATUS\n0 if done, 1 if refused or failed, and 3 if written but not converged.\n";
}

std::string material_list() {
  std::string text =
      "A material, for -m, -mhost, -substrate and -layers, is one of these:\n"
      "  1.45 or 1.5+0.1i                               a constant index\n"
      "  <name>                                         one of those below, in any letter case\n"
      "  {water|ice} <temperature> {K|C}                for microwaves\n"
      "  <filename> [<unit>]                            a file of optical constants\n"
      "  [<shelf>/]<book>/<page>                        of refractiveindex.info's database, in $AUREOLE_MATERIALS\n"
      "  maxwell_garnett <host> <inclusion> <fraction>  with that fraction of the volume in inclusions\n"
      "  bruggeman <first> <second> <fraction>          with that fraction of the second\n\n";
  text += fmt::format("{:<25}{:<18}{}\n", "Names", "Wavelengths (um)", "Data");
  for (const NamedMaterial& named : all_materials()) {
    const Dispersion& n = named.material.n;
    text += fmt::format("{:<25}{:<18}{}\n", fmt::format("{}", fmt::join(named.names, ", ")),
                        n.shortest > 0 ? fmt::format("{:.3g} to {:.3g}", n.shortest, n.longest) : "any", named.origin);
  }
  return text;
}

/// Offers options after a dash, an option's choices after its name, and else files.
std::string bash_completion() {
  std::string names, cases;
  for (const OptionGroup& group : option_groups()) {
    for (const Option& option : group.options) {
      names += fmt::format(" -{}", option.name);
      std::string words;
      for (const SubOption& choice : choices(option)) words += fmt::format(" {}", choice.name);
      if (!words.empty()) cases += fmt::format("    -{}) words='{}' ;;\n", option.name, words);
    }
  }
  return fmt::format(
      "_aureole() {{\n  local words=\n  case $3 in\n{}  esac\n  [[ $2 == -* ]] && words='{}'\n"
      "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}}\ncomplete -o default -F _aureole aureole\n",
      cases, names);
}

}  // namespace

std::string help_text(Args& args) {
  if (args.empty()) return overview();
  if (args.take("markdown")) return reference_page();
  if (args.take("materials")) return material_list();
  if (args.take("man")) return manual_page();
  if (args.take("bash")) return bash_completion();
  const std::string name = args.word("option");
  const Option* option = find_option(name.starts_with('-') ? name.substr(1) : name);
  if (option == nullptr) throw Error("-h: there is no option {}", in_quotes(name));
  std::vector<SubOption> rows = choices(*option);
  if (!args.empty() && !rows.empty()) rows = {SubOption(args.entry(rows))};
  std::string text = "-" + synopsis(*option) + "\n" + wrapped(option->help, 2);
  for (const SubOption& row : rows) text += "  " + synopsis(row) + "\n" + wrapped(row.help, 6);
  return text;
}

}  // namespace aureole
