#include "io/version.hpp"

namespace aureole {

std::string version() { return AUREOLE_VERSION; }

std::string program_title(bool as_adda) {
  return as_adda ? "ADDA v.1.5.0-compatible (aureole " + version() + ")" : "aureole " + version();
}

}  // namespace aureole
