#pragma once

#include "solvers/method.hpp"

namespace aureole {

/// Runs a method on each class of the Krylov's folding that has a residual, on that class's own part of the particle.
/// Null if the operators work on whole fields only.
std::unique_ptr<Method> by_classes(const MethodEntry& method, const Krylov& krylov);

}  // namespace aureole
