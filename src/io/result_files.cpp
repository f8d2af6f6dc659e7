#include "io/result_files.hpp"

#include <fmt/ranges.h>

#include "io/number_text.hpp"

namespace aureole {
namespace {

/// Lines of the form "key = value", and the names that they have used up.
class SectionText {
 public:
  SectionText(const Section& section, std::vector<double> Array::* part, std::string key_ending)
      : section_(section), part_(part), key_ending_(std::move(key_ending)), left_(section.names()) {}

  /// The lines of those names that the section lists, under a title. Nothing if it lists none.
  std::string block(std::string_view title, const std::vector<std::pair<std::string, std::string>>& keys_and_names) {
    std::string text;
    for (const auto& [key, name] : keys_and_names) {
      if (std::erase(left_, name) > 0) text += line(key, name);
    }
    return text.empty() || !key_ending_.empty() ? text : std::string(title) + text;
  }
  std::string line(const std::string& key, const std::string& name) const {
    const std::vector<double>& numbers = section_.find(name)->*part_;
    if (numbers.empty()) return "";
    if (numbers.size() == 1) return fmt::format("{}{}\t= {:.10g}\n", key, key_ending_, numbers.front());
    return fmt::format("{}{}\t= ({:.10g})\n", key, key_ending_, fmt::join(numbers, ","));
  }
  std::string rest(std::string_view title) {
    std::vector<std::pair<std::string, std::string>> all;
    all.reserve(left_.size());
    for (const std::string& name : left_) all.emplace_back(name, name);
    return block(title, all);
  }

 private:
  const Section& section_;
  std::vector<double> Array::* part_;
  std::string key_ending_;
  std::vector<std::string> left_;
};

/// ADDA's blocks in its order, and then all else. The block of Mie theory is returned apart.
std::pair<std::string, std::string> blocks_of(const Section& section, std::vector<double> Array::* part,
                                              const std::string& key_ending) {
  SectionText lines(section, part, key_ending);
  const auto same = [](std::initializer_list<const char*> names) {
    std::vector<std::pair<std::string, std::string>> pairs;
    for (const char* name : names) pairs.emplace_back(name, name);
    return pairs;
  };
  std::string text = lines.block("", same({"Cext", "Qext", "Cabs", "Qabs"}));
  text += lines.block("\nDecay-rate enhancement\n\n", {{"Total", "decay_total"},
                                                       {"Radiat", "decay_radiative"},
                                                       {"Nonrad", "decay_nonradiative"},
                                                       {"Surface", "decay_surface"}});
  text += lines.block("\nIntegration\n\n", same({"Csca", "Qsca", "Csca.g", "g"}));
  if (section.listed("Cpr") != nullptr) {
    const std::string forces = lines.line("Cext.a", "Cext.a") + lines.line("Csca.g", "Crecoil");
    text += lines.block("\nBased on radiation forces:\n" + forces, same({"Cpr", "Qpr"}));
  }
  std::string mie = lines.block("\nMie theory\n\n", same({"Qext.Mie", "Qabs.Mie"}));
  return {text + lines.rest("\nDerived quantities\n\n"), std::move(mie)};
}

}  // namespace

std::string cross_sections_text(const Section& section) {
  const auto [values, mie] = blocks_of(section, &Array::values, "");
  // The same entries once more, with keys that no parser of the values will take for them.
  const std::string errors = blocks_of(section, &Array::errors, ".error").first;
  return values + (errors.empty() ? "" : "\nEstimated errors\n\n" + errors) + mie;
}

std::string quadrature_text(const Quadrature& quadrature) {
  const auto& [outer, inner, report] = quadrature;
  std::string text;
  const auto line = [&](std::string_view name, auto first, auto second) {
    text += fmt::format("{:<23}{:<10}{}\n", name, first, second);
  };
  line("", "inner", "outer");
  line("EPS", inner.tolerance, outer.tolerance);
  line("Minimum stage", inner.min_stage, outer.min_stage);
  line("Maximum stage", inner.last_stage, outer.last_stage);
  line("lower boundary (deg)", inner.min, outer.min);
  line("upper boundary (deg)", inner.max, outer.max);
  line("equivalent min&max", inner.ends_equivalent, outer.ends_equivalent);
  line("periodic", inner.periodic, outer.periodic);
  text += report.unconverged_inner > 0
              ? fmt::format("\n{} inner integrations did not converge.\n", report.unconverged_inner)
              : "\nAll inner integrations converged\n";
  return text +
         fmt::format(
             "The outer integration {}\nThe outer integration reached d={:g}\nIn total {} evaluations were used\n",
             report.converged ? "converged" : "did not converge", report.relative_error, report.evaluations);
}

void write_rows(Index count, Threads& threads, Communicator& ranks,
                const std::function<void(Range, std::string&)>& format, const TextSink& sink) {
  constexpr Index rows_per_piece = 512;
  // The root writes as it goes. Other ranks format all their rows while they wait for their turn.
  const Index rows_at_once = ranks.is_root() ? rows_per_piece * 8 * threads.count() : std::max<Index>(count, 1);
  std::vector<std::string> pieces;
  for (Index first = 0; first < count; first += rows_at_once) {
    const Index rows = std::min(rows_at_once, count - first);
    pieces.resize(ceil_div(rows, rows_per_piece));
    threads.for_ranges(rows, rows_per_piece, [&](Range part) {
      std::string text = std::move(pieces[part.begin / rows_per_piece]);
      text.clear();
      format({first + part.begin, first + part.end}, text);
      pieces[part.begin / rows_per_piece] = std::move(text);
    });
    if (ranks.is_root()) std::ranges::for_each(pieces, sink);
  }
  if (ranks.is_root()) pieces.clear();
  ranks.stream_to_root(std::vector<std::string_view>(pieces.begin(), pieces.end()), sink);
}

void write_table(const Rows& rows, Threads& threads, Communicator& ranks, const TextSink& sink) {
  const char separator = rows.name.ends_with(".csv") ? ',' : ' ';
  std::string heading = rows.heading + "\n";
  std::ranges::replace(heading, ' ', separator);
  if (ranks.is_root()) sink(heading);
  write_rows(
      rows.count, threads, ranks,
      [&](Range part, std::string& text) {
        RowWriter cells(text, separator);
        rows.produce(part, cells);
      },
      sink);
}

}  // namespace aureole
