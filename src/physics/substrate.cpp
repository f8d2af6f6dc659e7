#include "physics/substrate.hpp"

#include "physics/green.hpp"

namespace aureole {

Reflection image_reflection(const Substrate& substrate, double k) {
  const Complex strength = substrate.index ? (1.0 - square(*substrate.index)) / (1.0 + square(*substrate.index)) : -1;
  return [k, strength](const Vec3& r) {
    Sym3 t = scaled(point_tensor(k, length(r)).at(r), strength);
    for (const int z_column : {2, 3, 4}) t[z_column] = -t[z_column];
    return t;
  };
}

}  // namespace aureole
