// The descriptive parts of the log and of standard output, with the labels that ADDA's clients look for.
#pragma once

#include "jobs/simulation.hpp"

namespace aureole {

std::string log_header(const Simulation& simulation);
std::string console_header(const Simulation& simulation);
/// For each grid of a refinement.
std::string grid_line(const Simulation& simulation);
/// What the terminal says of a finished run, and over the results for each light.
std::string summary_line(const Simulation& simulation, const Dataset& results);
std::string sweep_line(const Simulation& simulation, const Dataset& results);
std::string section_title(const Simulation& simulation, const std::string& ending);
std::string polarizability_lines(std::span<const CVec3> polarizabilities, bool as_tensor);
std::string timing_text(const SolveReport& solves, const PhaseTimer& timer);

}  // namespace aureole
