#include "cli/option.hpp"

namespace aureole {
namespace {

constexpr std::array<Choice<ScatteringFormula>, 3> scattering_formulae{{
    {"dr", ScatteringFormula::draine, "Draine's, for point dipoles (default)."},
    {"fin", ScatteringFormula::finite_voxel, "Absorption from the internal field of finite voxels."},
    {"igt_so", ScatteringFormula::integrated, "Phases averaged over each voxel, to second order."},
}};

constexpr std::array<Choice<InitialField>, 5> initial_fields{{
    {"auto", InitialField::automatic, "With -iter, the better of inc and zero; else zero (default)."},
    {"inc", InitialField::incident, "The incident field."},
    {"read", InitialField::read, "Takes <filenameY> [<filenameX>], laid out like IntField."},
    {"wkb", InitialField::wkb, "The incident field with the phase gained inside the particle."},
    {"zero", InitialField::zero, "No field."},
}};

constexpr std::array<Choice<PrecisionUse>, 3> precisions{{
    {"auto", PrecisionUse::automatic, "Mixed, or double with -iter (default)."},
    {"double", PrecisionUse::fp64, "Double throughout."},
    {"mixed", PrecisionUse::mixed, "Iterate in single; keep the solution in double, and check its true residual."},
}};

constexpr std::array<Choice<PreconditionerUse>, 3> preconditioners{{
    {"auto", PreconditionerUse::automatic, "Circulant where it pays, or none with -iter (default)."},
    {"none", PreconditionerUse::none, "None."},
    {"circulant", PreconditionerUse::circulant, "The inverse for a damped homogeneous periodic medium."},
}};

constexpr std::array<Choice<bool>, 2> optimizations{{
    {"speed", false, "Keep every tensor (default)."},
    {"mem", true, "Hold only the tensors in use, and rebuild the others when needed."},
}};

constexpr std::array<Choice<Scheme>, 3> schemes{{
    {"auto", Scheme::automatic,
     "Accurate, but classic under ADDA's names and for a list of voxels with |m^2 - 1| < 3 (default)."},
    {"classic", Scheme::classic, "ADDA's. Naming -pol or -int implies it."},
    {"accurate", Scheme::accurate,
     "An interaction made for the grid and, for shapes with a surface, a boundary that cuts voxels."},
}};

constexpr std::array<Choice<Boundary>, 4> boundaries{{
    {"auto", Boundary::automatic,
     "Filtered for dielectrics, smooth for metals and for fields near the surface, and a staircase for good conductors "
     "(default)."},
    {"filtered", Boundary::filtered, "Laminates whose fractions are band-limited, as is the interaction."},
    {"smooth", Boundary::smooth, "A voxel that the surface cuts is a laminate of its materials."},
    {"staircase", Boundary::staircase, "A voxel has the material of its centre."},
}};

void parse_polarizability(Args& args, Invocation& invocation) {
  PolarizabilityModel model{args.entry(polarizability_kinds).value};
  if (model.kind == PolarizabilityKind::ldr) {
    model.average_polarization = args.take("avgpol");
    model.average_direction = !model.average_polarization && args.take("avgdir");
  }
  if (model.kind == PolarizabilityKind::nloc || model.kind == PolarizabilityKind::nloc_av)
    model.gaussian_width = args.non_negative("Rp");
  invocation.config.formulation.polarizability = model;
}

void parse_interaction(Args& args, Invocation& invocation) {
  InteractionModel model{args.entry(interaction_kinds).value};
  if (model.kind == InteractionKind::nloc || model.kind == InteractionKind::nloc_av)
    model.gaussian_width = args.non_negative("Rp");
  if (model.kind == InteractionKind::igt && !args.empty()) model.reach = args.non_negative("lim");
  if (model.kind == InteractionKind::igt && !args.empty())
    model.tolerance = std::pow(10.0, -args.within("prec", 0.01, 100));
  invocation.config.formulation.interaction = model;
}

void parse_tolerance(Args& args, Invocation& invocation) {
  invocation.config.solver.tolerance_given = true;
  const double exponent = args.positive("exponent");
  args.require(exponent >= 0.5, "the argument is an exponent: -eps 5 asks for a residual of 1e-5");
  invocation.config.solver.tolerance = std::pow(10.0, -std::min(exponent, 100.0));
}

void parse_initial_field(Args& args, Invocation& invocation) {
  SolverConfig& solver = invocation.config.solver;
  solver.initial_field = args.entry(initial_fields).value;
  if (solver.initial_field != InitialField::read) return;
  solver.initial_files = {args.word("filenameY")};
  if (!args.empty()) solver.initial_files.push_back(args.word("filenameX"));
}

void parse_refinement(Args& args, Invocation& invocation) {
  Config& config = invocation.config;
  if (args.take("off")) {
    config.refines_by_default = false;
    return;
  }
  config.refinement = args.empty() ? default_refinement : args.within("tolerance", 1e-9, 0.9);
  if (!args.empty()) config.refinement_effort = args.positive("effort");
}

constexpr Option method_rows[] = {
    {"scheme", "<type>", "The discretisation.",
     [](Args& a, Invocation& i) { i.config.formulation.scheme = a.entry(schemes).value; }, choices_of<schemes>},
    {"boundary", "<type>", "The boundary of the accurate scheme, which naming one implies.",
     [](Args& a, Invocation& i) { i.config.formulation.boundary = a.entry(boundaries).value; }, choices_of<boundaries>},
    {"refine", "[<tolerance> [<effort>]|off]",
     "Solve on ever finer grids until the estimated error is this in cross sections and g, and three times this in the "
     "pattern, backscatter, decay rates and fields. Every result gets its error. An effort of 10 allows ten times the "
     "usual work. Default: 0.01 if the size is given but no grid, and otherwise off.",
     parse_refinement},
    {"pol", "<type> [<arg>]",
     "Polarizability of a voxel. ldr may be followed by avgpol, to average over polarizations, or avgdir, over "
     "directions too; nloc and nloc_av take "
     "the "
     "Gaussian width <Rp>. Default: ldr, or cldr with -rect_dip.",
     parse_polarizability, choices_of<polarizability_kinds>},
    {"int", "<type> [<args>]",
     "Interaction between voxels. igt takes [<lim> [<prec>]]: the distance in voxels up to which it integrates "
     "(default: "
     "all) and the exponent of its tolerance (default: that of -eps). nloc and nloc_av take <Rp>. Default: poi.",
     parse_interaction, choices_of<interaction_kinds>},
    {"scat", "<type>", "Formulae for the scattering quantities.",
     [](Args& a, Invocation& i) { i.config.formulation.scattering = a.entry(scattering_formulae).value; },
     choices_of<scattering_formulae>},
    {"iter", "<method>",
     "Iterate by this method, in double precision with no preconditioner. Default: cocr in mixed precision with a "
     "circulant preconditioner, or bcgs2 if the matrix is not symmetric.",
     [](Args& a, Invocation& i) { i.config.solver.method = &a.entry(all_methods()); },
     [] { return describe(all_methods()); }},
    {"eps", "<exponent>",
     "Stop when the true relative residual is below 10^-exponent. Default: 5, or a twentieth of the tolerance of "
     "-refine.",
     parse_tolerance},
    {"maxiter", "<count>", "Most iterations of one solve. Default: three for each cell of the box, and at least 20000.",
     [](Args& a, Invocation& i) { i.config.solver.max_iterations = a.integer("count", 1, Index{1} << 53); }},
    {"init_field", "<type> [<args>]", "Where the iterations start.", parse_initial_field, choices_of<initial_fields>},
    {"precision", "<use>", "Arithmetic of the iterations.",
     [](Args& a, Invocation& i) { i.config.solver.precision = a.entry(precisions).value; }, choices_of<precisions>},
    {"precond", "<type>", "Preconditioner.",
     [](Args& a, Invocation& i) { i.config.solver.preconditioner = a.entry(preconditioners).value; },
     choices_of<preconditioners>},
    {"opt", "<goal>", "Trade time for memory.",
     [](Args& a, Invocation& i) { i.config.solver.save_memory = a.entry(optimizations).value; },
     choices_of<optimizations>},
    {"recalc_resid", "", "Print the true residual, which is always computed.",
     [](Args&, Invocation& i) { i.report.print_true_residual = true; }},
    {"no_reduced_fft", "", "Accepted for ADDA's scripts; it changes no result.", [](Args&, Invocation&) {}},
};

}  // namespace

const OptionGroup method_options{"Formulation and solver", method_rows};

}  // namespace aureole
