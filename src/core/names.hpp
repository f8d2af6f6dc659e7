// The many ways to write one name, brought to one form.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace aureole {

/// The runs of letters and of digits, in lower case, with symbols spelled out: "ε₁-1" gives eps, 1, minus, 1.
std::vector<std::string> words_of(std::string_view text);

/// Joins words, without those that say nothing and with "re" or "im" first: "Real part of n" and "n_re" give "ren".
std::string key_of(std::span<const std::string> words);

/// Whether a list of words between blanks has this one.
bool is_among(std::string_view word, std::string_view list);

}  // namespace aureole
