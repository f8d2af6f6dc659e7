// The derivatives that a request asks for, and the solutions that one run keeps for the next.
#include "binding.hpp"
#include "cli/option.hpp"
#include "model/gradient_request.hpp"
#include "system/kept_solutions.hpp"

namespace aureole::python {
namespace {

using FlatNumbers = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Objective objective_of(const std::string& name, const nb::dict& terms) {
  Objective objective{name, {}};
  for (const auto& [result, weights] : terms) {
    const auto values = nb::cast<FlatNumbers>(weights.attr("values"));
    objective.terms[nb::cast<std::string>(result)] = {nb::cast<std::vector<Index>>(weights.attr("shape")),
                                                      {values.data(), values.data() + values.size()}};
  }
  return objective;
}

/// Its shifted job is that of another request.
Parameter parameter_of(const nb::handle& given) {
  const auto shift = [request_at = shared_object(given.attr("request_at"))](Config& job, double amount) {
    const nb::gil_scoped_acquire locked;
    job = invocation_of((*request_at)(amount)).config;
  };
  return {nb::cast<std::string>(given.attr("name")), "", nb::cast<double>(given.attr("scale")), shift};
}

}  // namespace

std::shared_ptr<const GradientRequest> gradient_request_of(const nb::object& derivatives) {
  auto request = std::make_shared<GradientRequest>();
  for (const auto& [name, terms] : nb::cast<nb::dict>(derivatives.attr("objectives")))
    request->objectives.push_back(objective_of(nb::cast<std::string>(name), nb::cast<nb::dict>(terms)));
  request->inputs = nb::cast<std::vector<std::string>>(derivatives.attr("inputs"));
  for (const nb::handle parameter : derivatives.attr("parameters"))
    request->parameters.push_back(parameter_of(parameter));
  return request;
}

void bind_kept(nb::module_& module) {
  nb::class_<Kept>(module, "Kept", nb::is_weak_referenceable())
      .def("__init__", [](Kept* self, double bytes,
                          bool holds_grids) { new (self) Kept{std::make_shared<KeptSolutions>(bytes, holds_grids)}; })
      .def("lend", [](const Kept& self) { self.solutions->lend(); });
}

}  // namespace aureole::python
