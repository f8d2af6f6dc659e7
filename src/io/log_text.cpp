#include "io/log_text.hpp"

#include <fmt/ranges.h>

#include "core/memory.hpp"
#include "model/alignment.hpp"
#include "model/instruments.hpp"
#include "model/periodic_grid.hpp"
#include "results/convergence.hpp"

namespace aureole {
namespace {

std::string text_of(Complex z) { return fmt::format("{:.10g}{:+.10g}i", z.real(), z.imag()); }
std::string text_of(const CVec3& v) { return fmt::format("({},{},{})", text_of(v.x), text_of(v.y), text_of(v.z)); }
std::string text_of(const Vec3& v) { return fmt::format("({:g},{:g},{:g})", v.x, v.y, v.z); }
std::string text_of(const Int3& box) { return fmt::format("{}x{}x{}", box.x, box.y, box.z); }

/// "label1. a\n     2. b\n", or without numbers if there is one item.
std::string numbered(std::string_view label, std::size_t count, auto item) {
  if (count == 1) return fmt::format("{}{}\n", label, item(0));
  std::string text;
  for (std::size_t i = 0; i < count; ++i)
    text += fmt::format("{:<{}}{}. {}\n", i == 0 ? label : "", label.size(), i + 1, item(i));
  return text;
}

std::string period_text(const Config& config, const Particle& particle) {
  const double side = particle.scale.side;
  const PeriodicCell cell = whole_cell(config, particle.grid, side);
  std::string text = "Repeated along " + text_of(side * cell.first);
  if (cell.periods() == 2) text += " and " + text_of(side * cell.second);
  if (const double slices = cell_count(particle.grid.slices); slices > 1)
    text += fmt::format("; the box is one of {:g} like slices of the cell", slices);
  return text + "\n";
}

std::string particle_text(const Config& config, const Plan& plan) {
  const Particle& particle = plan.particle;
  const Shape& shape = config.particle.shape;
  std::string text =
      fmt::format("lambda: {:.10g}\nshape: {}{}{}; size along x-axis: {:.10g}\n", config.light.wavelength, shape.name,
                  shape.arguments.empty() ? "" : " ", fmt::join(shape.arguments, " "), particle.scale.extent);
  if (!shape.derivation.empty()) text += fmt::format("  {}\n", shape.derivation);
  if (const auto& granules = particle.granules) {
    const GranuleRequest& request = config.particle.granules.value();
    const double filled = particle.domain_voxels.back();
    text += fmt::format(
        "  domain {} is filled with {} granules of diameter {:g}, from -seed {}\n    volume fraction: specified - "
        "{:g}, actual - {:g}\n",
        request.domain, granules->centres.size(), granules->diameter, granules->seed, request.volume_fraction,
        filled / (filled + particle.domain_voxels[request.domain - 1]));
  }
  if (config.light.host_index != 1)
    text += fmt::format("Host medium: {:.10g}; the wavelength and the indices are relative to it\n",
                        config.light.host_index);
  if (config.is_in_sweep)
    text += config.ensemble.is_wanted() ? "A mean over particles: these lines describe the most demanding one\n"
                                        : "A sweep: these lines describe its most demanding point\n";
  text += fmt::format("box dimensions: {}\n", text_of(particle.grid.box));
  if (plan.cell) text += period_text(config, particle);
  const bool anisotropic = config.particle.is_anisotropic();
  const bool is_turned = !config.particle.principal_axes.empty() || !config.particle.shape.domain_axes.empty();
  if (anisotropic)
    text += fmt::format("refractive index ({} of the tensor):\n", is_turned ? "principal values" : "diagonal elements");
  text += numbered(anisotropic ? "    " : "refractive index: ", particle.listed_indices().size(), [&](std::size_t i) {
    return anisotropic ? text_of(particle.indices[i]) : text_of(particle.indices[i].x);
  });
  if (const auto& substrate = config.light.substrate) {
    text += fmt::format("Particle is placed near the {}\n  height of the particle center: {:g}\n",
                        substrate->index ? "substrate with refractive index " + text_of(*substrate->index)
                                         : "perfectly reflecting substrate",
                        plan.substrate.value().depth * particle.scale.side);
    if (substrate->is_buried()) {
      text += fmt::format("  it is buried; all indices are relative to its medium, and that over the stack is {:g}\n",
                          substrate->top_index);
    }
    for (const auto& [thickness, index] : substrate->films)
      text += fmt::format("  layer of thickness {:g} and refractive index {}\n", thickness, text_of(index));
  }
  const Vec3 sides = particle.scale.side * particle.lattice.sides;
  text += particle.lattice.is_cubic() ? fmt::format("Dipole size: {:g} (cubical)\n", sides.x)
                                      : fmt::format("Dipole size: {:g}x{:g}x{:g}\n", sides.x, sides.y, sides.z);
  text += fmt::format("Dipoles/lambda: {:g}\n{}", particle.voxels_per_wavelength(),
                      particle.scale.volume_corrected ? "\t(Volume correction used)\n" : "");
  text += fmt::format("Required relative residual norm: {:g}\nTotal number of occupied dipoles: {}\n",
                      config.solver.tolerance, particle.voxels.total);
  if (particle.indices.size() > 1)
    text += numbered("  per domain: ", particle.listed_indices().size(),
                     [&](std::size_t i) { return Index(particle.domain_voxels[i]); });
  return text + fmt::format("Volume-equivalent size parameter: {:.10g}\n", particle.size_parameter());
}

std::string light_text(const LightConfig& light, const Plan& plan) {
  const auto vectors = [&](const Frame& frame) {
    return fmt::format(
        "Incident beam center position: {}\nIncident propagation vector: {}\nIncident polarization Y(par): {}\n"
        "Incident polarization X(per): {}\n",
        text_of(plan.particle.scale.side * frame.centre), text_of(frame.direction), text_of(frame.e_y),
        text_of(frame.e_x));
  };
  const std::string text =
      fmt::format("\n---In laboratory reference frame:---\nIncident beam: {}\n{}\n",
                  light.beam.kind == BeamKind::plane ? "plane wave" : light.beam.name, vectors(plan.laboratory));
  if (light.average) return text + "Particle orientation - averaged\n\n";
  if (!light.orientation) return text + "Particle orientation: default\n\n";
  return text + fmt::format(
                    "Particle orientation (deg): alpha={:g}, beta={:g}, gamma={:g}\n\n---In particle reference "
                    "frame:---\n{}\n",
                    light.orientation->alpha, light.orientation->beta, light.orientation->gamma, vectors(plan.frame));
}

std::string method_text(const Config& config, const Plan& plan) {
  constexpr std::array formulae{"by Draine", "Finite Dipoles", "Integration of Green's Tensor [approximation O(kd^2)]"};
  const PolarizabilityModel& model = plan.polarizability;
  std::string text = fmt::format(
      "Polarizability relation: '{}'{}\nScattering quantities formulae: '{}'\nInteraction term prescription: '{}'\n",
      choice_of(polarizability_kinds, model.kind).help,
      model.kind != PolarizabilityKind::ldr ? ""
      : model.average_direction             ? " (averaged over incident direction)"
      : model.average_polarization          ? " (averaged over incident polarization)"
                                            : "",
      formulae.at(std::size_t(config.formulation.scattering)),
      choice_of(interaction_kinds, plan.interaction.kind).help);
  if (plan.substrate) {
    text += fmt::format("Reflected Green's tensor formulae: '{}'\n",
                        plan.cell                                             ? "Sum over plane waves"
                        : plan.substrate->reflection == ReflectionKind::image ? "Image-dipole approximation"
                                                                              : "Sommerfeld integrals");
  }
  text += "Scheme: " + plan.particle.discretisation.description() + "\n";
  if (plan.solver.tolerance < config.solver.tolerance)
    text += fmt::format("Extinction is weak, so the solver goes on to a residual of {:.2g}\n", plan.solver.tolerance);
  const SolverStage& stage = plan.solver.stages.front();
  const Symmetry& s = plan.symmetry;
  const std::string symmetries = std::string(s.mirror_x ? "X" : "") + (s.mirror_y ? "Y" : "") +
                                 (s.mirror_z ? "Z" : "") + (s.quarter_turn ? "R" : "");
  return text +
         fmt::format(
             "FFT algorithm: {}\nIterative Method: {}\nSolver: {}\nSymmetries: {}\nOptimization is done for {}\n",
             plan.direct_product                     ? "none (direct product)"
             : config.hardware.fft == FftKind::fused ? "fused"
                                                     : "library",
             stage.method->help, stage.description(), symmetries.empty() ? "none" : symmetries,
             config.solver.save_memory ? "minimum memory usage" : "maximum speed");
}

std::string memory_text(const Simulation& simulation) {
  const double each = simulation.memory().total() / megabyte;
  const int ranks = simulation.planned_ranks();
  return fmt::format("Total memory usage: {:.1f} MB\n", each * ranks) +
         (ranks > 1 ? fmt::format("Maximum memory usage of single processor: {:.1f} MB (of {} ranks)\n", each, ranks)
                    : "");
}

}  // namespace

std::string log_header(const Simulation& simulation) {
  const Config& config = simulation.config();
  const Context& context = simulation.context();
  std::string text = particle_text(config, simulation.plan()) + light_text(config.light, simulation.plan()) +
                     method_text(config, simulation.plan());
  if (!config.prognosis) {
    text += fmt::format("Back end: {}; ranks: {}; threads per rank: {}\n", simulation.hardware().description,
                        context.job.size(), context.threads.count());
  }
  if (context.ranks.node().idle_cores > 0) {
    text += fmt::format(
        "The launcher's binding leaves {} cores of this node idle; --bind-to none or --map-by slot:PE=<threads> would "
        "use them\n",
        context.ranks.node().idle_cores);
  }
  return text + memory_text(simulation);
}

std::string console_header(const Simulation& simulation) {
  const Particle& particle = simulation.plan().particle;
  return fmt::format(
             "box dimensions: {}\nlambda: {:.10g}   Dipoles/lambda: {:g}\nRequired relative residual norm: {:g}\n"
             "Total number of occupied dipoles: {}\n",
             text_of(particle.grid.box), simulation.config().light.wavelength, particle.voxels_per_wavelength(),
             simulation.config().solver.tolerance, particle.voxels.total) +
         memory_text(simulation);
}

std::string grid_line(const Simulation& simulation) {
  const Particle& particle = simulation.plan().particle;
  return fmt::format("\nGrid {}: {} voxels of side {:g}, on {}\n", text_of(particle.grid.box), particle.voxels.total,
                     particle.scale.side, simulation.hardware().description);
}

std::string summary_line(const Simulation& simulation, const Dataset& results) {
  const Particle& particle = simulation.plan().particle;
  const bool is_refined = !results.at("Cext").errors.empty();
  return fmt::format(
      "{} {}, {} voxels; scheme {}; {} iterations in {:.2f} s\nCross sections are in the square of the wavelength's "
      "unit, usually um^2\n",
      is_refined ? "Refined up to the grid" : "Grid", text_of(particle.grid.box), particle.voxels.total,
      particle.discretisation.description(), solves_of(results).iterations, simulation.context().timer.elapsed());
}

std::string sweep_line(const Simulation& simulation, const Dataset& results) {
  return fmt::format(
      "{} points; {} iterations in {:.2f} s\nCross sections are in the square of the wavelength's unit, usually um^2\n",
      results.points(), solves_of(results).iterations, simulation.context().timer.elapsed());
}

std::string section_title(const Simulation& simulation, const std::string& ending) {
  if (simulation.config().is_aligned())
    return fmt::format("\nMean over orientations, at the elevation {:g}; Y is horizontal\n\n",
                       elevations_of(simulation.config().wanted).front());
  if (ending.empty())
    return simulation.config().light.average ? "\nMean over orientations\n\n" : "\nUnpolarized light\n\n";
  if (ending == "_P") return "\nThe light of -polarization\n\n";
  const Plan& plan = simulation.plan();
  if (simulation.config().light.beam.kind == BeamKind::dipole)
    return fmt::format("\nA dipole along {}\n\n", text_of(plan.laboratory.direction));
  if (simulation.config().light.beam.kind == BeamKind::electron)
    return fmt::format("\nAn electron along {}\n\n", text_of(plan.laboratory.direction));
  if (has_one_polarization(simulation.config().light.beam)) return fmt::format("\nThe focus ({})\n\n", ending.back());
  const bool stands_for_both = std::ranges::count(plan.polarizations, Polarization::x) == 0;
  const Vec3 field = ending == "_Y" ? plan.laboratory.e_y : plan.laboratory.e_x;
  return fmt::format("\nPolarization {}, along {}{}\n\n", ending.back(), text_of(field + Vec3{}),
                     stands_for_both ? "; X gives the same" : "");
}

std::string polarizability_lines(std::span<const CVec3> polarizabilities, bool as_tensor) {
  std::string text;
  for (const CVec3& alpha : polarizabilities)
    text += fmt::format("CoupleConstant: {}\n", as_tensor ? text_of(alpha) : text_of(alpha.x));
  return text;
}

std::string timing_text(const SolveReport& solves, const PhaseTimer& timer) {
  const std::string rule(43, '~');
  std::string text = fmt::format(
      "\n{0}\n{1:^43}\n{0}\nTotal number of iterations: {2}\nTotal number of matrix-vector products: {3}\n"
      "Peak memory of this process: {4:.1f} MB\n\nTotal wall time:     {5:.4f}\n",
      rule, "Timing Results", solves.iterations, solves.products, peak_memory_bytes() / megabyte, timer.elapsed());
  for (std::size_t i = 0; i < phase_names.size(); ++i)
    text += fmt::format("  {:<19}{:.4f}\n", std::string(phase_names.at(i)) + ":", timer.seconds(Phase(i)));
  return text;
}

}  // namespace aureole
