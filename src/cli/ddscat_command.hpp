#pragma once

#include "cli/option.hpp"

namespace aureole {

struct DdscatCommand {
  std::string file;
  std::vector<std::string> words;  ///< The command line without it.
};

/// For `ddscat [FILE] [OPTION]...` and for `aureole -ddscat FILE [OPTION]...`.
std::optional<DdscatCommand> find_ddscat_command(std::vector<std::string> words);

/// The invocation is what the command's words ask for. Returns the exit status.
int run_ddscat(const DdscatCommand& command, Invocation invocation, Session& session,
               const volatile std::sig_atomic_t& stop_signal);

}  // namespace aureole
