#include "jobs/scan.hpp"

#include <algorithm>
#include <limits>

#include "jobs/electron_map.hpp"
#include "model/instruments.hpp"
#include "observables/great_circles.hpp"
#include "results/convergence.hpp"
#include "results/electron_spectra.hpp"

namespace aureole {
namespace {

constexpr double not_known = std::numeric_limits<double>::quiet_NaN();

/// What is left to measure when only scalars and vectors are kept.
Config without_tables(Config config) {
  WantedResults& wanted = config.wanted;
  wanted.pressure = wanted.needs_forces();
  wanted.mueller = wanted.amplitude = wanted.grid = false;
  wanted.incident_field = wanted.internal_field = wanted.dipoles = false;
  wanted.phi_multipliers = 0;
  wanted.near_field = {};
  wanted.image = {};
  return config;
}

std::vector<Axis> scan_axes(const FieldPoints& scan) {
  if (scan.counts == Int3{}) return {Axis::counting("scan_point", std::ssize(scan.points))};
  std::vector<Axis> axes;
  for (int axis = 3; axis-- > 0;) {
    std::vector<double> coordinates(scan.counts[axis]);
    for (Index i = 0; i < scan.counts[axis]; ++i)
      coordinates[i] = scan.points.front()[axis] + scan.step[axis] * double(i);
    axes.push_back(Axis::of(std::string("scan_") + "xyz"[axis], "um", std::move(coordinates)));
  }
  return axes;
}

/// The name that a scan's map of this array has after scan_. None if it has no map.
std::optional<std::string> mapped_name(const Dataset& results, const Array& array, const std::string& ending) {
  if (!array.name.ends_with(ending) || !array.is_listed || !results.is_scalar_or_vector(array)) return {};
  std::string stem = array.name.substr(0, array.name.size() - ending.size());
  if (array.rule != Rule::additive && stem != "Cpr") return {};  // which alone among the ratios is linear
  return stem;
}

class Scan {
 public:
  Scan(Problem& problem, Observer& observer, CheckpointStore& checkpoints)
      : problem_(problem),
        where_(problem.config.light.scan),
        config_(without_tables(problem.config)),
        observables_(config_),
        observer_(observer),
        checkpoints_(checkpoints),
        sources_(problem, observables_, observer, checkpoints) {
    const std::vector<double> buried = places_in_particle();
    for (Index i = 0; i < std::ssize(buried); ++i) {
      if (buried[i] == 0) solved_.push_back(i);
    }
  }

  SolveReport solves() const {
    SolveReport all = sources_.solves();
    all.absorb(shared_solves_);
    return all;
  }

  /// Its names lack the polarization's ending. `single` has the results at the beam's own place.
  Dataset measure(Polarization polarization, const Dataset& single) {
    if (solved_.empty()) throw Error("-scan: every place of the dipole is within the particle");
    if (std::optional<Dataset> maps = from_shared_solves(single)) return std::move(*maps);
    std::vector<Vec3> places;
    places.reserve(solved_.size());
    for (const Index i : solved_) places.push_back(where_.points[i]);
    std::vector<Dataset> samples = at(places, polarization);
    const std::string ending = ending_of(polarization);
    const Dataset sizes = observables_.describe(problem_);
    Dataset maps;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      Dataset sample = std::move(samples[i]);
      sample.merge(sizes);
      observables_.derive(sample);
      for (const std::string& warning : sample.warnings) maps.warn(warning);
      for (const Array& array : sample.arrays) {
        if (const auto stem = mapped_name(sample, array, ending)) put(array, "scan_" + *stem, solved_[i], maps);
      }
    }
    if (problem_.config.light.power && where_.counts != Int3{} && where_.points.size() > 1)
      find_trap(polarization, maps);
    return maps;
  }

