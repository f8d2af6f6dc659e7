#include "cli/instrument_options.hpp"
#include "cli/option.hpp"
#include "cli/sweep_options.hpp"
#include "io/list_files.hpp"
#include "model/gradient_request.hpp"

namespace aureole {
namespace {

struct Matrices {
  bool mueller, amplitude;
};

constexpr std::array<Choice<Matrices>, 4> matrices{{
    {"muel", {true, false}, "The Mueller matrix (default)."},
    {"ampl", {false, true}, "The amplitude matrix."},
    {"both", {true, true}, "Both."},
    {"none", {false, false}, "Neither."},
}};

void parse_matrices(Args& args, Invocation& invocation) {
  const Matrices chosen = args.entry(matrices).value;
  invocation.config.wanted.mueller = chosen.mueller;
  invocation.config.wanted.amplitude = chosen.amplitude;
  invocation.config.wanted.matrices_given = true;
}

template <ScatteringPlane plane>
void parse_plane(Args& args, Invocation& invocation) {
  args.require(!invocation.config.wanted.plane, "only one of -yz and -scat_plane may be given");
  invocation.config.wanted.plane = plane;
}

void parse_gradient(Args& args, Invocation& invocation) {
  GradientRequest request;
  args.require(std::ranges::count(args.words(), "wrt") == 1, "give results, then the word wrt, and then inputs");
  while (!args.take("wrt")) request.objectives.push_back(Objective::of_scalar(args.word("result")));
  args.require(!request.objectives.empty(), "name a result before wrt");
  do request.inputs.push_back(args.word("input"));
  while (!args.empty());
  invocation.config.wanted.gradient = std::make_shared<GradientRequest>(std::move(request));
}

FieldPoints grid_of_points(const Args& args, const Vec3& low, const Vec3& high, const Int3& counts) {
  args.require(cell_count(counts) <= max_field_points, "at most 20 million points may be asked for");
  FieldPoints grid{{}, counts, {}};
  for (int axis = 0; axis < 3; ++axis)
    grid.step[axis] = counts[axis] > 1 ? (high[axis] - low[axis]) / double(counts[axis] - 1) : 1;
  for (Index i = 0; i < counts.x * counts.y * counts.z; ++i)
    grid.points.push_back(
        low + elementwise(grid.step, to_real({i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y})));
  return grid;
}

FieldPoints parse_field_plane(Args& args) {
  constexpr std::array<Choice<int>, 3> axes{{{"x", 0}, {"y", 1}, {"z", 2}}};
  const int axis = args.entry(axes).value;
  const double at = args.within("at", -1e100, 1e100), half = args.positive("half_width");
  const Index count = args.integer("count", 2, max_field_points);
  Vec3 low{-half, -half, -half}, high = -low;
  Int3 counts{count, count, count};
  low[axis] = high[axis] = at;
  counts[axis] = 1;
  return grid_of_points(args, low, high, counts);
}

FieldPoints parse_field_box(Args& args) {
  Vec3 low, high;
  Int3 counts;
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = args.within("min", -1e100, 1e100);
    high[axis] = args.within("max", low[axis], 1e100);
    counts[axis] = args.integer("count", 1, max_field_points);
  }
  return grid_of_points(args, low, high, counts);
}

constexpr std::array<Choice<FieldPoints (*)(Args&)>, 3> field_places{{
    {"plane", parse_field_plane,
     "Takes {x|y|z} <at> <half_width> <count>: a square of count^2 points across that axis."},
    {"box", parse_field_box, "Takes <min> <max> <count> for x, for y and for z."},
    {"points", parse_point_list, "Takes <filename>, with rows of x, y and z."},
}};

void parse_exports(Args& args, Invocation& invocation) {
  do {
    Export& own = invocation.report.exports.emplace_back(&args.entry(export_formats()));
    if (!own.format->usage.empty() && args.has_number()) own.number = args.positive(own.format->usage);
  } while (!args.empty());
}

template <bool WantedResults::* flag>
void want(Args& /*args*/, Invocation& invocation) {
  invocation.config.wanted.*flag = true;
}

constexpr Option result_rows[] = {
    {"scat_matr", "<which>", "Scattering matrices to write.", parse_matrices, choices_of<matrices>},
    {"ntheta", "<steps>",
     "Steps of the scattering angle from 0 to 180 degrees. Default: 180, doubled until it resolves the pattern; with "
     "the classic scheme 90 to 720, by the size of the box; for partly oriented particles 18.",
     [](Args& a, Invocation& i) { i.config.wanted.theta_steps = a.integer("steps", 1, 1'000'000); }},
    {"elevation", "<degrees>...",
     "For -orient horizontal or spin: angles of the light's path above the horizontal. Default: 0 to 90 in steps of "
     "15.",
     [](Args& a, Invocation& i) {
       do i.config.wanted.elevations.push_back(a.within("degrees", -90, 90));
       while (!a.empty());
     }},
    {"elevation_range", "<min> <max> <count>", "The same, in equal steps.",
     [](Args& a, Invocation& i) { i.config.wanted.elevations = parse_range(a, false); }},
    {"yz", "", "Scattering in the plane of the propagation and the Y polarization (default without -surf).",
     parse_plane<ScatteringPlane::yz>},
    {"scat_plane", "", "Scattering in the plane of the propagation and the z axis (default with -surf).",
     parse_plane<ScatteringPlane::through_z>},
    {"store_scat_grid", "", "Scattering matrices on a grid of angles.", want<&WantedResults::grid>},
    {"phi_integr", "<bits>",
     "Mueller matrix averaged over phi, times 1, cos 2phi, sin 2phi, cos 4phi, sin 4phi for bits 1, 2, 4, 8, 16.",
     [](Args& a, Invocation& i) { i.config.wanted.phi_multipliers = int(a.integer("bits", 1, 31)); }},
    {"scat_grid_inp", "<filename>",
     "Angles for -store_scat_grid and -phi_integr. Default: scat_params.dat, if it exists.",
     [](Args& a, Invocation& i) { i.grid_file = a.word("filename"); }},
    {"expansion", "",
     "In random orientation: the coefficients of the Mueller matrix in generalised spherical functions, alpha1 to "
     "alpha4, beta1 and beta2.",
     want<&WantedResults::expansion>},
    {"export", "<format>...", "Also write the results as another program reads them.", parse_exports,
     [] { return describe(export_formats()); }},
    {"Csca", "", "Scattering cross section, by integrating the far field.", want<&WantedResults::scattering>},
    {"vec", "", "The vector Csca.g.", want<&WantedResults::scattering_vector>},
    {"asym", "", "The asymmetry vector g, with Csca and Csca.g.", want<&WantedResults::asymmetry>},
    {"alldir_inp", "<filename>",
     "Quadrature for -Csca, -vec and -asym. Default: alldir_params.dat if it exists, and otherwise a rule that is "
     "exact for the particle's size.",
     [](Args& a, Invocation& i) { i.sphere_file = a.word("filename"); }},
    {"collect", "{up|down|<x> <y> <z>} <NA_min> <NA_max>",
     "Ccollect, the scattering into a lens over or under the particle, or about any axis.", parse_lens},
    {"image", "<kind> <NA> <pixel> [<count>] [up|down]",
     "An image of count^2 pixels (default 256) of this size at the particle, by an objective over or under it. Default "
     "side: where the light goes.",
     parse_image, choices_of<image_kinds>},
    {"defocus", "<z>...", "Heights of the image's focal plane over the particle's centre. Default: 0.", parse_defocus},
    {"defocus_range", "<min> <max> <count>", "Heights of the image's focal plane, in equal steps.",
     parse_defocus_range},
    {"Cpr", "", "Radiation pressure, from the forces on the voxels.", want<&WantedResults::pressure>},
    {"derived", "", "Albedo, backscatter cross section, lidar ratio, depolarization ratio and circular dichroism.",
     want<&WantedResults::derived>},
    {"density", "<g/cm^3>...",
     "The results of -derived, and the mass coefficients MEC, MAC and MSC of extinction, absorption and scattering, in "
     "m^2/g for lengths in um. With a density for each domain it also gives their volumes and masses.",
     [](Args& a, Invocation& i) {
       WantedResults& wanted = i.config.wanted;
       wanted.derived = true;
       if (a.remaining() <= 1) wanted.density = a.positive("g/cm^3");
       while (!a.empty()) wanted.densities.push_back(a.non_negative("g/cm^3"));
     }},
    {"by_domain", "",
     "Each domain's absorption and volume, as Cabs_1, volume_1 and so on; with -density, also its mass and mass "
     "absorption coefficient.",
     want<&WantedResults::by_domain>},
    {"geometry", "",
     "The volume, the projected area along the beam and in random orientation, and the greatest dimension.",
     want<&WantedResults::geometry>},
    {"multipoles", "[<degree>]",
     "The electric and magnetic multipoles' parts of Csca, as Csca_E1, Csca_M1, Csca_E2 and so on, about the centre of "
     "the box. Default degree: 2.",
     [](Args& a, Invocation& i) { i.config.wanted.multipoles = a.empty() ? 2 : int(a.integer("degree", 1, 60)); }},
    {"gradient", "<result>... wrt <input>...",
     "The derivatives of scalar results, such as dCext_dsize, by one more solve for each result. An input is size, "
     "eq_rad, wavelength, shape (each of its arguments), materials (n and k of each), m (the index of each cell), or a "
     "variable of -sweep.",
     parse_gradient},
    {"store_tmatrix", "[<degree>]",
     "Write the T-matrix to particle.tmat.h5, for lengths in um. Default degree: the least that -eps allows.",
     [](Args& a, Invocation& i) {
       i.config.wanted.t_matrix = true;
       if (!a.empty()) i.config.wanted.t_matrix_degree = int(a.integer("degree", 1, 60));
     }},
    {"mie", "", "Also give the exact efficiencies of a sphere or of concentric spheres.", want<&WantedResults::mie>},
    {"torque", "", "The torque about the centre, as 8 pi k times its components along X, Y and the propagation.",
     want<&WantedResults::torque>},
    {"near_field", "<where> <args>", "Write the total E and H at points in the particle's frame, inside or outside.",
     [](Args& a, Invocation& i) { i.config.wanted.near_field = parse_places(a); }, choices_of<field_places>},
    {"store_force", "", "Write the force on each voxel.", want<&WantedResults::forces>},
    {"store_beam", "", "Write the incident field at each voxel.", want<&WantedResults::incident_field>},
    {"store_int_field", "", "Write the internal field.", want<&WantedResults::internal_field>},
    {"store_dip_pol", "", "Write the dipole moments.", want<&WantedResults::dipoles>},
};

}  // namespace

FieldPoints parse_places(Args& args) { return args.entry(field_places).value(args); }

const OptionGroup result_options{"Results", result_rows};

}  // namespace aureole
