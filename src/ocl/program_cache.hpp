#pragma once

#include <CL/opencl.hpp>
#include <string>

namespace aureole {

/// Compiles the source, or loads the binary that an earlier run left in $XDG_CACHE_HOME/aureole or ~/.cache/aureole.
/// A cache that is missing, damaged or unwritable only costs time.
cl::Program build_program(const cl::Context& context, const cl::Device& device, const std::string& source);

}  // namespace aureole
