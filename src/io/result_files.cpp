#include "io/result_files.hpp"

#include <numeric>
#include <sstream>

#include "io/number_text.hpp"

namespace aureole {
namespace {

std::string entry(std::string_view key, double value) { return fmt::format("{}\t= {:.10g}\n", key, value); }
std::string entry(std::string_view key, const Vec3& v) {
  return fmt::format("{}\t= ({:.10g},{:.10g},{:.10g})\n", key, v.x, v.y, v.z);
}

constexpr std::string_view polarized_heading = "Cext,Cabs,Csca,Cext_Y,Cabs_Y,Csca_Y,Cext_X,Cabs_X,Csca_X";

std::string polarized_cells(const std::array<Polarized, 2>& by_polarization) {
  const auto& [y, x] = by_polarization;
  const auto sections = [](const Polarized& light) {
    return fmt::format("{:.10g},{:.10g},{:.10g}", light.extinction, light.absorption, light.unabsorbed);
  };
  return fmt::format("{},{},{}",
                     sections({(y.extinction + x.extinction) / 2, (y.absorption + x.absorption) / 2,
                               (y.unabsorbed + x.unabsorbed) / 2}),
                     sections(y), sections(x));
}

void write_table(const AngularTable& table, std::string_view columns, Threads& threads, const TextSink& sink,
                 auto write_row) {
  sink(fmt::format("theta {}{}\n", table.phi.empty() ? "" : "phi ", columns));
  Communicator alone;
  write_rows(
      std::ssize(table.theta), threads, alone,
      [&](Range rows, std::string& text) {
        RowWriter row(text);
        for (Index i = rows.begin; i < rows.end; ++i) {
          row.fixed(table.theta[i]);
          if (!table.phi.empty()) row.fixed(table.phi[i]);
          write_row(i, row);
          row.end_row();
        }
      },
      sink);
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

std::string spectrum_text(std::span<const SweepRow> rows) {
  std::string text = fmt::format("lambda,{},eq_rad,iterations_Y,iterations_X,status\n", polarized_heading);
  for (const SweepRow& row : rows) {
    const auto& [y, x] = row.by_polarization;
    text += fmt::format("{:.10g},{},{:.10g},{},{},{}\n", row.wavelength, polarized_cells(row.by_polarization),
                        row.equivalent_radius, y.iterations, x.iterations,
                        row.failed      ? "failed"
                        : row.converged ? "ok"
                                        : "unconverged");
  }
  return text;
}

std::string orientations_text(std::span<const OrientationRow> rows) {
  std::string text = fmt::format("alpha,beta,gamma,{}\n", polarized_heading);
  for (const auto& [angles, by_polarization] : rows) {
    text += fmt::format("{:.10g},{:.10g},{:.10g},{}\n", angles.alpha, angles.beta, angles.gamma,
                        polarized_cells(by_polarization));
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
  line("Minimum stage", inner.least_stage, outer.least_stage);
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

void write_amplitudes(const AngularTable& table, Threads& threads, const TextSink& sink) {
  write_table(table, "s1.r s1.i s2.r s2.i s3.r s3.i s4.r s4.i", threads, sink, [&](Index i, RowWriter& row) {
    for (const Complex s : table.amplitude[i]) {
      row.scientific(s.real());
      row.scientific(s.imag());
    }
  });
}

void write_mueller(const AngularTable& table, Threads& threads, const TextSink& sink) {
  const std::string columns = "s11 s12 s13 s14 s21 s22 s23 s24 s31 s32 s33 s34 s41 s42 s43 s44";
  write_table(table, table.error.empty() ? columns : columns + " RMSE(integr)", threads, sink,
              [&](Index i, RowWriter& row) {
                for (const double element : table.mueller[i]) row.scientific(element);
                if (!table.error.empty()) row.scientific(table.error[i], 3);
              });
}

std::string_view file_stem(VoxelQuantity quantity) {
  return std::array{"IncBeam", "IntField", "DipPol", "RadForce"}.at(std::size_t(quantity));
}

void write_voxel_values(VoxelQuantity quantity, std::span<const double> values, const Particle& particle,
                        const Context& context, const TextSink& sink) {
  const Index width = quantity == VoxelQuantity::forces ? 3 : 6;
  if (context.ranks.is_root()) {
    sink(width == 3 ? "x y z |F|^2 Fx Fy Fz\n"
                    : fmt::format("x y z |{0}|^2 {0}x.r {0}x.i {0}y.r {0}y.i {0}z.r {0}z.i\n",
                                  std::array{"Einc", "E", "P"}.at(std::size_t(quantity))));
  }
  const Voxels& voxels = particle.voxels;
  std::array<std::vector<std::string>, 3> coordinates;
  for (int axis = 0; axis < 3; ++axis) {
    for (Index i = 0; i < voxels.box[axis]; ++i) {
      coordinates[axis].push_back(
          fmt::format("{:.10g}", particle.scale.side * voxels.position({i, i, i}, particle.lattice.sides)[axis]));
    }
  }
  write_rows(
      voxels.count, context.threads, context.ranks,
      [&](Range numbers, std::string& text) {
        RowWriter row(text);
        voxels.for_each(numbers, [&](Index i, const Int3& cell, int) {
          for (int axis = 0; axis < 3; ++axis) row.word(coordinates[axis][cell[axis]]);
          const auto own = values.subspan(i * width, width);
          row.general(std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
          for (const double value : own) row.general(value);
          row.end_row();
        });
      },
      sink);
}

}  // namespace aureole
