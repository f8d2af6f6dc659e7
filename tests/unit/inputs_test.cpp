// Inputs that are given in memory, not in files.
#include <gtest/gtest.h>

#include "io/list_files.hpp"
#include "shapes/sphere_list.hpp"

namespace aureole {
namespace {

TEST(Inputs, MaterialFromRowsOrAFunction) {
  const Material table = Material::table({{0.75, {2, 0.5}}, {0.25, {1, 0}}}, "rows");
  EXPECT_EQ(table.index(0.5), Complex(1.5, 0.25));
  EXPECT_THROW(table.index(0.8), Error);
  EXPECT_THROW(Material::table({{0.5, std::nan("")}}, "rows"), Error);
  const Material function = Material::function([](double x) { return Complex{1 + x, x * x}; }, "function");
  EXPECT_EQ(function.index(0.5), Complex(1.5, 0.25));
}

TEST(Inputs, AggregateFromBalls) {
  const Shape shape = sphere_aggregate({{{5, 0, 0}, 1, 2}, {{5, 0, 0}, 2, 1}}, "balls");
  EXPECT_EQ(shape.own_size, 4);
  EXPECT_DOUBLE_EQ(shape.volume.value_or(0), pi / 6);
  EXPECT_EQ(shape.domain_at({0, 0, 0.2}), 2);
  EXPECT_EQ(shape.domain_at({0, 0, 0.3}), 1);
  EXPECT_THROW(sphere_aggregate({}, "balls"), Error);
  EXPECT_THROW(sphere_aggregate({{{0, 0, 0}, -1}}, "balls"), Error);
}

TEST(Inputs, OrientationsWeightsAddUpToOne) {
  EXPECT_EQ(listed_orientations({{{0, 0, 0}, 1}, {{0, 90, 0}, 3}}, "list").listed.back().weight, 0.75);
  EXPECT_THROW(listed_orientations({}, "list"), Error);
}

}  // namespace
}  // namespace aureole
