#pragma once

namespace aureole::exit_status {

inline constexpr int done = 0, failed = 1, unconverged = 3;

/// Of a run that saved its checkpoint and stopped. The signal is zero if its time was up.
constexpr int after_signal(int signal) { return signal == 0 ? done : 128 + signal; }

}  // namespace aureole::exit_status