 private:
  /// An electron's maps, if they are only of what follows from the cross sections.
  std::optional<Dataset> from_shared_solves(const Dataset& single) {
    if (config_.light.beam.kind != BeamKind::electron) return {};
    const auto results_of = [&](const CrossSections& sections) {
      Dataset results = to_dataset(sections, config_);
      results.merge(electron_probabilities(sections, config_));
      return results;
    };
    const Dataset given = results_of({});
    for (const Array& array : single.arrays) {
      const auto stem = mapped_name(single, array, ending_of(Polarization::y));
      if (stem && !(given.contains(*stem) && given.at(*stem).is_listed)) return {};
    }
    const std::optional<ElectronMap> map = electron_map(problem_, observer_, checkpoints_);
    if (!map) return {};
    shared_solves_ = map->solves;
    Dataset maps;
    for (Index place = 0; const CrossSections& sections : map->sections) {
      for (const Array& array : results_of(sections).arrays) {
        if (array.is_listed) put(array, "scan_" + array.name, place, maps);
      }
      ++place;
    }
    return maps;
  }

  std::vector<Dataset> at(std::span<const Vec3> places, Polarization polarization) {
    std::vector<Lighting> lights(places.size(), {problem_.plan.laboratory});
    for (std::size_t i = 0; i < places.size(); ++i)
      lights[i].frame.centre = 1 / problem_.particle.scale.side * places[i];
    return sources_.measure(lights, 1, polarization);
  }

  /// Not zero where a dipole would lie within a voxel's side of some voxel's centre. It has no decay rate there.
  std::vector<double> places_in_particle() const {
    const LightConfig& light = problem_.config.light;
    const Particle& particle = problem_.particle;
    std::vector<double> counts(where_.points.size());
    if (light.beam.kind != BeamKind::dipole) return counts;
    const Vec3& sides = particle.lattice.sides;
    const double clearance = std::max({sides.x, sides.y, sides.z}), radius = circumradius(problem_.far_field.sampling);
    problem_.context.threads.for_each(std::ssize(counts), [&](Index i) {
      Frame frame = problem_.plan.laboratory;
      frame.centre = 1 / particle.scale.side * where_.points[i];
      const Vec3 r = in_particle_frame(frame, light.orientation.value_or(Orientation{})).centre;
      const auto touches = [&](const Run& run) {
        Vec3 offset = r - particle.voxels.position({run.x, run.y, run.z}, sides);
        offset.x -= std::clamp(offset.x, 0.0, sides.x * (run.length - 1));
        return dot(offset, offset) < square(clearance);
      };
      if (length(r) < radius + clearance && (light.average || std::ranges::any_of(particle.voxels.runs, touches)))
        counts[i] = 1;
    });
    problem_.context.ranks.sum(counts);
    return counts;
  }

  void put(const Array& array, const std::string& name, Index place, Dataset& maps) const {
    if (!maps.contains(name)) add_map(array, name, maps);
    std::ranges::copy(array.values, &maps.find(name)->values[place * array.values.size()]);
  }

  void add_map(const Array& like, std::string name, Dataset& maps) const {
    Quantity quantity = like;
    quantity.name = std::move(name);
    quantity.rule = Rule::additive;
    if (problem_.config.light.beam.kind == BeamKind::dipole) {
      quantity.goal = like.name.starts_with("decay") ? Goal::map : Goal::none;
    } else if (problem_.config.light.beam.kind == BeamKind::electron) {
      quantity.goal = like.name.starts_with("EELS") || like.name.starts_with("CL") ? Goal::map : Goal::none;
    } else if (quantity.goal != Goal::none) {
      quantity.goal = Goal::local;
    }
    std::vector<Axis> axes = scan_axes(where_);
    if (like.has_axis(component_axis)) axes.push_back(Axis::components());
    maps.set(std::move(quantity), axes, std::vector(like.values.size() * where_.points.size(), not_known));
  }

