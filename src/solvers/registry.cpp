#include <algorithm>
#include <stdexcept>

#include "solvers/method.hpp"

namespace aureole {

extern const MethodEntry bcgs2, bicg, bicgstab, cgnr, cocr, csym, qmr, qmr2;

std::span<const MethodEntry> all_methods() {
  static const std::array methods{bcgs2, bicg, bicgstab, cgnr, cocr, csym, qmr, qmr2};
  return methods;
}

const MethodEntry& method_named(std::string_view name) {
  const auto methods = all_methods();
  const auto found = std::ranges::find(methods, name, &MethodEntry::name);
  if (found == methods.end()) throw std::logic_error("unknown method");
  return *found;
}

}  // namespace aureole
