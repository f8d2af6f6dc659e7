// Words to numbers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/types.hpp"

namespace aureole {

/// The finite number that the whole word spells. The exponent may be Fortran's, as in 1.d0.
std::optional<double> parse_real(std::string_view word);

/// Also accepts whole numbers written as 7.0 or 1e2.
std::optional<Index> parse_integer(std::string_view word);

std::string lower_case(std::string_view text);

/// Without blanks at its ends.
std::string_view trimmed(std::string_view text);
/// Without the quotes around it, if it has them.
std::string_view unquoted(std::string_view text);

/// A user's text in quotes for a message: cut short, with control characters replaced.
std::string in_quotes(std::string_view text);

}  // namespace aureole
