#pragma once

#include "shapes/random_shape.hpp"
#include "shapes/sphere_list.hpp"

namespace aureole {

/// N = prefactor (Rg / a)^dimension, where Rg is the radius of gyration of the solid spheres and a is the geometric
/// mean of their radii.
struct FractalLaw {
  Index count;
  double dimension, prefactor;
  double spread = 1;   ///< The geometric standard deviation of the radii.
  double overlap = 0;  ///< Neighbours' centres are nearer by this share than if they touched.
};

/// Radii are drawn about a median of 1. Throws if no aggregate is found that obeys the law.
std::vector<Ball> fractal_aggregate(const FractalLaw& law, Dice& dice);

}  // namespace aureole
