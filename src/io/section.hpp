#pragma once

#include "model/plan.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// The scalars and vectors that a CrossSec file, or a part of results.json, shows for one light.
class Section {
 public:
  /// `ending` is that of a polarization, or empty for an average.
  Section(const Dataset& results, std::string ending) : results_(results), ending_(std::move(ending)) {}

  /// By its name without the ending. Null if there is none.
  const Array* find(const std::string& name) const;
  /// The same, if it is among those that the user asked for.
  const Array* listed(const std::string& name) const;
  /// The names of all that are. A list of orientations keeps Y and X apart, so its section has those too.
  std::vector<std::string> names() const;

 private:
  const Dataset& results_;
  std::string ending_;
};

/// Of an array's name: _Y, _X or _P, or empty for unpolarized light.
std::string ending_in(const std::string& name);

/// The endings of a run's sections: of the polarizations that it solved for, or an empty one for an average.
std::vector<std::string> section_endings(const Config& config, const Plan& plan);

}  // namespace aureole
