// Everything that describes a run, in the user's units.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/instruction_set.hpp"
#include "core/mat3.hpp"
#include "matvec/convolution.hpp"
#include "model/ensemble.hpp"
#include "model/formulation.hpp"
#include "model/sweep.hpp"
#include "observables/romberg.hpp"
#include "observables/scattering_matrix.hpp"
#include "physics/beam.hpp"
#include "physics/material.hpp"
#include "physics/polarizability.hpp"
#include "physics/substrate.hpp"
#include "shapes/granules.hpp"
#include "solvers/method.hpp"

namespace aureole {

enum class SymmetryUse { automatic, ignore, enforce };
enum class InitialField { automatic, incident, read, wkb, zero };
enum class BackendKind { automatic, cpu, opencl };
enum class PrecisionUse { automatic, fp64, mixed };
enum class PreconditionerUse { automatic, none, circulant };

/// The vectors, in the particle's xy plane, by which it is repeated without end. With one period the second is zero,
/// and the first lies along x or y.
struct Periods {
  Vec3 first, second;
  bool in_voxels = false;  ///< Whether they count the sides of listed voxels, and not the user's units.

  int count() const { return second == Vec3{} ? 1 : 2; }
};

/// A layer of even thickness round the whole body.
struct Coating {
  enum class Measure { fraction, thickness };
  Measure measure;
  double amount;  ///< Its share of the coated body's volume, or a length.
};

struct ParticleConfig {
  Shape shape;
  // settle_shape puts these two into the shape. The size and the grid are given for the body without them.
  std::optional<Coating> coating;
  std::optional<Orientation> rotation;
  GridRequest grid;
  std::optional<GranuleRequest> granules;
  std::optional<Periods> periods;
  std::optional<std::uint64_t> seed;
  std::vector<Complex> indices{1.5};  ///< One for each material, or three if anisotropic.
  bool indices_given = false;
  bool anisotropic = false;
  std::vector<Mat3> principal_axes;  ///< If not empty, each material's three indices are along these columns.
  SymmetryUse symmetry = SymmetryUse::automatic;

  int domains() const { return shape.domains + (coating ? 1 : 0) + (granules ? 1 : 0); }
  /// Less any that were given beyond the domains.
  std::span<const Complex> used_indices() const {
    return std::span(indices).first(std::min<std::size_t>(indices.size(), (anisotropic ? 3 : 1) * materials()));
  }
  /// As many as the domains, unless the shape says which material each has.
  int materials() const;
  /// These count domains from 0.
  AxisMaterials materials_of(int domain) const;
  CVec3 indices_of(int domain) const;
  Eigensystem permittivity_of(int domain) const;
  bool is_anisotropic() const;
  bool has_gain() const;
  /// In place of the indices: a full tensor for each material, in its body's own axes.
  void set_permittivities(std::span<const Mat3> tensors);
};

/// Every combination of theta and phi, or the two lists read in pairs. In degrees.
struct AngleGrid {
  std::vector<double> theta, phi;
  bool paired = false;
  AngleRule phi_rule;  ///< Gives phi when that angle is integrated over.
};

/// Partly oriented particles. Each spins evenly about an axis of its own, which has any azimuth about the vertical.
/// The angle b between the two has the density sin b exp(-(b - tilt)^2 / 2 spread^2). In degrees.
struct Alignment {
  double spread = 0;
  /// With one, the axis is the particle's z. Without, the body's inertia gives both; see model/spin.hpp.
  std::optional<double> tilt = {};
};

/// ADDA's stock values are the defaults.
struct OrientationRule {
  AngleRule alpha, beta = AngleRule::polar(4, 1e-3), gamma{.last_stage = 4, .tolerance = 1e-3};
  bool automatic = false;  ///< No file gave them, and the program may choose its own.

  struct Listed {
    Orientation orientation;
    double weight;  ///< They add up to 1.
  };
  std::vector<Listed> listed = {};          ///< In place of the angles' rules.
  std::optional<Alignment> alignment = {};  ///< Likewise, if `automatic`.

