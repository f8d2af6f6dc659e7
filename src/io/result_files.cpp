#include "io/result_files.hpp"

#include <sstream>

#include "io/number_text.hpp"

namespace aureole {
namespace {

std::string entry(std::string_view key, double value) { return fmt::format("{}\t= {:.10g}\n", key, value); }
std::string entry(std::string_view key, const Vec3& v) {
  return fmt::format("{}\t= ({:.10g},{:.10g},{:.10g})\n", key, v.x, v.y, v.z);
}

}  // namespace

std::string cross_sections_text(const CrossSections& sections, double geometric_cross_section) {
  const auto with_efficiency = [&](const std::string& name, auto value) {
    return entry("C" + name, value) + entry("Q" + name, (1 / geometric_cross_section) * value);
  };
  std::string text = with_efficiency("ext", sections.extinction) + with_efficiency("abs", sections.absorption);
  if (const auto& decay = sections.decay) {
    text += "\nDecay-rate enhancement\n\n" + entry("Total", decay->total) +
            entry("Radiat", decay->total - decay->nonradiative) + entry("Nonrad", decay->nonradiative) +
            (decay->surface ? entry("Surface", *decay->surface) : "");
  }
  if (sections.scattering || sections.scattering_vector) text += "\nIntegration\n\n";
  if (sections.scattering) text += with_efficiency("sca", *sections.scattering);
  if (sections.scattering_vector) text += entry("Csca.g", *sections.scattering_vector);
  if (sections.asymmetry) text += entry("g", *sections.asymmetry);
  if (const auto& pressure = sections.pressure) {
    text += "\nBased on radiation forces:\n" + entry("Cext.a", pressure->incident) +
            entry("Csca.g", pressure->scattered) + with_efficiency("pr", pressure->incident - pressure->scattered);
  }
  if (!sections.derived.empty()) text += "\nDerived quantities\n\n";
  for (const auto& [name, value] : sections.derived) text += entry(name, value);
  if (!sections.errors) return text;
  // The same entries once more, with keys that no parser of the values will take for them.
  std::istringstream lines(cross_sections_text(*sections.errors, geometric_cross_section));
  text += "\nEstimated errors\n\n";
  for (std::string line; std::getline(lines, line);) {
    const std::size_t tab = line.find('\t');
    const bool is_difference = line.starts_with("Radiat") || line.substr(0, tab).ends_with("pr");
    if (tab != std::string::npos && !is_difference) text += line.insert(tab, ".error") + "\n";
  }
  return text;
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
