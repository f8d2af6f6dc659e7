#pragma once

#include "ddscat/report.hpp"

namespace aureole::ddscat {

/// Solves the body that the target's sites stand for to the accuracy `options.refinement`, and tells how far the
/// parameter file's own efficiencies are from that: on the terminal, and in the file qtable_refined.
void report_discretisation_error(const Schedule& schedule, const std::map<PointKey, Efficiencies>& own,
                                 const Config& options, Session& session, Log& log);

}  // namespace aureole::ddscat