  Index max_orientations() const { return listed.empty() ? beta.nodes() * gamma.nodes() : std::ssize(listed); }
};
struct SphereRule {
  AngleRule theta = AngleRule::polar(6, 0), phi;
};

struct FieldPoints {
  std::vector<Vec3> points;
  Int3 counts;  ///< Zero unless they form a grid, with x fastest.
  Vec3 step;
};

struct LightConfig {
  double wavelength = 2 * pi;  ///< In the medium; with a host in OpticsConfig, in vacuum.
  double host_index = 1;
  std::optional<Vec3> direction, centre;
  Beam beam;
  std::optional<std::array<Complex, 2>> jones;  ///< A further polarization, by its X and Y parts, of unit norm.
  std::optional<Orientation> orientation;
  std::optional<OrientationRule> average;
  std::optional<Substrate> substrate;
  std::optional<double> gap;  ///< Under the particle's lowest point, in place of the substrate's depth.
  std::optional<ReflectionKind> reflection;
  FieldPoints scan;             ///< Places for the beam's centre or the dipole, in the laboratory.
  std::optional<double> power;  ///< In mW; for light without a waist, through each um^2.
};

/// What depends on the wavelength. resolve_dispersion turns it into plain numbers.
struct OpticsConfig {
  std::vector<Material> materials;
  std::optional<Material> host, substrate;
  /// Those that the shape names. The others take the places that it leaves empty, in order.
  std::vector<std::optional<Material>> shape_materials;
  struct Layer {
    double thickness;
    Material material;
  };
  std::vector<Layer> layers;               ///< They become the substrate's films.
  std::vector<double> wavelengths, sizes;  ///< To sweep over.
  bool sizes_are_radii = false;
};

struct SolverConfig {
  const MethodEntry* method = nullptr;  ///< None leaves the choice to the program.
  double tolerance = 1e-5;
  bool tolerance_given = false;  ///< Otherwise refinement may loosen it to suit its own.
  std::optional<Index> max_iterations;
  InitialField initial_field = InitialField::automatic;
  std::vector<std::string> initial_files;
  PrecisionUse precision = PrecisionUse::automatic;
  PreconditionerUse preconditioner = PreconditionerUse::automatic;
  bool save_memory = false;
};

/// A lens that gathers scattered light.
struct CollectingLens {
  Vec3 axis;  ///< From the particle towards it, in the laboratory; of unit length.
  Aperture aperture;
};

enum class ImageKind { hologram, bright, dark, iscat, phase, pupil };

struct ImageRequest {
  std::optional<ImageKind> kind;
  double aperture = 0;
  std::optional<bool> from_above;  ///< Where the objective is. By default that follows from the kind and the light.
  std::optional<Index> pixels;     ///< Along each side.
  std::optional<double> pixel;     ///< Its size at the particle.
  std::vector<double> defocus;     ///< Heights of the focal plane over the particle's centre.
};

struct GradientRequest;
struct Polarimetry;
class KeptSolutions;

struct WantedResults {
  bool mueller = true, amplitude = false;
  bool matrices_given = false;  ///< Whether the user chose those two.
  std::optional<Index> theta_steps;
  std::optional<ScatteringPlane> plane;
  bool grid = false;
  int phi_multipliers = 0;  ///< Bits for 1, cos 2 phi, sin 2 phi, cos 4 phi and sin 4 phi.
  AngleGrid angles;
  bool scattering = false, scattering_vector = false, asymmetry = false, pressure = false;
  std::optional<SphereRule> sphere;  ///< Without one, integrals over directions are exact.
  bool torque = false;
  std::vector<double> elevations;  ///< Of the light that meets aligned particles, in degrees; see model/alignment.hpp.
  FieldPoints near_field;          ///< In the particle's frame.
  std::optional<CollectingLens> lens;
  ImageRequest image;
  bool mie = false;
  bool expansion = false;  ///< Of the Mueller matrix, in generalised spherical functions.
  bool derived = false;    ///< Albedo, backscatter and the like.
  std::optional<double> density;
  std::vector<double> densities;  ///< In its place, one for each material.
  bool by_domain = false;         ///< Absorption, volume and mass.
  bool geometry = false;          ///< Projected area and greatest dimension.
  std::optional<int> multipoles;  ///< The highest degree.
  bool t_matrix = false;
  int t_matrix_degree = 0;  ///< Zero leaves it to the program.
  bool incident_field = false, internal_field = false, dipoles = false, forces = false;
  std::shared_ptr<const GradientRequest> gradient;  ///< See model/gradient_request.hpp.
  std::shared_ptr<const Polarimetry> polarimetry;   ///< In place of all the above; see model/polarimetry.hpp.