  /// The place nearest to a zero of the force at which, along every axis of the scan, the particle follows the beam.
  std::optional<Vec3> rough_trap(const std::vector<double>& forces) const {
    const Int3 strides{1, where_.counts.x, where_.counts.x * where_.counts.y};
    std::optional<Vec3> best;
    double least = Stack::unbounded;
    for (Index i = 0; i < std::ssize(where_.points); ++i) {
      Vec3 shift;
      bool holds = true;
      for (int axis = 0; axis < 3; ++axis) {
        if (where_.counts[axis] == 1) continue;
        const Index place = i / strides[axis] % where_.counts[axis];
        const Index before = place > 0 ? 1 : 0, after = place + 1 < where_.counts[axis] ? 1 : 0;
        const double low = forces[3 * (i - before * strides[axis]) + axis],
                     high = forces[3 * (i + after * strides[axis]) + axis];
        const double noise = 1e-4 * (high - low);  // for a scan that begins on a plane of symmetry
        holds = holds && high > low && low <= noise && high >= -noise;
        shift[axis] = -forces[3 * i + axis] * double(before + after) * where_.step[axis] / (high - low);
      }
      if (!holds || length(shift) >= least) continue;
      least = length(shift);
      best = where_.points[i] + shift;
    }
    return best;
  }

  /// By Newton's method along the axes of the scan. Central differences give the stiffness along all three.
  void find_trap(Polarization polarization, Dataset& maps) {
    constexpr int most_steps = 8;
    const double delta = problem_.config.light.wavelength / 50;
    std::optional<Vec3> centre = rough_trap(maps.at("scan_force").values);
    Vec3 stiffness;
    bool is_found = false;
    for (int step = 0; centre && !is_found && step < most_steps; ++step) {
      std::vector<Vec3> places(7, *centre);
      for (int axis = 0; axis < 3; ++axis) {
        places[1 + 2 * axis][axis] -= delta;
        places[2 + 2 * axis][axis] += delta;
      }
      const std::vector<Dataset> samples = at(places, polarization);
      const auto force = [&](int i) { return samples[i].vector("force" + ending_of(polarization)); };
      Vec3 shift;
      for (int axis = 0; axis < 3; ++axis) {
        stiffness[axis] = (force(2 + 2 * axis)[axis] - force(1 + 2 * axis)[axis]) / (2 * delta);
        if (where_.counts[axis] > 1)
          shift[axis] = std::clamp(-force(0)[axis] / stiffness[axis], -where_.step[axis], where_.step[axis]);
      }
      centre = *centre + shift;
      is_found = length(shift) < delta / 4;
    }
    const Vec3 unknown{not_known, not_known, not_known};
    maps.set({"trap_center", "um", "Place of the beam at which the force along the scan vanishes"},
             is_found ? centre.value() : unknown);
    maps.set({"stiffness", "pN/um", "Force for each displacement of the beam from there", Rule::additive, Goal::local},
             is_found ? stiffness : unknown);
    if (!is_found) maps.warn("-scan: the force has no stable zero within the scan, so there is no stiffness");
  }

  Problem& problem_;
  const FieldPoints& where_;
  Config config_;
  Observables observables_;
  Observer& observer_;
  CheckpointStore& checkpoints_;
  ManySources sources_;
  SolveReport shared_solves_;
  std::vector<Index> solved_;
};

}  // namespace

void add_scan(Problem& problem, Observer& observer, CheckpointStore& checkpoints, Dataset& results) {
  problem.history = nullptr;
  problem.gives_by_products = false;
  const LightConfig& light = problem.config.light;
  if (light.scan.counts == Int3{}) {
    const double* first = &light.scan.points.front().x;
    results.set({"scan_position", "um", "Place of the beam or the dipole", Rule::per_grid},
                {scan_axes(light.scan).front(), Axis::components()},
                std::vector(first, first + 3 * light.scan.points.size()));
  }
  Scan scan(problem, observer, checkpoints);
  Dataset y = scan.measure(Polarization::y, results);
  results.merge(y, "_Y");
  results.merge(has_one_polarization(light.beam) ? std::move(y) : scan.measure(Polarization::x, results), "_X");
  if (light.jones) results.merge(scan.measure(Polarization::given, results), "_P");
  add_solves(results, scan.solves());
  Observables(problem.config).derive(results);
}

}  // namespace aureole
