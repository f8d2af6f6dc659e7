#include "io/section.hpp"

#include "results/observable.hpp"

namespace aureole {

std::string ending_in(const std::string& name) {
  for (const Polarization polarization : {Polarization::y, Polarization::x, Polarization::given}) {
    if (name.ends_with(ending_of(polarization))) return ending_of(polarization);
  }
  return "";
}

const Array* Section::find(const std::string& name) const {
  if (const Array* own = results_.find(name + ending_)) return own;
  return results_.contains(name + "_Y") ? nullptr : results_.find(name);  // what belongs to no one polarization
}

const Array* Section::listed(const std::string& name) const {
  const Array* array = find(name);
  return array != nullptr && array->is_listed ? array : nullptr;
}

std::vector<std::string> Section::names() const {
  const bool is_oriented =
      ending_.empty() && (results_.contains("orientation_alpha") || results_.contains("extinction_matrix"));
  std::vector<std::string> names, others;
  for (const Array& array : results_.arrays) {
    if (!array.is_listed || !results_.is_scalar_or_vector(array)) continue;
    const std::string ending = ending_in(array.name), stem = array.name.substr(0, array.name.size() - ending.size());
    if (find(stem) == &array) {
      (ending == ending_ ? names : others).push_back(stem);
    } else if (is_oriented && ending != "_P") {
      others.push_back(array.name);
    }
  }
  names.insert(names.end(), others.begin(), others.end());
  return names;
}

std::vector<std::string> section_endings(const Config& config, const Plan& plan) {
  if (config.light.average)
    return config.light.jones ? std::vector<std::string>{"", "_P"} : std::vector<std::string>{""};
  std::vector<std::string> endings(plan.polarizations.size());
  std::ranges::transform(plan.polarizations, endings.begin(), ending_of);
  if (config.is_incoherent()) endings.insert(endings.begin(), "");
  return endings;
}

}  // namespace aureole
