// The parts of the module aureole._core. python/aureole/_core.pyi has their types.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/aureole.hpp"

namespace aureole::python {

namespace nb = nanobind;

/// A path need not be UTF-8, and a message may quote one.
inline std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

struct Kept {
  std::shared_ptr<KeptSolutions> solutions;
};

/// The problem that a Request of python/aureole/request.py describes.
Invocation invocation_of(const nb::object& request);

/// Threads without the interpreter's lock may copy and drop it.
std::shared_ptr<const nb::object> shared_object(const nb::handle& given);

/// What a Derivatives of python/aureole/request.py asks for.
std::shared_ptr<const GradientRequest> gradient_request_of(const nb::object& derivatives);

void bind_dataset(nb::module_& module);
void bind_kept(nb::module_& module);

/// Takes the vector's memory over.
template <class T>
nb::ndarray<nb::numpy, T> to_array(std::vector<T>& values) {
  auto* owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, T>(owned->data(), {owned->size()}, owner);
}

}  // namespace aureole::python
