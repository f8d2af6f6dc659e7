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

}  // namespace aureole
