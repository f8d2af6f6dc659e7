#include "shapes/field_file.hpp"

#include "core/text_reader.hpp"

namespace aureole {

std::vector<Complex> read_field_file(const std::string& path, const Voxels& voxels) {
  constexpr Index columns = 10, first_field_column = 4;
  TextReader file(path);
  std::vector<Complex> field;
  Index rows = 0;
  while (file.next()) {
    if (rows == 0 && file.is_title(columns)) continue;
    if (file.size() != columns) file.fail("expected {} numbers, found {}", columns, file.size());
    if (Range{voxels.first, voxels.first + voxels.count}.contains(rows++)) {
      for (Index i = first_field_column; i < columns; i += 2) field.emplace_back(file.real(i), file.real(i + 1));
    }
  }
  if (rows != voxels.total)
    throw Error("{}: the file has {} rows, but the particle has {} voxels", path, rows, voxels.total);
  return field;
}

}  // namespace aureole
