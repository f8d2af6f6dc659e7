// -combine: a run that takes stored tables in place of a particle.
#pragma once

#include "cli/option.hpp"

namespace aureole {

void parse_tables(Args& args, Invocation& invocation);
void parse_shares(Args& args, Invocation& invocation);

/// Refuses the options that need a particle, and those that need tables if there are none.
void check_combination(const Invocation& invocation, const std::vector<std::string>& given);

struct CombinedTables {
  Dataset results;
  RunRecord record;
};

CombinedTables combine(const Invocation& invocation);

/// Writes a run folder, and adds its files to the record. Returns its path.
std::filesystem::path save_combination(CombinedTables& combination, const Invocation& invocation, PhaseTimer& timer);

}  // namespace aureole
