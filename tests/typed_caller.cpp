// A program that knows only the installed headers. test_install.py builds it, and judges what it prints.
#include <aureole/aureole.hpp>
#include <cmath>
#include <iostream>

namespace {

using aureole::Config;

Config coarse() {
  Config config;
  config.particle.grid.cells.x = 4;
  return config;
}

void print_extinction(const char* name, const aureole::Outcome& outcome) {
  std::cout << name << ": " << outcome.results.at("Cext").values.back() << '\n';
}

void solve_each_kind(aureole::Solver& solver) {
  print_extinction("default", solver.solve(coarse()));
  print_extinction("parsed",
                   solver.solve(aureole::parse_options({"-grid", "4", "-m", "1.2", "0.1"}), {"-dir", "folder"}));

  Config named = coarse();
  named.particle.shape = aureole::named_shape("cylinder", {2});
  named.light.beam = aureole::named_beam("lminus", {3});
  named.solver.method = aureole::named_method("bicgstab");
  print_extinction("named", solver.solve(named));

  Config array;
  array.particle.shape = aureole::voxel_array({2, 2, 1}, {1, 1, 0, 1});
  array.particle.grid.size = 1;
  print_extinction("array", solver.solve(array));

  Config average = coarse();
  average.light.average = aureole::random_orientation();
  print_extinction("average", solver.solve(average));

  Config swept = coarse();
  swept.particle.grid.size = 1;
  swept.light.beam = aureole::named_beam("dipole");
  swept.optics.materials = {aureole::Material::table({{2, {1.4, 0.1}}, {4, {1.6, 0.3}}}, "table")};
  swept.optics.wavelengths = {3};
  swept.sweep.add("h", {1, 2}, [](Config& config, double h) { config.light.centre = {0, 0, h}; });
  const aureole::Outcome outcome = solver.solve(swept);
  aureole::save_netcdf(outcome.results, "swept.nc");
  print_extinction("swept", outcome);
}

void try_bad_numbers(aureole::Solver& solver) {
  const std::pair<const char*, void (*)(Config&)> faults[] = {
      {"-size", [](Config& c) { c.particle.grid.size = -1; }},
      {"-grid", [](Config& c) { c.particle.grid.cells = {4, 4, 0}; }},
      {"-jagged", [](Config& c) { c.particle.grid.jagged = 0; }},
      {"-m", [](Config& c) { c.particle.indices.clear(); }},
      {"-shape", [](Config& c) { c.particle.shape = aureole::named_shape("coated", {2}); }},
      {"-lambda", [](Config& c) { c.light.wavelength = std::nan(""); }},
      {"-prop", [](Config& c) { c.light.direction = aureole::Vec3{}; }},
      {"-beam", [](Config& c) { c.light.beam.kind = aureole::BeamKind::gaussian; }},
      {"-polarization", [](Config& c) { c.light.jones = {1.0, 1.0}; }},
      {"-surf", [](Config& c) { c.light.substrate.emplace(); }},
      {"-eps", [](Config& c) { c.solver.tolerance = 5; }},
      {"-threads", [](Config& c) { c.hardware.threads = 0; }},
      {"-ntheta", [](Config& c) { c.wanted.theta_steps = 0; }},
      {"a Config", [](Config& c) { c = aureole::parse_options({"-dir", "folder"}); }},
  };
  for (const auto& [option, spoil] : faults) {
    try {
      Config config = coarse();
      spoil(config);
      solver.solve(config);
    } catch (const aureole::Error& error) {
      std::cout << "refuses " << option << ": " << error.what() << '\n';
    }
  }
}

}  // namespace

int main() {
  aureole::Solver solver;
  solve_each_kind(solver);
  try_bad_numbers(solver);
}
