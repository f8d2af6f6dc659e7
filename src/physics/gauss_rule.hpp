#pragma once

#include <vector>

namespace aureole {

struct Node {
  double point, weight;
};

/// Gauss-Legendre nodes for the mean over [-1/2, 1/2], ascending.
std::vector<Node> gauss_rule(int order);

}  // namespace aureole
