#include "results/role.hpp"

#include <sstream>

#include "core/args.hpp"

namespace aureole {
namespace {

constexpr auto rule_words = std::to_array<Choice<Rule>>({{"additive", Rule::additive},
                                                         {"amplitude", Rule::amplitude},
                                                         {"ratio", Rule::ratio},
                                                         {"per_grid", Rule::per_grid},
                                                         {"count", Rule::count},
                                                         {"worst", Rule::worst}});
// Other goals belong to fields and images, which have no mean over particles.
constexpr auto goal_words = std::to_array<Choice<Goal>>({{"cross_section", Goal::cross_section},
                                                         {"fraction", Goal::fraction},
                                                         {"local", Goal::local},
                                                         {"pattern", Goal::pattern}});

}  // namespace

std::string role_of(const Quantity& quantity) {
  std::string role(choice_of(rule_words, quantity.rule).name);
  for (const auto& goal : goal_words) {
    if (goal.value == quantity.goal) role += fmt::format(" {}", goal.name);
  }
  return role + (quantity.is_listed ? " listed" : " unlisted");
}

void set_role(Quantity& quantity, const std::string& role) {
  std::istringstream words(role);
  for (std::string word; words >> word;) {
    for (const auto& rule : rule_words) {
      if (rule.name == word) quantity.rule = rule.value;
    }
    for (const auto& goal : goal_words) {
      if (goal.name == word) quantity.goal = goal.value;
    }
    if (word.ends_with("listed")) quantity.is_listed = word == "listed";
  }
}

}  // namespace aureole
