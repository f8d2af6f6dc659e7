#include "io/tables.hpp"

#include <numeric>

namespace aureole {
namespace {

constexpr std::string_view polarized_heading = "Cext Cabs Csca Cext_Y Cabs_Y Csca_Y Cext_X Cabs_X Csca_X";

Rows row_by_row(std::string name, std::string heading, std::size_t count, auto fill) {
  return {std::move(name), std::move(heading), Index(count), [fill](Range rows, Cells& cells) {
            for (Index i = rows.begin; i < rows.end; ++i) {
              fill(i, cells);
              cells.end_row();
            }
          }};
}

Rows by_angle(const std::string& stem, const Named<AngularTable>& named, const std::string& columns, auto fill) {
  const AngularTable& table = named.value;
  return row_by_row(stem + named.name, (table.phi.empty() ? "theta " : "theta phi ") + columns, table.theta.size(),
                    [&table, fill](Index i, Cells& cells) {
                      cells.fixed(table.theta[i]);
                      if (!table.phi.empty()) cells.fixed(table.phi[i]);
                      fill(table, i, cells);
                    });
}

Rows amplitude_table(const Named<AngularTable>& named) {
  return by_angle("ampl", named, "s1.r s1.i s2.r s2.i s3.r s3.i s4.r s4.i",
                  [](const AngularTable& table, Index i, Cells& cells) {
                    for (const Complex s : table.amplitude[i]) {
                      for (const double part : {s.real(), s.imag()}) cells.scientific(part, 10);
                    }
                  });
}

Rows mueller_table(const Named<AngularTable>& named) {
  const std::string columns = "s11 s12 s13 s14 s21 s22 s23 s24 s31 s32 s33 s34 s41 s42 s43 s44";
  return by_angle("mueller", named, named.value.error.empty() ? columns : columns + " RMSE(integr)",
                  [](const AngularTable& table, Index i, Cells& cells) {
                    for (const double element : table.mueller[i]) cells.scientific(element, 10);
                    if (!table.error.empty()) cells.scientific(table.error[i], 3);
                  });
}

void fill_polarized(const std::array<Polarized, 2>& by_polarization, Cells& cells) {
  const auto& [y, x] = by_polarization;
  for (const auto part : {&Polarized::extinction, &Polarized::absorption, &Polarized::unabsorbed})
    cells.general((y.*part + x.*part) / 2);
  for (const Polarized& light : by_polarization) {
    for (const double value : {light.extinction, light.absorption, light.unabsorbed}) cells.general(value);
  }
}

Rows orientation_table(std::span<const OrientationRow> rows) {
  return row_by_row("orientations.csv", fmt::format("alpha beta gamma {}", polarized_heading), rows.size(),
                    [rows](Index i, Cells& cells) {
                      const auto& [angles, by_polarization] = rows[i];
                      for (const double angle : {angles.alpha, angles.beta, angles.gamma}) cells.general(angle);
                      fill_polarized(by_polarization, cells);
                    });
}

}  // namespace

std::vector<Rows> tables_of(const Result& result) {
  std::vector<Rows> tables;
  if (!result.sweep.empty()) tables.push_back(spectrum_table(result.sweep));
  if (!result.orientations.empty()) tables.push_back(orientation_table(result.orientations));
  for (const auto& named : result.tables) {
    if (!named.value.mueller.empty()) tables.push_back(mueller_table(named));
    if (!named.value.amplitude.empty()) tables.push_back(amplitude_table(named));
  }
  return tables;
}

Rows spectrum_table(std::span<const SweepRow> rows) {
  return row_by_row("spectrum.csv", fmt::format("lambda {} eq_rad iterations_Y iterations_X status", polarized_heading),
                    rows.size(), [rows](Index i, Cells& cells) {
                      const SweepRow& row = rows[i];
                      cells.general(row.wavelength);
                      fill_polarized(row.by_polarization, cells);
                      cells.general(row.equivalent_radius);
                      for (const Polarized& light : row.by_polarization) cells.general(light.iterations);
                      const int status = row.failed ? 2 : row.converged ? 0 : 1;
                      cells.spelt(status, std::array{"ok", "unconverged", "failed"}.at(status));
                    });
}

Rows near_field_table(Polarization polarization, std::span<const Vec3> points, std::span<const NearField> fields) {
  return row_by_row("NearField" + suffix(polarization),
                    "x y z |E|^2 Ex.r Ex.i Ey.r Ey.i Ez.r Ez.i Hx.r Hx.i Hy.r Hy.i Hz.r Hz.i place", fields.size(),
                    [points, fields](Index i, Cells& cells) {
                      const auto& [electric, magnetic, place] = fields[i];
                      for (const double value : {points[i].x, points[i].y, points[i].z, norm2(electric)})
                        cells.general(value);
                      for (const Complex z : {electric.x, electric.y, electric.z, magnetic.x, magnetic.y, magnetic.z}) {
                        for (const double part : {z.real(), z.imag()}) cells.general(part);
                      }
                      cells.general(place);
                    });
}

Rows voxel_table(VoxelQuantity quantity, Polarization polarization, std::span<const double> values,
                 const Particle& particle) {
  const Voxels& voxels = particle.voxels;
  const Index width = quantity == VoxelQuantity::forces ? 3 : 6;
  std::array<std::vector<std::pair<double, std::string>>, 3> coordinates;  // few, and so formatted once
  for (int axis = 0; axis < 3; ++axis) {
    for (Index i = 0; i < voxels.box[axis]; ++i) {
      const double value = particle.scale.side * voxels.position({i, i, i}, particle.lattice.sides)[axis];
      coordinates[axis].emplace_back(value, fmt::format("{:.10g}", value));
    }
  }
  return {std::array{"IncBeam", "IntField", "DipPol", "RadForce"}.at(std::size_t(quantity)) + suffix(polarization),
          width == 3 ? "x y z |F|^2 Fx Fy Fz"
                     : fmt::format("x y z |{0}|^2 {0}x.r {0}x.i {0}y.r {0}y.i {0}z.r {0}z.i",
                                   std::array{"Einc", "E", "P"}.at(std::size_t(quantity))),
          voxels.count, [&voxels, values, width, coordinates = std::move(coordinates)](Range rows, Cells& cells) {
            voxels.for_each(rows, [&](Index i, const Int3& cell, int) {
              for (int axis = 0; axis < 3; ++axis)
                cells.spelt(coordinates[axis][cell[axis]].first, coordinates[axis][cell[axis]].second);
              const auto own = values.subspan(i * width, width);
              cells.general(std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
              for (const double value : own) cells.general(value);
              cells.end_row();
            });
          }};
}

}  // namespace aureole
