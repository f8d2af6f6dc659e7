#include "ddscat/near_field_files.hpp"

#include <limits>
#include <ranges>

#include "ddscat/result_text.hpp"

namespace aureole::ddscat {
namespace {

using Single = std::complex<float>;

/// The first length from this one on with no prime factor above 5.
Index padded_length(Index least) {
  for (Index length = least;; ++length) {
    Index rest = length;
    for (const Index factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return length;
  }
}

SiteBox extended_box(const Parameters& parameters) {
  SiteBox box = parameters.target.box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto margin = [&](const Vec3& shares) { return nearest(shares[axis] * double(box.size[axis])); };
    box.low[axis] -= margin(parameters.lower_margins);
    box.size[axis] =
        padded_length(box.size[axis] + margin(parameters.lower_margins) + margin(parameters.upper_margins));
  }
  if (3 * cell_count(box.size) > std::numeric_limits<std::int32_t>::max())
    throw Error("the near field's box of {} x {} x {} sites is too large for its file", box.size.x, box.size.y,
                box.size.z);
  return box;
}

template <class Number>
void write_numbers(OutputFile& file, const std::vector<Number>& numbers) {
  file.write({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
}

CVec3 vector_at(auto values, Index i) { return {values[3 * i], values[3 * i + 1], values[3 * i + 2]}; }

}  // namespace

NearFieldFiles::NearFieldFiles(const Schedule& schedule, const Simulation& first)
    : schedule_(schedule),
      target_(schedule.parameters().target),
      has_magnetic_field_(schedule.parameters().near_field == Parameters::NearField::both),
      box_(extended_box(schedule.parameters())),
      interaction_(first.plan().interaction),
      instruction_set_(first.config().hardware.instruction_set),
      threads_(first.config().hardware.threads.value_or(usable_cores(first.context().job.node()))),
      cell_(first.plan().cell),
      cells_{to_library(box_.low - target_.box.low), to_library(box_.low + box_.size - target_.box.low)} {}

void NearFieldFiles::prepare_map(const Point& point, const View& view) {
  Vec3 bloch;
  for (const int axis : {1, 2})
    bloch[axis] = target_.periods[axis] > 0 ? point.k * from_library(view.frame.direction)[axis] : 0;
  if (point.k == map_k_ && (!cell_ || cell_->bloch == to_library(bloch))) return;
  map_.reset();
  map_k_ = point.k;
  const SourceLattice from{to_library(target_.box.size), {point.k}, Precision::fp32, instruction_set_};
  if (cell_) cell_->bloch = to_library(bloch);
  map_ =
      cell_ ? make_lattice_map(from, cells_, *cell_, threads_) : make_lattice_map(from, cells_, interaction_, threads_);
}

Index NearFieldFiles::number_of(const Site& site) const {
  return Region{box_.low, box_.low + box_.size}.number(site.indices());
}

void NearFieldFiles::write_header(OutputFile& file, const Wave& wave) const {
  constexpr Index format_version = 733;
  const Point& point = wave.point;
  const auto cells = Index(cell_count(box_.size));
  const auto& [low, size] = box_;
  file.write(version_stamp());
  write_numbers(file, std::ranges::to<std::vector<std::int32_t>>(std::array<Index, 10>{
                          format_version, sizeof(float), has_magnetic_field_, cells, std::ssize(target_.sites),
                          3 * cells, std::ssize(point.indices), size.x, size.y, size.z}));
  const Vec3 origin = to_real(low - Int3{1, 1, 1}) + target_.offset;  // the file counts its cells from 1
  const Vec3 k = point.k * wave.direction;
  write_numbers(file, std::ranges::to<std::vector<float>>(std::array{origin.x, origin.y, origin.z, point.radius,
                                                                     schedule_.parameters().ambient_index,
                                                                     point.wavelength, k.x, k.y, k.z}));
  const CVec3 &e = wave.polarization, b = cross(wave.direction, e);
  std::vector<Single> numbers;
  for (const Complex part : {e.x, e.y, e.z, b.x, b.y, b.z}) numbers.emplace_back(part);
  for (const Complex m : point.indices) numbers.emplace_back(m * m);
  write_numbers(file, numbers);
}

void NearFieldFiles::write_materials(OutputFile& file) const {
  std::vector<std::int16_t> materials(Index(cell_count(box_.size)));
  for (int axis = 0; axis < 3; ++axis) {
    for (const Site& site : target_.sites)
      materials[number_of(site)] = std::int16_t(target_.crystals[site.crystal].materials.at(axis));
    write_numbers(file, materials);
  }
}

void NearFieldFiles::write_vectors(OutputFile& file, LatticeMap::Field around, const std::function<CVec3(Index)>& at) {
  const Int3& size = box_.size;
  const auto cells = Index(cell_count(size));
  buffer_.resize(3 * cells);
  if (around.empty()) std::ranges::fill(buffer_, 0);
  // The library's cells have this y fastest, then z, then x; and its components are y, z and x.
  threads_.for_each(around.empty() ? 0 : size.z, [&](Index z) {
    for (Index x = 0; x < size.x; ++x) {
      const Single* from = around.data() + 3 * (x * size.z + z) * size.y;
      Single* to = buffer_.data() + z * size.y * size.x + x;
      for (Index y = 0; y < size.y; ++y, from += 3, to += size.x) {
        to[0] = from[2];
        to[cells] = from[0];
        to[2 * cells] = from[1];
      }
    }
  });
  threads_.for_ranges(at ? std::ssize(target_.sites) : 0, 4096, [&](Range part) {
    for (Index i = part.begin; i < part.end; ++i) {
      const CVec3 value = at(i);
      for (int axis = 0; axis < 3; ++axis) buffer_[axis * cells + number_of(target_.sites[i])] = Single(value[axis]);
    }
  });
  write_numbers(file, buffer_);
}

/// Along a principal axis it is 3/(eps + 2) times the field that a dipole feels. ddpostprocess adds the incident wave
/// with those factors along x, y and z, so in a turned crystal what is stored makes up for that.
CVec3 NearFieldFiles::macroscopic_field(const Wave& wave, const Site& site, const CVec3& of_others) const {
  const auto& [materials, angles] = target_.crystals[site.crystal];
  const auto factor = [&](int axis) { return 3.0 / (square(wave.point.indices[materials.at(axis) - 1]) + 2.0); };
  const auto scaled_along = [&](const Axes& axes, const CVec3& field) {
    return factor(0) * dot(axes[0], field) * axes[0] + factor(1) * dot(axes[1], field) * axes[1] +
           factor(2) * dot(axes[2], field) * axes[2];
  };
  if (angles == Angles{}) return {factor(0) * of_others.x, factor(1) * of_others.y, factor(2) * of_others.z};
  const CVec3 incident =
      cis(wave.point.k * dot(wave.direction, to_real(site.indices()) + target_.offset)) * wave.polarization;
  return scaled_along(turned_axes(angles), of_others + incident) - scaled_along(unturned, incident);
}

void NearFieldFiles::write(const std::string& stem, const Point& point, const View& view, const Dataset& results) {
  const Parameters& parameters = schedule_.parameters();
  prepare_map(point, view);
  const auto dipoles = results.at("dipole").complex_values(),
             inverses = results.at("inverse_polarizability").complex_values();
  const Index count = parameters.polarizations, domains = results.axis("material").size;
  for (Index which = 0; which < count; ++which) {
    std::vector<VoxelDipole> sources;
    sources.reserve(target_.sites.size());
    for (const Site& site : target_.sites)
      sources.push_back(
          {to_library(site.indices() - target_.box.low), vector_at(dipoles, count * std::ssize(sources) + which), {}});
    map_->set_dipoles(sources);

    const CVec3 polarization = polarization_states(parameters.directions.jones, view.frame).at(which);
    const Wave wave{point, from_library(view.frame.direction), from_library(polarization)};
    OutputFile file(fmt::format("{}.{}{}", stem, has_magnetic_field_ ? "EB" : "E", which + 1));
    write_header(file, wave);
    write_materials(file);
    write_vectors(file, {}, [&](Index i) { return from_library(sources[i].dipole); });
    const LatticeMap::Field electric = map_->electric();
    write_vectors(file, electric, [&](Index i) {
      return macroscopic_field(wave, target_.sites[i],
                               from_library(vector_at(electric, cells_.number(sources[i].cell))));
    });
    write_vectors(file, {}, [&](Index i) {
      return from_library(vector_at(inverses, which * domains + schedule_.domains()[target_.sites[i].crystal]));
    });
    if (has_magnetic_field_) write_vectors(file, map_->magnetic(), {});
    file.close();
  }
}

}  // namespace aureole::ddscat
