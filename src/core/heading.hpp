// What a line of text says about the columns of a table.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/types.hpp"
#include "core/units.hpp"

namespace aureole {

/// Something that a column may hold.
struct TableQuantity {
  std::string_view name;
  std::string_view spellings;  ///< Between blanks, as key_of gives them.
  int slot;                    ///< Which of a row's values it gives. Of several for one slot, the first is preferred.
  Dimension dimension = Dimension::none;
  double scale = 1, offset = 0;      ///< The value is offset + scale * cell.
  std::string_view usual_unit = {};  ///< If the name itself implies one.
  bool is_whole = false;
};

/// The slot of a column that is known to be of no use, such as a row's number.
inline constexpr int no_slot = -1;

struct Column {
  std::string name;
  const TableQuantity* quantity = nullptr;  ///< Null if the name is not understood.
  const Unit* unit = nullptr;

  bool has_slot() const { return quantity != nullptr && quantity->slot != no_slot; }
};

struct Heading {
  std::vector<Column> columns;
  bool is_delimited = false;  ///< By more than single blanks.

  Index known() const;
};

/// Splits a line into names in the way that best suits rows of this width.
Heading read_heading(std::string_view line, Index width, std::span<const TableQuantity> quantities);

/// Whether the line has only units, as under a heading, or no words at all.
bool is_line_of_units(std::string_view line);

/// The units that a line gives the table, as in "Units=eV" or "wavelength in nm", but not in "a 50 nm film".
std::vector<const Unit*> stated_units(std::string_view line, std::span<const TableQuantity> quantities);

}  // namespace aureole
