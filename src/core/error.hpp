#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace aureole {

/// A refusal or failure whose message is fit to show to the user as it stands.
class Error : public std::runtime_error {
 public:
  template <class... Values>
  explicit Error(fmt::format_string<Values...> format, Values&&... values)
      : std::runtime_error(fmt::format(format, std::forward<Values>(values)...)) {}
};

}  // namespace aureole
