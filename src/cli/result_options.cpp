#include "cli/option.hpp"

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
}

template <ScatteringPlane plane>
void parse_plane(Args& args, Invocation& invocation) {
  args.require(!invocation.config.wanted.plane, "only one of -yz and -scat_plane may be given");
  invocation.config.wanted.plane = plane;
}

template <bool WantedResults::*flag>
void want(Args& /*args*/, Invocation& invocation) {
  invocation.config.wanted.*flag = true;
}

constexpr Option result_rows[] = {
    {"scat_matr", "<which>", "Scattering matrices to write.", parse_matrices, choices_of<matrices>},
    {"ntheta", "<steps>",
     "Steps of the scattering angle from 0 to 180 degrees. Default: 90 to 720, by the size of the box.",
     [](Args& a, Invocation& i) { i.config.wanted.theta_steps = a.integer("steps", 1, 1'000'000); }},
    {"yz", "", "Scattering in the plane of the propagation and the Y polarization (default without -surf).",
     parse_plane<ScatteringPlane::yz>},
    {"scat_plane", "", "Scattering in the plane of the propagation and the z axis (default with -surf).",
     parse_plane<ScatteringPlane::through_z>},
    {"store_scat_grid", "", "Scattering matrices on a grid of angles.", want<&WantedResults::grid>},
    {"phi_integr", "<bits>",
     "Mueller matrix averaged over phi, times 1, cos 2phi, sin 2phi, cos 4phi, sin 4phi for bits 1, 2, 4, 8, 16.",
     [](Args& a, Invocation& i) { i.config.wanted.phi_multipliers = int(a.integer("bits", 1, 31)); }},
    {"scat_grid_inp", "<filename>", "Angles for the last two options. Default: scat_params.dat, if it exists.",
     [](Args& a, Invocation& i) { i.grid_file = a.word("filename"); }},
    {"Csca", "", "Scattering cross section, by integrating the far field.", want<&WantedResults::scattering>},
    {"vec", "", "The vector Csca.g.", want<&WantedResults::scattering_vector>},
    {"asym", "", "The asymmetry vector g, with Csca and Csca.g.", want<&WantedResults::asymmetry>},
    {"alldir_inp", "<filename>", "Quadrature for the last three options. Default: alldir_params.dat, if it exists.",
     [](Args& a, Invocation& i) { i.sphere_file = a.word("filename"); }},
    {"Cpr", "", "Radiation pressure, from the forces on the voxels.", want<&WantedResults::pressure>},
    {"derived", "",
     "Albedo and backscatter cross section; in an average also the linear depolarization ratio and circular dichroism.",
     want<&WantedResults::derived>},
    {"density", "<g/cm^3>", "The same, with the mass absorption coefficient in m^2/g for lengths in um.",
     [](Args& a, Invocation& i) {
       i.config.wanted.derived = true;
       i.config.wanted.density = a.positive("g/cm^3");
     }},
    {"store_tmatrix", "[<degree>]",
     "Write the T-matrix to particle.tmat.h5, for lengths in um. Default degree: the least that -eps allows.",
     [](Args& a, Invocation& i) {
       i.config.wanted.t_matrix = true;
       if (!a.empty()) i.config.wanted.t_matrix_degree = int(a.integer("degree", 1, 60));
     }},
    {"mie", "", "Also give the exact efficiencies of a sphere or of concentric spheres.", want<&WantedResults::mie>},
    {"store_force", "", "Write the force on each voxel.", want<&WantedResults::forces>},
    {"store_beam", "", "Write the incident field at each voxel.", want<&WantedResults::incident_field>},
    {"store_int_field", "", "Write the internal field.", want<&WantedResults::internal_field>},
    {"store_dip_pol", "", "Write the dipole moments.", want<&WantedResults::dipoles>},
};

}  // namespace

const OptionGroup result_options{"Results", result_rows};

}  // namespace aureole
