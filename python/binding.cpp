// The library's Solver, for python/aureole/solver.py. _core.pyi has the types.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/aureole.hpp"

namespace {

namespace nb = nanobind;

using Domains = nb::ndarray<const std::int32_t, nb::ndim<3>, nb::f_contig, nb::device::cpu>;
using Indices = nb::ndarray<const std::complex<double>, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Takes the vector's memory over.
template <class T>
nb::ndarray<nb::numpy, T> to_array(std::vector<T>& values) {
  auto* owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, T>(owned->data(), {owned->size()}, owner);
}

nb::dict solve(aureole::Solver& solver, const std::vector<std::vector<nb::bytes>>& options,
               const std::optional<Domains>& domains, const std::optional<Indices>& indices) {
  aureole::Request request;
  for (const auto& words : options) {
    auto& option = request.options.emplace_back();
    for (const nb::bytes& word : words) option.emplace_back(word.c_str(), word.size());
  }
  aureole::Outcome outcome;
  {
    const nb::gil_scoped_release unlocked;
    if (domains) {
      const std::int64_t* size = domains->shape_ptr();
      request.voxels = {{size[0], size[1], size[2]}, {domains->data(), domains->data() + domains->size()}};
      if (indices) request.voxels->indices.assign(indices->data(), indices->data() + indices->size());
    }
    outcome = solver.solve(request);
  }
  nb::dict result, tables, residuals;
  for (auto& [name, table] : outcome.tables)
    tables[name.c_str()] = nb::make_tuple(table.columns, to_array(table.values));
  for (auto& [name, values] : outcome.residuals) residuals[name.c_str()] = to_array(values);
  result["record"] = outcome.record;
  result["tables"] = tables;
  result["residuals"] = residuals;
  result["voxels"] = to_array(outcome.voxels);
  result["t_matrix"] = to_array(outcome.t_matrix);
  return result;
}

}  // namespace

NB_MODULE(_core, module) {
  // A message may quote bytes of a file that are not UTF-8.
  const nb::object error = nb::steal(PyErr_NewExceptionWithDoc(
      "aureole.Error", "A run was refused or failed. The message is the command line's.", PyExc_RuntimeError, nullptr));
  module.attr("Error") = error;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const std::runtime_error& failure) {
          const std::string_view text = failure.what();
          const nb::object message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
          PyErr_SetObject(static_cast<PyObject*>(type), message.ptr());
        }
      },
      error.ptr());
  module.def("version", &aureole::version);
  nb::class_<aureole::Solver>(module, "Solver")
      .def(nb::init())
      .def("solve", &solve, nb::arg("options"), nb::arg("domains").none(), nb::arg("indices").none())
      .def("progress", &aureole::Solver::progress)
      .def("set_cancelled", &aureole::Solver::set_cancelled);
}
