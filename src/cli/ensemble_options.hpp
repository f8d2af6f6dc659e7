#pragma once

#include "cli/option.hpp"

namespace aureole {

void parse_mixture(Args& args, Invocation& invocation);
void parse_size_distribution(Args& args, Invocation& invocation);
std::vector<SubOption> size_distribution_forms();

}  // namespace aureole
