#pragma once

#include <deque>

#include "gradients/canvas.hpp"
#include "gradients/linear_objective.hpp"
#include "gradients/variants.hpp"

namespace aureole {

/// Finds the derivatives that a problem's configuration asks for. Each objective takes one adjoint solve for each
/// polarization that it weighs, whatever the number of inputs.
class Differentiator {
 public:
  /// `results` are the problem's, and tell the objectives' arrays. Collective.
  Differentiator(Problem& problem, std::vector<LinearObjective> objectives, const Dataset& results);
  ~Differentiator();

  /// From the solutions for the plan's polarizations and what was measured on them, at one orientation of an average
  /// or else the plan's own. Lanes may call it at the same time. Collective.
  Dataset gradients(const std::deque<Solution>& solved, const Dataset& measured,
                    const std::optional<Orientation>& orientation) const;

 private:
  class Sample;
  struct Prepared;

  Problem& problem_;
  std::vector<LinearObjective> objectives_;
  VariantNeeds needs_;
  std::vector<Derivative> derivatives_;
  Canvas canvas_;
  std::vector<MaterialMatrices> polarizabilities_;                // by damping, if a surface moves
  std::map<const Variant*, std::shared_ptr<Prepared>> prepared_;  // for all orientations of an average
};

/// Whether it is among those that Differentiator::gradients gives.
bool is_of_gradient(const Array& array);

/// Merges those arrays into a run's results. The adjoint solves are counted apart, under the ending _adjoint.
void add_gradients(Dataset& results, Dataset gradients);

}  // namespace aureole
