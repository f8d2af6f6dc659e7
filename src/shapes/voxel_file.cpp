// Voxel lists in ADDA's and DDSCAT's formats. The file is read once for its bounds, and again for the layers that are
// asked for, so that no rank holds all of it.
#include <limits>
#include <sstream>
#include <tuple>
#include <utility>

#include "core/number_rows.hpp"
#include "core/text.hpp"
#include "shapes/crystal_domains.hpp"

namespace aureole {
namespace {

constexpr Index ddscat_columns = 7;  // number, x, y, z, and a material for each axis
constexpr int voxel_domain_slot = 3;

constexpr TableQuantity voxel_quantities[] = {
    {"x", "x ix i", 0},
    {"y", "y iy j", 1},
    {"z", "z iz k", 2},
    {.name = "domain", .spellings = "domain material mat icomp type", .slot = voxel_domain_slot, .is_whole = true},
};

struct Row {
  Int3 cell;
  Index domain = 1;
  std::optional<AxisMaterials> materials = {};  // only if they differ

  AxisMaterials along_axes() const {
    return materials.value_or(AxisMaterials{int(domain - 1), int(domain - 1), int(domain - 1)});
  }
};

struct VoxelHeader {
  Index count = 0;
  std::optional<Vec3> spacings;
  std::string summary;
};

/// A DDSCAT file has a title, its count of voxels, two axes, the spacings, perhaps an offset, and a heading before the
/// voxels. Leaves the file at the first voxel.
std::optional<VoxelHeader> read_ddscat_header(TextReader& file) {
  constexpr int longest_header = 12;
  std::optional<Index> count;
  std::vector<Vec3> triples;
  for (int row = 0; row < longest_header && file.next(); ++row) {
    const Index numbers = file.leading_numbers();
    if (count && triples.size() >= 3 && numbers >= ddscat_columns)
      return VoxelHeader{*count, triples[2], fmt::format("{} voxels in DDSCAT's format", *count)};
    if (numbers == 3 && count) triples.push_back({file.real(0), file.real(1), file.real(2)});
    if ((numbers == 1 || numbers == 2) && triples.empty()) count = Index(std::clamp(file.real(0), 0.0, 1e18));
  }
  return std::nullopt;
}

/// From ADDA's comment "lattice spacings: 1 1 2".
std::optional<Vec3> spacings_in(const std::string& comment) {
  constexpr std::string_view label = "lattice spacings:";
  const std::size_t at = comment.find(label);
  if (at == std::string::npos) return std::nullopt;
  Vec3 spacings;
  std::istringstream numbers(comment.substr(at + label.size()));
  return numbers >> spacings.x >> spacings.y >> spacings.z ? std::optional(spacings) : std::nullopt;
}

Row checked_row(const Row& row, const TextReader& file) {
  if (row.domain < 1 || row.domain > max_domains) file.fail("domain {} is not from 1 to {}", row.domain, max_domains);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(double(row.cell[axis])) > 1e9) file.fail("index {} is out of range", row.cell[axis]);
  }
  return row;
}

void scan_ddscat_rows(TextReader& file, Index declared, auto visit) {
  Index found = 0;
  do {
    Row row{{file.integer(1), file.integer(2), file.integer(3)}, file.integer(4)};
    if (file.integer(5) != row.domain || file.integer(6) != row.domain) {
      // Under ADDA's names the other two are not used, so only their use is checked.
      const auto material = [&](Index column) {
        return int(std::clamp<Index>(file.integer(column), 0, max_domains) - 1);
      };
      row.materials = {material(4), material(5), material(6)};
    }
    visit(checked_row(row, file), file);
    ++found;
  } while (file.next());
  if (found != declared) throw Error("{}: the header declares {} voxels, but {} follow", file.path(), declared, found);
}

/// Calls visit(row, file) for each voxel.
VoxelHeader scan(const std::string& path, auto visit) {
  if (TextReader file(path); const auto header = read_ddscat_header(file)) {
    scan_ddscat_rows(file, header->count, visit);
    return *header;
  }
  TextReader file(path);
  // To ADDA a comment is never a heading.
  NumberRows rows(file, {voxel_quantities, 3, {"x y z", "x y z domain"}, "x y z domain", false});
  const bool has_domains = rows.has(voxel_domain_slot);
  VoxelHeader header;
  for (const NumberRows::Remark& remark : rows.remarks()) {
    if (!remark.is_comment && lower_case(trimmed(remark.text)).starts_with("nmat") && !has_domains)
      file.fail("expected x, y, z and a domain, found {} values", file.size());
    if (const auto spacings = spacings_in(remark.text)) header.spacings = spacings;
  }
  while (rows.next()) {
    const Int3 cell{rows.integer(0), rows.integer(1), rows.integer(2)};
    visit(checked_row({cell, has_domains ? rows.integer(voxel_domain_slot) : 1}, file), file);
  }
  header.summary = rows.reading().summary;
  return header;
}

std::vector<Run> read_layers(const std::string& path, const Int3& origin, Range layers, CrystalDomains crystals) {
  const bool has_crystals = crystals.has_anisotropy();
  std::vector<Run> pieces;
  scan(path, [&](const Row& row, const TextReader&) {
    if (!layers.contains(row.cell.z - origin.z)) return;
    append_voxel(pieces, row.cell - origin, (has_crystals ? crystals.domain_of(row.along_axes()) : row.domain) - 1);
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
  CrystalDomains crystals;
  std::optional<AxisMaterials> last;
  const VoxelHeader header = scan(path, [&](const Row& row, const TextReader& file) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], row.cell[axis]);
      high[axis] = std::max(high[axis], row.cell[axis]);
      if (high[axis] - low[axis] >= longest_side) file.fail("the box would be over {} voxels long", longest_side);
    }
    shape.domains = std::max(shape.domains, int(row.domain));
    if (std::exchange(last, row.along_axes()) != row.along_axes()) crystals.domain_of(row.along_axes());
    if (row.materials && shape.anisotropic_row.empty())
      shape.anisotropic_row = fmt::format("{}, line {}", path, file.line_number());
  });
  if (crystals.has_anisotropy()) {
    crystals.describe(shape);
  } else {
    crystals = {};
  }
  Reading reading{path, header.summary};
  if (const auto& s = header.spacings; s && std::min({s->x, s->y, s->z}) > 0) {
    shape.recorded_spacings = s;
    reading.summary += fmt::format("; it records the spacings {:g} {:g} {:g}", s->x, s->y, s->z);
  }
  args.note(reading);
  shape.cells = {high - low + Int3{1, 1, 1},
                 [path, low, crystals](const Int3&, Range layers) { return read_layers(path, low, layers, crystals); }};
  return shape;
}

}  // namespace

extern const ShapeEntry voxel_file{"read", "<filename>", "Voxels listed in a file, in ADDA's or DDSCAT's format.",
                                   make_voxel_file};

}  // namespace aureole
