#include <algorithm>

#include "shapes/shape.hpp"

namespace aureole {

extern const ShapeEntry axisymmetric, bicoated, biellipsoid, bisphere, box, capsule, chebyshev, coated, coated2,
    cylinder, egg, ellipsoid, line, mesh, onion, onion_ell, plate, prism, rbc, voxel_file, sphere, spherebox,
    sphere_list, superellipsoid, debris, fractal, gaussian_sphere, rosette, rough_prism, scene_file;

std::span<const ShapeEntry> all_shapes() {
  static const std::array shapes{axisymmetric, bicoated,   biellipsoid,     bisphere,  box,         capsule,
                                 chebyshev,    coated,     coated2,         cylinder,  debris,      egg,
                                 ellipsoid,    fractal,    gaussian_sphere, line,      mesh,        onion,
                                 onion_ell,    plate,      prism,           rbc,       voxel_file,  rosette,
                                 rough_prism,  scene_file, sphere,          spherebox, sphere_list, superellipsoid};
  return shapes;
}

Shape make_shape(Args& args) {
  const ShapeEntry& entry = args.entry(all_shapes());
  Shape shape = entry.make(args);
  shape.name = entry.name;
  shape.arguments.assign(args.words().begin() + 1, args.words().end());
  return shape;
}

}  // namespace aureole
