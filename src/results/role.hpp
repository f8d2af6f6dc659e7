// How jobs combine an array, in words that a file can keep.
#pragma once

#include "results/dataset.hpp"

namespace aureole {

/// Its rule, its goal and whether it is listed, as "ratio fraction listed".
std::string role_of(const Quantity& quantity);
/// The inverse. Words that it does not know change nothing.
void set_role(Quantity& quantity, const std::string& role);

}  // namespace aureole
