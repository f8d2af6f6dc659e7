#pragma once

#include <string>

namespace aureole {

std::string version();

/// How the program names itself: under ADDA's names, in the form that ADDA's clients look for.
std::string program_title(bool as_adda);

}  // namespace aureole
