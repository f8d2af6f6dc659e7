#include "io/number_text.hpp"

#include "fixture.hpp"

namespace aureole {
namespace {

void expect_as_printf(double value) {
  std::string text;
  RowWriter writer(text);
  writer.general(value);
  writer.scientific(value, 10);
  writer.scientific(value, 3);
  std::array<char, 128> expected{};
  std::snprintf(expected.data(), expected.size(), "%.10g %.10E %.3E ", value, value, value);
  ASSERT_EQ(text, expected.data());
}

TEST(NumberText, IsThatOfPrintf) {
  Random random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const double scale = std::pow(10.0, double(trial % 2 == 0 ? random.integer(-15, 12) : random.integer(-110, 110)));
    expect_as_printf(random.real() * scale);
    expect_as_printf(double(random.integer(-2000, 2000)) * scale);
    expect_as_printf((double(random.integer(1'000'000'000, 9'999'999'999)) + 0.5) * scale);  // next to a tie
  }
  for (int exponent = -101; exponent <= 101; ++exponent) {
    for (const double below : {0.0, 1e-16, 4.9e-12, 5e-12, 5.1e-12, 4.9e-11, 5e-11, 5.001e-11, 5.1e-11, 5e-10, 5e-5})
      expect_as_printf((1 - below) * std::pow(10.0, exponent));
  }
  for (const double value : {0.0, -0.0, 0.125, 1.0625, 5e-324, 1.7e308}) expect_as_printf(value);
}

}  // namespace
}  // namespace aureole
