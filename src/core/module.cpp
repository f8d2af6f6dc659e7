#include "core/module.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "core/error.hpp"

namespace aureole {

namespace {

std::filesystem::path module_path(std::string_view name) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&module_entry), &library);
  return std::filesystem::path(library.dli_fname).replace_filename(fmt::format("libaureole_{}.so", name));
}

}  // namespace

bool has_module(std::string_view name) { return std::filesystem::exists(module_path(name)); }

void* module_entry(std::string_view name, Symbols symbols) {
  const std::filesystem::path path = module_path(name);
  if (!std::filesystem::exists(path)) throw Error("this aureole was built without its {} part", name);
  void* module = dlopen(path.c_str(), RTLD_LAZY | (symbols == Symbols::global ? RTLD_GLOBAL : RTLD_LOCAL));
  void* entry = module == nullptr ? nullptr : dlsym(module, fmt::format("aureole_{}", name).c_str());
  if (entry == nullptr) throw Error("cannot load aureole's {} part: {}", name, dlerror());
  return entry;
}

}  // namespace aureole
