#include "ocl/butterfly_source.hpp"

#include <fmt/format.h>

#include "matvec/butterfly.hpp"
#include "ocl/layout.hpp"

namespace aureole {
namespace {

/// A real variable of the kernel. Arithmetic on symbols appends statements to their listing.
struct Symbol {
  std::string* listing = nullptr;
  std::size_t name = 0;

  static Symbol define(std::string* listing, const std::string& expression) {
    const Symbol symbol{listing, listing->size()};
    *listing += fmt::format("const real t{} = {};\n", symbol.name, expression);
    return symbol;
  }
  Symbol operator+(const Symbol& other) const { return define(listing, fmt::format("t{} + t{}", name, other.name)); }
  Symbol operator-(const Symbol& other) const { return define(listing, fmt::format("t{} - t{}", name, other.name)); }
  Symbol operator-() const { return define(listing, fmt::format("-t{}", name)); }
  Symbol operator*(double factor) const { return define(listing, fmt::format("t{} * (real){:a}", name, factor)); }
};

template <int radix>
std::string forward_body() {
  std::string listing;
  Split<Symbol> v[radix];
  for (int i = 0; i < radix; ++i) {
    v[i] = {Symbol::define(&listing, fmt::format("v[{}].x", i)), Symbol::define(&listing, fmt::format("v[{}].y", i))};
  }
  butterfly<radix, -1, double>(v);
  // The inverse is the same transform with its outputs in reverse order.
  for (int i = 0; i < radix; ++i) {
    listing +=
        fmt::format("v[inverse ? {} : {}] = (cplx)(t{}, t{});\n", (radix - i) % radix, i, v[i].re.name, v[i].im.name);
  }
  return listing;
}

}  // namespace

std::string butterfly_source(const std::set<int>& radices) {
  std::string source = "INLINE void dft(int radix, bool inverse, cplx* v) {\n";
  unrolled<largest_gpu_radix + 1>([&](auto radix) {
    if constexpr (radix > 1 && radix != 11 && radix != 13 && radix != 17 && radix != 19) {
      if (radices.contains(radix))
        source += fmt::format("if (radix == {}) {{\n{}}}\n", int(radix), forward_body<radix>());
    }
  });
  return source + "}\n";
}

}  // namespace aureole