  bool stores_voxels() const { return incident_field || internal_field || dipoles || forces; }
  bool stores_fields() const { return stores_voxels() || !near_field.points.empty(); }
  /// A sweep has scattering matrices only if they are asked for.
  bool names_matrices() const { return matrices_given || theta_steps || plane || needs_grid() || expansion; }
  bool needs_forces() const { return pressure || forces || torque; }
  bool any_matrix() const { return mueller || amplitude; }
  bool needs_grid() const { return grid || phi_multipliers != 0; }
  bool needs_sphere() const { return scattering || scattering_vector || asymmetry; }
};

struct HardwareConfig {
  BackendKind backend = BackendKind::automatic;
  std::optional<int> device;
  std::optional<int> threads;
  FftKind fft = FftKind::fused;
  InstructionSet instruction_set = best_instruction_set();
  bool synchronise_phases = false;
  bool ranks_may_share_memory = true;

  friend bool operator==(const HardwareConfig&, const HardwareConfig&) = default;
};

/// The relative error that a run works to when its grid is left to the program.
inline constexpr double default_refinement = 0.01;

struct Config {
  ParticleConfig particle;
  LightConfig light;
  OpticsConfig optics;
  FormulationConfig formulation;
  SolverConfig solver;
  WantedResults wanted;
  HardwareConfig hardware;
  Sweep sweep;
  Ensemble ensemble;
  std::optional<double> refinement;         ///< The relative error to refine the grid for.
  std::optional<double> refinement_effort;  ///< The bound on its work, over the usual one.
  bool refines_by_default = true;           ///< To 1%, unless the grid is fixed or ADDA's discretisation is asked for.
  bool follows_adda = false;                ///< Keeps ADDA's defaults and conventions, where ours differ.
  bool prognosis = false;
  std::optional<int> prognosis_ranks;
  std::shared_ptr<KeptSolutions> kept;  ///< Gives the solves their starts, and takes their solutions.

  // Jobs set these for the simulations that they make.
  std::optional<Discretisation> discretisation;  ///< That which the grids of a refinement share.
  std::vector<Index> ladder;                     ///< The least rungs of that refinement; see model/ladder.hpp.
  bool is_in_sweep = false;
  Index sweep_point = 0;   ///< Its number there.
  Index sweep_points = 0;  ///< Of the sweep whose threads, ranks and device this simulation is to choose.

  bool is_sweep() const { return !sweep.variables.empty() || !optics.wavelengths.empty() || !optics.sizes.empty(); }
  /// On one matrix, so that threads take solves of their own. A condenser's sweep deals out its points instead, which
  /// can then start from each other's solutions.
  bool has_many_solves() const {
    return light.average || wanted.t_matrix || !light.scan.points.empty() || (is_incoherent() && !is_in_sweep);
  }
  bool is_aligned() const { return light.average && light.average->alignment; }
  /// Whether results are means of powers, so that no field has a phase.
  bool is_incoherent() const { return light.average || light.beam.kind == BeamKind::condenser; }
};

/// Refuses options that cannot go together. Returns warnings about those that can.
std::vector<std::string> validate(const Config& config);

}  // namespace aureole
