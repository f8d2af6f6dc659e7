// The sizes are those of fused/spectrum.hpp, fused/work_layout.hpp and fused/plane_pass.hpp.
#include "matvec/convolution_bytes.hpp"

#include <algorithm>

#include "physics/green.hpp"

namespace aureole {

ConvolutionBytes convolution_bytes(const Int3& lengths, Precision precision, std::optional<InstructionSet> set) {
  constexpr double usual_padding = 1.01;  // of a side, up to a good transform length
  constexpr std::array<Index, 3> register_bytes{16, 32, 64};
  const Index real_bytes = precision == Precision::fp32 ? 4 : 8;
  const Index lanes = set ? register_bytes.at(std::size_t(*set)) / real_bytes : 1;
  const auto padded = [](Index count, Index unit) { return double(round_up(count, std::max<Index>(unit, 1))); };
  const double number = 2 * double(real_bytes), x = usual_padding * double(lengths.x),
               y = usual_padding * double(lengths.y);
  const double layers = usual_padding * padded(lengths.z, lanes / 2);

  const double layer_of_spectrum = padded(6 * lengths.x, lanes) * y;
  const double plane_of_spectrum = 6 * x * (padded(lengths.z, lanes) + double(lanes + 1));
  const double plane_of_product =
      padded(3 * lengths.x, lanes) * 2 * layers + 3 * double(lanes) * std::max(3 * x, layers);
  const double lines_along_y = 3 * double(lanes) * y;
  const double lines = set ? 1 : 2;  // FFTW transforms the padding too
  const auto distances = double(dot(lengths, lengths));
  return {.table = number * y * std::max(6 * x * layers, padded(6 * lengths.x, lanes) * double(lengths.z)),
          .work = number * 2 * padded(3 * lengths.x, lanes) * y * double(lengths.z),
          .scratch = lines * number * std::max({layer_of_spectrum, plane_of_spectrum, plane_of_product, lines_along_y}),
          .set_up = distances < cell_count(lengths) ? distances * sizeof(Radial) : 0};
}

}  // namespace aureole
