// The module itself: the library's Solver, its errors and its table of options.
#include "binding.hpp"

#include <ranges>

#include "cli/option.hpp"

namespace aureole::python {
namespace {

nb::dict solve(Solver& solver, const nb::object& request) {
  Invocation invocation = invocation_of(request);
  Outcome outcome;
  {
    const nb::gil_scoped_release unlocked;
    outcome = solver.run(std::move(invocation));
  }
  nb::dict result, residuals;
  for (auto& [name, values] : outcome.residuals) residuals[name.c_str()] = to_array(values);
  result["dataset"] = nb::cast(std::move(outcome.results));
  result["record"] = outcome.record;
  result["residuals"] = residuals;
  result["voxels"] = to_array(outcome.voxels);
  return result;
}

/// The usage and the help of each, and the names of its choices.
nb::dict option_table() {
  nb::dict table;
  for (const OptionGroup& group : option_groups()) {
    for (const Option& option : group.options) {
      std::vector<std::string> choices;
      for (const SubOption& choice : option.choices != nullptr ? option.choices() : std::vector<SubOption>{})
        choices.emplace_back(choice.name);
      table[std::string(option.name).c_str()] =
          nb::make_tuple(std::string(option.usage), std::string(option.help), choices);
    }
  }
  return table;
}

std::vector<Complex> material_indices(const std::vector<nb::bytes>& words, const std::vector<double>& wavelengths) {
  const Material material = named_material(words | std::views::transform(text_of) | std::ranges::to<std::vector>());
  const auto index = [&](double wavelength) { return material.index(wavelength); };
  return wavelengths | std::views::transform(index) | std::ranges::to<std::vector>();
}

void bind_error(nb::module_& module) {
  const nb::object error = nb::steal(
      PyErr_NewExceptionWithDoc("aureole.Error", "A run was refused or failed.", PyExc_RuntimeError, nullptr));
  module.attr("Error") = error;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const std::runtime_error& failure) {
          const std::string text = failure.what();
          const nb::object message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
          PyErr_SetObject(static_cast<PyObject*>(type), message.ptr());
        }
      },
      error.ptr());
}

}  // namespace
}  // namespace aureole::python

NB_MODULE(_core, module) {
  using namespace aureole::python;
  bind_error(module);
  bind_dataset(module);
  bind_kept(module);
  module.def("version", &aureole::version);
  module.def("option_table", &option_table);
  module.def("material_indices", &material_indices);
  nb::class_<aureole::Solver>(module, "Solver")
      .def(nb::init())
      .def("solve", &solve)
      .def("progress", &aureole::Solver::progress)
      .def("set_cancelled", &aureole::Solver::set_cancelled);
}
