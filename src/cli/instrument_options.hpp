// The parsers of -collect, -image, -defocus and -scan.
#pragma once

#include "cli/option.hpp"
#include "model/instruments.hpp"

namespace aureole {

void parse_lens(Args& args, Invocation& invocation);
void parse_image(Args& args, Invocation& invocation);
void parse_defocus(Args& args, Invocation& invocation);
void parse_defocus_range(Args& args, Invocation& invocation);
void parse_scan(Args& args, Invocation& invocation);

/// A plane, a box or a list of points, as for -near_field.
FieldPoints parse_places(Args& args);

}  // namespace aureole
