#include "io/tensor_file.hpp"

#include "core/text_reader.hpp"

namespace aureole {
namespace {

constexpr Index tensor_numbers = 18;
constexpr double largest_permittivity = 1e12;

/// A tensor takes one row, or three rows of six numbers. Titles and headings may come before the first.
std::vector<double> read_tensor_numbers(TextReader& file) {
  std::vector<double> numbers;
  Index width = 0;
  while (file.next()) {
    if (numbers.empty() && file.is_title(tensor_numbers) && file.is_title(tensor_numbers / 3)) continue;
    if (numbers.empty()) width = file.size() == tensor_numbers / 3 ? file.size() : tensor_numbers;
    if (file.size() != width) {
      file.fail("expected {} numbers, the real and imaginary parts of a tensor's elements, found {}", width,
                file.size());
    }
    for (Index i = 0; i < width; ++i) {
      numbers.push_back(file.real(i));
      if (!(std::abs(numbers.back()) <= largest_permittivity)) file.fail("{:g} is out of range", numbers.back());
    }
  }
  if (numbers.empty()) throw Error("{}: there is no tensor in it", file.path());
  if (numbers.size() % tensor_numbers != 0) throw Error("{}: the last tensor lacks a row", file.path());
  return numbers;
}

}  // namespace

std::vector<Mat3> parse_tensors(Args& args) {
  std::vector<double> numbers;
  if (args.remaining() == 1 && !args.has_number()) {
    TextReader file(args.word("filename"));
    numbers = read_tensor_numbers(file);
    args.note({file.path(), fmt::format("{} tensors", numbers.size() / tensor_numbers)});
  } else {
    args.require(!args.empty() && args.remaining() % tensor_numbers == 0,
                 fmt::format("each domain needs 18 numbers, the real and imaginary parts of xx, xy, xz, yx ... zz, but "
                             "{} were given",
                             args.remaining()));
    while (!args.empty()) numbers.push_back(args.within("element", -largest_permittivity, largest_permittivity));
  }
  std::vector<Mat3> tensors(numbers.size() / tensor_numbers);
  for (std::size_t i = 0; i < numbers.size() / 2; ++i)
    tensors[i / 9][i / 3 % 3][Index(i % 3)] = {numbers[2 * i], numbers[2 * i + 1]};
  return tensors;
}

}  // namespace aureole
