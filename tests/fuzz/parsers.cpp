// Gives each input to every parser of ours. Anything but an Error is a finding. See scripts/fuzz.
#include <fstream>
#include <iterator>
#include <sstream>

#include "cli/option.hpp"
#include "ddscat/parameters.hpp"
#include "ddscat/tables.hpp"
#include "io/material_file.hpp"
#include "io/parameter_files.hpp"
#include "shapes/field_file.hpp"

namespace aureole {
namespace {

void expect_only_errors(const auto& parse) {
  try {
    parse();
  } catch (const Error&) {
    return;
  }
}

void parse_as_command_line(std::string text) {
  std::erase(text, '/');  // files that it names stay in this folder
  std::istringstream stream("aureole " + text);
  const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  if (std::ranges::count(words, "-gpu") == 0) expect_only_errors([&] { validate(parse_command_line(words).config); });
}

void parse_as_files(std::string_view bytes) {
  for (const char* name : {"input", "input.lnk", "input.targ", "input.yml", "input.off", "input.ply", "input.msh"})
    std::ofstream(name, std::ios::binary) << bytes;
  for (const auto& [kind, name] : {std::pair{"read", "input"},
                                   {"axisymmetric", "input"},
                                   {"spheres", "input"},
                                   {"spheres", "input.targ"},
                                   {"scene", "input.yml"},
                                   {"mesh", "input.off"},
                                   {"mesh", "input.ply"},
                                   {"mesh", "input.msh"}}) {
    expect_only_errors([words = std::vector<std::string>{kind, name}] {
      Args args("shape", words);
      const Shape shape = make_shape(args);
      if (shape.cells) shape.cells->runs(shape.cells->extent, {0, shape.cells->extent.z});
      if (!shape.cells) Probe(shape, {0, 0, 0.2}, 0).at(0.1);
    });
  }
  for (const char* name : {"input", "input.lnk", "input.yml"})
    expect_only_errors([&] { read_material(name, find_unit("eV")).material.index(0.6); });
  expect_only_errors([] { read_orientation_rule("input"); });
  for (const char* options : {"-orient list", "-near_field points", "-size_dist table", "-eps_tensor"})
    parse_as_command_line(std::string(options) + " input");
  expect_only_errors([] { read_sphere_rule("input"); });
  expect_only_errors([] { ddscat::read_parameters("input"); });
  expect_only_errors([] { ddscat::read_table("input").index(0.6); });
  for (const bool integrates : {false, true}) expect_only_errors([&] { read_angle_grid("input", integrates); });
  expect_only_errors(
      [] { read_field_file("input", {.box = {}, .runs = {}, .cuts = {}, .slab = {}, .count = 2, .total = 2}); });
  expect_only_errors([] { CheckpointFile("input", "").read("x-Y", {0, 8}); });
}

}  // namespace
}  // namespace aureole

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  aureole::parse_as_files(bytes);
  aureole::parse_as_command_line(bytes);
  return 0;
}
