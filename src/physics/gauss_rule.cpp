#include "physics/gauss_rule.hpp"

#include <gsl/gsl_integration.h>

#include <memory>

namespace aureole {

std::vector<Node> gauss_rule(int order) {
  const std::unique_ptr<gsl_integration_fixed_workspace, decltype(&gsl_integration_fixed_free)> rule(
      gsl_integration_fixed_alloc(gsl_integration_fixed_legendre, order, -0.5, 0.5, 0, 0), gsl_integration_fixed_free);
  std::vector<Node> nodes(order);
  for (int i = 0; i < order; ++i) nodes[i] = {rule->x[i], rule->weights[i]};
  return nodes;
}

SphereNodes sphere_rule(int top) {
  SphereNodes nodes;
  for (const auto [half_cosine, weight] : gauss_rule(top / 2 + 1)) {
    for (int j = 0; j <= top; ++j) {
      const Complex across = std::sqrt(1 - 4 * square(half_cosine)) * cis(2 * pi * j / (top + 1));
      nodes.directions.push_back({across.real(), across.imag(), 2 * half_cosine});
      nodes.weights.push_back(4 * pi * weight / (top + 1));
    }
  }
  return nodes;
}

}  // namespace aureole
