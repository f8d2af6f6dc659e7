// Voxel lists in ADDA's and DDSCAT's formats. The file is read once for its bounds, and again for the layers that are
// asked for, so that no rank holds all of it.
#include <limits>
#include <tuple>

#include "core/text_reader.hpp"
#include "shapes/shape.hpp"

namespace aureole {
namespace {

constexpr Index ddscat_columns = 7;  // number, x, y, z, and a material for each axis

struct Row {
  Int3 cell;
  Index domain = 1;
  bool anisotropic = false;
};

bool is_ddscat_row(const TextReader& file) { return file.leading_numbers() >= ddscat_columns; }

/// A DDSCAT file has a title, its count of voxels, three or four rows of three numbers and a heading before the voxels.
/// Returns that count with the file at the first voxel.
std::optional<Index> ddscat_count(TextReader& file) {
  constexpr int longest_header = 12;
  std::optional<Index> count;
  int triples = 0;
  for (int row = 0; row < longest_header && file.next(); ++row) {
    if (count && triples >= 3 && is_ddscat_row(file)) return count;
    if (file.leading_numbers() == 3) ++triples;
    if (file.leading_numbers() == 1 && triples == 0) count = Index(std::clamp(file.real(0), 0.0, 1e18));
  }
  return std::nullopt;
}

Row read_row(const TextReader& file, Index columns) {
  const bool ddscat = columns == ddscat_columns;
  if (ddscat ? file.size() < columns : file.size() != columns) {
    file.fail("expected {} values as in the rows above, found {}", columns, file.size());
  }
  const Index x = ddscat ? 1 : 0;
  Row row{.cell = {file.integer(x), file.integer(x + 1), file.integer(x + 2)}};
  if (columns > 3) row.domain = file.integer(x + 3);
  if (row.domain < 1 || row.domain > max_domains) file.fail("domain {} is not from 1 to {}", row.domain, max_domains);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(double(row.cell[axis])) > 1e9) file.fail("index {} is out of range", row.cell[axis]);
  }
  row.anisotropic = ddscat && (file.integer(5) != row.domain || file.integer(6) != row.domain);
  return row;
}

/// Calls visit(row, file) for each voxel.
void scan(const std::string& path, auto visit) {
  if (TextReader file(path); const auto declared = ddscat_count(file)) {
    Index found = 0;
    do {
      visit(read_row(file, ddscat_columns), file);
      ++found;
    } while (file.next());
    if (found != *declared) throw Error("{}: the header declares {} voxels, but {} follow", path, *declared, found);
    return;
  }
  TextReader file(path);
  Index columns = 0;
  bool has_domains = false;
  while (file.next()) {
    if (columns == 0) {
      has_domains = has_domains || file.starts_with("Nmat");
      constexpr std::array<std::string_view, 3> axes{"x|ix", "y|iy", "z|iz"};
      if (const auto places = file.places_of(axes, 3);
          places && file.size() <= 4 && *places != std::vector<Index>{0, 1, 2})
        file.fail("the columns must be x, y, z and perhaps a domain, in that order");
      if (file.is_title(3) || (file.leading_numbers() == 1 && file.size() > 4)) continue;  // a title
      columns = file.size();
      if (columns != 4 && (has_domains || columns != 3)) {
        file.fail("expected x, y, z{}, found {} values", has_domains ? " and a domain" : "", columns);
      }
    }
    visit(read_row(file, columns), file);
  }
  if (columns == 0) throw Error("{}: the file lists no voxels", path);
}

std::vector<Run> read_layers(const std::string& path, const Int3& origin, Range layers) {
  std::vector<Run> pieces;
  scan(path, [&](const Row& row, const TextReader&) {
    if (layers.contains(row.cell.z - origin.z)) append_voxel(pieces, row.cell - origin, row.domain - 1);
  });
  std::ranges::sort(pieces, {}, [](const Run& run) { return std::tuple(run.z, run.y, run.x); });
  std::size_t kept = 0;
  for (const Run& run : pieces) {
    Run* last = kept > 0 && pieces[kept - 1].y == run.y && pieces[kept - 1].z == run.z ? &pieces[kept - 1] : nullptr;
    if (last != nullptr && run.x < last->x + last->length) {
      const Int3 cell = origin + Int3{run.x, run.y, run.z};
      scan(path, [&, seen = 0](const Row& row, const TextReader& file) mutable {
        if (row.cell == cell && ++seen == 2) file.fail("duplicate of voxel {} {} {}", cell.x, cell.y, cell.z);
      });
    }
    if (last != nullptr && run.x == last->x + last->length && run.material == last->material) {
      last->length += run.length;
    } else {
      pieces[kept++] = run;
    }
  }
  return {pieces.begin(), pieces.begin() + Index(kept)};
}

Shape make_voxel_file(Args& args) {
  const std::string path = args.word("filename");
  constexpr Index huge = std::numeric_limits<Index>::max();
  Int3 low{huge, huge, huge}, high = -low;
  Shape shape{.symmetry = Symmetry::none()};
  scan(path, [&](const Row& row, const TextReader& file) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], row.cell[axis]);
      high[axis] = std::max(high[axis], row.cell[axis]);
      if (high[axis] - low[axis] >= longest_side) file.fail("the box would be over {} voxels long", longest_side);
    }
    shape.domains = std::max(shape.domains, int(row.domain));
    if (row.anisotropic && shape.anisotropic_row.empty())
      shape.anisotropic_row = fmt::format("{}, line {}", path, file.line_number());
  });
  shape.cells = {high - low + Int3{1, 1, 1},
                 [path, low](const Int3&, Range layers) { return read_layers(path, low, layers); }};
  return shape;
}

}  // namespace

extern const ShapeEntry voxel_file{"read", "<filename>", "Voxels listed in a file, in ADDA's or DDSCAT's format.",
                                   make_voxel_file};

}  // namespace aureole
