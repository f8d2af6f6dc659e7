#include "io/spatial_files.hpp"

#include <bit>

#include "io/number_text.hpp"

namespace aureole {
namespace {

constexpr std::string_view vtk_opening = "# vtk DataFile Version 3.0\naureole\nASCII\n";

std::string vtk_grid(const Int3& counts, const Vec3& origin, const Vec3& step) {
  return fmt::format("{}DATASET STRUCTURED_POINTS\nDIMENSIONS {} {} {}\nORIGIN {} {} {}\nSPACING {} {} {}\n",
                     vtk_opening, counts.x, counts.y, counts.z, origin.x, origin.y, origin.z, step.x, step.y, step.z);
}

void write_each(std::size_t count, Threads& threads, const TextSink& sink, auto write_row) {
  Communicator alone;
  write_rows(
      Index(count), threads, alone,
      [&](Range rows, std::string& text) {
        RowWriter row(text);
        for (Index i = rows.begin; i < rows.end; ++i) {
          write_row(i, row);
          row.end_row();
        }
      },
      sink);
}

}  // namespace

void write_near_field_npy(const FieldPoints& where, const Dataset& results, const std::string& ending,
                          const TextSink& sink) {
  const std::span<const Complex> electric = results.at("E" + ending).complex_values();
  const std::span<const Complex> magnetic = results.at("H" + ending).complex_values();
  const std::vector<double>& places = results.at("place").values;
  static_assert(std::endian::native == std::endian::little);
  struct Record {
    Vec3 position;
    std::complex<float> electric[3], magnetic[3];
    std::int64_t place;
  };
  std::string header = fmt::format(
      "{{'descr': [('x', '<f8'), ('y', '<f8'), ('z', '<f8'), ('E', '<c8', (3,)), ('H', '<c8', (3,)), ('place', "
      "'<i8')], "
      "'fortran_order': False, 'shape': ({}, {}, {})}}",
      where.counts.z, where.counts.y, where.counts.x);
  header.resize(245, ' ');  // with the opening and the line's end, 256 bytes
  sink(std::string("\x93NUMPY\x01\x00\xf6\x00", 10) + header + "\n");
  std::vector<Record> records(1024);
  for (std::size_t first = 0; first < where.points.size(); first += records.size()) {
    records.resize(std::min(records.size(), where.points.size() - first));
    for (std::size_t i = first; Record& record : records) {
      record.position = where.points[i];
      std::copy_n(&electric[3 * i], 3, record.electric);
      std::copy_n(&magnetic[3 * i], 3, record.magnetic);
      record.place = std::int64_t(places[i++]);
    }
    sink({reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)});
  }
}

void write_near_field_vtk(const FieldPoints& where, const Dataset& results, const std::string& ending, Threads& threads,
                          const TextSink& sink) {
  if (where.counts != Int3{}) {
    sink(vtk_grid(where.counts, where.points.at(0), where.step));
  } else {
    sink(fmt::format("{}DATASET POLYDATA\nPOINTS {} double\n", vtk_opening, where.points.size()));
    write_each(where.points.size(), threads, sink, [&](Index i, RowWriter& row) {
      for (int axis = 0; axis < 3; ++axis) row.general(where.points[i][axis]);
    });
  }
  const std::size_t count = where.points.size();
  sink(fmt::format("POINT_DATA {}\nFIELD fields 3\n", count));
  for (const std::string name : {"E2", "H2", "place"}) {
    const std::vector<double>& values = results.at(name == "place" ? name : name + ending).values;
    sink(fmt::format("{} 1 {} {}\n", name, count, name == "place" ? "int" : "double"));
    write_each(count, threads, sink, [&](Index i, RowWriter& row) { row.general(values[i]); });
  }
}

void write_particle_vtk(const Particle& particle, const Context& context, const TextSink& sink) {
  const Voxels voxels = solid_voxels(particle, context.ranks);
  const Vec3 sides = particle.scale.side * particle.lattice.sides;
  if (context.ranks.is_root()) {
    sink(vtk_grid(voxels.box + Int3{1, 1, 1}, voxels.position({}, sides) - 0.5 * sides, sides) +
         fmt::format("CELL_DATA {}\nSCALARS domain int\nLOOKUP_TABLE default\n", Index(cell_count(voxels.box))));
  }
  write_rows(
      voxels.slab.size() * voxels.box.y, context.threads, context.ranks,
      [&](Range rows, std::string& text) {
        RowWriter row(text);
        for (Index i = rows.begin; i < rows.end; ++i) {
          std::vector<int> domains(voxels.box.x);
          for (const Run& run : voxels.layer(voxels.slab.begin + i / voxels.box.y)) {
            if (run.y == i % voxels.box.y) std::fill_n(domains.begin() + run.x, run.length, run.material + 1);
          }
          for (const int domain : domains) row.word(std::to_string(domain));
          row.end_row();
        }
      },
      sink);
}

}  // namespace aureole
