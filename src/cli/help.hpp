#pragma once

#include <string>

#include "core/args.hpp"

namespace aureole {

/// The answer to -h with these arguments.
std::string help_text(Args& args);

}  // namespace aureole
