#include "cli/help.hpp"

#include "cli/option.hpp"
#include "core/text.hpp"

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

}  // namespace

std::string help_text(Args& args) {
  if (args.empty()) return overview();
  if (args.take("markdown")) return reference_page();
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
