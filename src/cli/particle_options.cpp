#include "cli/ensemble_options.hpp"
#include "cli/option.hpp"
#include "core/text.hpp"
#include "io/material_file.hpp"
#include "io/tensor_file.hpp"

namespace aureole {
namespace {

constexpr std::array<Choice<SymmetryUse>, 3> symmetry_uses{{
    {"auto", SymmetryUse::automatic, "Find them from the shape and the light (default)."},
    {"no", SymmetryUse::ignore, "Use none."},
    {"enf", SymmetryUse::enforce, "Assume all, for a particle known to have them."},
}};

constexpr std::array<Choice<GeometryFormat>, 5> geometry_formats{{
    {"text", GeometryFormat::text, "ADDA's, with a column of domains if there are several (default)."},
    {"text_ext", GeometryFormat::text_ext, "ADDA's, always with domains."},
    {"ddscat6", GeometryFormat::ddscat6, "DDSCAT 6."},
    {"ddscat7", GeometryFormat::ddscat7, "DDSCAT 7."},
    {"vtk", GeometryFormat::vtk, "For ParaView."},
}};

void parse_indices(Args& args, Invocation& invocation) {
  if (!std::ranges::all_of(args.words(), [](const std::string& word) { return parse_real(word).has_value(); })) {
    invocation.config.optics.materials = parse_materials(args);
    return;
  }
  auto& indices = invocation.config.particle.indices;
  indices.clear();
  invocation.config.particle.indices_given = true;
  do {
    const double real = args.within("real part", -1e6, 1e6);
    indices.emplace_back(real, args.within("imaginary part", -1e6, 1e6));
  } while (!args.empty());
}

template <bool radii, bool range>
void parse_sizes(Args& args, Invocation& invocation) {
  OpticsConfig& optics = invocation.config.optics;
  std::optional<double>& size =
      radii ? invocation.config.particle.grid.equivalent_radius : invocation.config.particle.grid.size;
  const std::vector<double> values = parse_values(args, "length", range);
  size = values.front();
  if (!range && values.size() == 1) return;
  optics.sizes = values;
  optics.sizes_are_radii = radii;
}

void parse_grid(Args& args, Invocation& invocation) {
  Int3& cells = invocation.config.particle.grid.cells;
  cells.x = args.integer("nx", 1, longest_side);
  if (!args.empty()) cells = {cells.x, args.integer("ny", 1, longest_side), args.integer("nz", 1, longest_side)};
}

void parse_granules(Args& args, Invocation& invocation) {
  invocation.config.particle.granules = {args.within("vol_frac", 0, pi / 6), args.positive("diam"),
                                         args.empty() ? 1 : int(args.integer("dom_number", 1, max_domains))};
}

void parse_period(Args& args, Invocation& invocation) {
  const Vec3 along_x{args.non_negative("x"), 0, 0}, along_y{0, args.empty() ? 0 : args.non_negative("y"), 0};
  args.require(along_x + along_y != Vec3{}, "a period must be positive");
  invocation.config.particle.periods = along_x.x == 0 ? Periods{along_y, {}} : Periods{along_x, along_y};
}

void parse_lattice(Args& args, Invocation& invocation) {
  const Vec3 first{args.real("ax"), args.real("ay"), 0}, second{args.real("bx"), args.real("by"), 0};
  args.require(cross(first, second).z != 0, "the two vectors must not be zero or parallel");
  invocation.config.particle.periods = {first, second};
}

void parse_coating(Args& args, Invocation& invocation) {
  using enum Coating::Measure;
  const Coating::Measure measure = args.take("thickness") ? thickness : fraction;
  if (measure == fraction) args.take("fraction");
  invocation.config.particle.coating = {measure, args.non_negative(measure == fraction ? "fraction" : "thickness")};
}

constexpr Option particle_rows[] = {
    {"shape", "<type> [<args>]", "The particle. Arguments are relative to its size along x.",
     [](Args& a, Invocation& i) { i.config.particle.shape = make_shape(a); }, [] { return describe(all_shapes()); }},
    {"coat", "{[fraction] <share>|thickness <length>}",
     "Cover the body evenly with a new, last domain, which has this share of the coated volume or this thickness. "
     "-size, "
     "-eq_rad and -grid <nx> are still those of the bare body.",
     parse_coating},
    {"rotate", "<alpha> <beta> <gamma>",
     "Turn the body by the angles of -orient before it is cut into voxels, as a substrate needs. -size and -grid <nx> "
     "still go along the body's own x.",
     [](Args& a, Invocation& i) { i.config.particle.rotation = {a.real("alpha"), a.real("beta"), a.real("gamma")}; }},
    {"m", "{<re> <im>|<material>}...",
     "Refractive index of each domain, relative to the medium; absorption has a positive imaginary part. A material is "
     "a name such as Au, a file or a mixture, and makes lengths um; see -h materials. Default: 1.5 0.",
     parse_indices},
    {"m_file", "{<filename> [<unit>]|<re> <im>}...",
     "In place of -m: for each domain, a file of optical constants or a constant. Lengths are then in um. The unit is "
     "that of the file's first column, where the file does not state it: um, nm, angstrom, eV, cm-1, THz and so on.",
     [](Args& a, Invocation& i) { i.config.optics.materials = parse_materials(a); }},
    {"anisotr", "", "-m gives three indices for each domain, along x, y and z.",
     [](Args&, Invocation& i) { i.config.particle.anisotropic = true; }},
    {"eps_tensor", "{<re> <im>...|<filename>}",
     "In place of -m: each domain's permittivity tensor, as the real and imaginary parts of xx, xy, xz, yx ... zz, in "
     "its body's own axes. It need not be symmetric. A file has these 18 numbers in a row for each domain.",
     [](Args& a, Invocation& i) { i.config.particle.set_permittivities(parse_tensors(a)); }},
    {"size", "<length>...", "Extent of the particle along x, in the units of -lambda. Several make a sweep.",
     parse_sizes<false, false>},
    {"size_range", "<min> <max> <count> [log]", "A sweep over sizes in equal steps, or in equal ratios with log.",
     parse_sizes<false, true>},
    {"eq_rad", "<radius>...", "Radius of the sphere of equal volume, in place of -size.", parse_sizes<true, false>},
    {"eq_rad_range", "<min> <max> <count> [log]",
     "A sweep over that radius in equal steps, or in equal ratios with log.", parse_sizes<true, true>},
    {"size_dist", "<form> <args>",
     "In place of -eq_rad: a distribution of the number of particles over that radius. Results are means for one "
     "particle.",
     parse_size_distribution, size_distribution_forms},
    {"mixture", "<share> <type> [<args>] [+ <share> <type> [<args>]]...",
     "In place of -shape: the mean over these shapes, by their shares of the number of particles, with the scatter of "
     "each number.",
     parse_mixture},
    {"realizations", "<count>",
     "The mean over so many random particles, by the seeds from -seed on, with the scatter of each number.",
     [](Args& a, Invocation& i) { i.config.ensemble.realizations = a.integer("count", 2, 100'000); }},
    {"grid", "<nx> [<ny> <nz>]",
     "Voxels along each side of the box. If a size is given, the default is to refine the grid; see -refine. Otherwise "
     "it is 10 |m| for each wavelength and at least 16, or in the accurate scheme 24 for a metal and 32 for a "
     "staircase.",
     parse_grid},
    {"dpl", "<number>",
     "Voxels per wavelength. Only two of the size, -grid and -dpl may be given. Default: 10 |m|, unless the grid is "
     "refined.",
     [](Args& a, Invocation& i) { i.config.particle.grid.voxels_per_wavelength = a.positive("number"); }},
    {"jagged", "<factor>", "Split each cell of the shape into factor^3 voxels.",
     [](Args& a, Invocation& i) { i.config.particle.grid.jagged = a.integer("factor", 1, longest_side); }},
    {"period", "<x> [<y>]",
     "Repeat the particle without end, with these periods along x and y; 0 or no value means none. Two periods give R, "
     "T, A and orders.csv. Cross sections are for one cell.",
     parse_period},
    {"lattice", "<ax> <ay> <bx> <by>",
     "In place of -period: repeat the particle along these two vectors in the xy plane.", parse_lattice},
    {"rect_dip", "<x> <y> <z>", "Rectangular voxels, with sides in these ratios.",
     [](Args& a, Invocation& i) {
       i.config.particle.grid.voxel_ratios = {a.positive("x"), a.positive("y"), a.positive("z")};
     }},
    {"no_vol_cor", "", "Do not rescale the voxels to give the shape's exact volume.",
     [](Args&, Invocation& i) { i.config.particle.grid.volume_correction = false; }},
    {"granul", "<vol_frac> <diam> [<dom_number>]",
     "Fill a domain (default 1) with spheres at random. They become a new, last domain.", parse_granules},
    {"seed", "<number>",
     "Seed for a random shape and for -granul. Default: 1 for a shape, and for -granul a new one for each run, which "
     "the log gives.",
     [](Args& a, Invocation& i) { i.config.particle.seed = a.integer("number", 0, Index{1} << 53); }},
    {"sym", "<use>", "Symmetries, which save the second polarization, half of the angles and much of each solve.",
     [](Args& a, Invocation& i) { i.config.particle.symmetry = a.entry(symmetry_uses).value; },
     choices_of<symmetry_uses>},
    {"save_geom", "[<filename>]", "Write the voxels into the run folder. Default name: that of the shape.",
     [](Args& a, Invocation& i) { i.report.geometry_file = a.empty() ? "" : a.word("filename"); }},
    {"sg_format", "<format>", "Format for -save_geom.",
     [](Args& a, Invocation& i) { i.report.geometry_format = a.entry(geometry_formats).value; },
     choices_of<geometry_formats>},
    {"store_grans", "", "Write the granules' centres.", [](Args&, Invocation& i) { i.report.store_granules = true; }},
};

}  // namespace

const OptionGroup particle_options{"Particle", particle_rows};

}  // namespace aureole
