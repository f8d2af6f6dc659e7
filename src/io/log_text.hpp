// The descriptive parts of the log and of standard output, with the labels that ADDA's clients look for.
#pragma once

#include "jobs/simulation.hpp"

namespace aureole {

std::string log_header(const Simulation& simulation);
std::string console_header(const Simulation& simulation);
std::string polarizability_lines(std::span<const CVec3> polarizabilities, bool as_tensor);
std::string timing_text(const SolveReport& solves, const PhaseTimer& timer);

}  // namespace aureole
