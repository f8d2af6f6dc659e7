// The HDF5 part. The file is built in memory, so that it reaches the disk as any other result does, and HDF5's own
// locking and its faults on a full disk never come into play.
#include <hdf5.h>

#include "io/t_matrix_file.hpp"
#include "io/version.hpp"
#include "physics/spherical_waves.hpp"

namespace aureole {
namespace {

template <class Status>
Status checked(Status status) {
  if (status < 0) throw Error("the HDF5 library failed while encoding the T-matrix");
  return status;
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  ~Handle() { H5Idec_ref(id_); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_;
};

hid_t file_in_memory() {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access, 1 << 20, false));
  return H5Fcreate("aureole T-matrix in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access);
}

class Hdf5File {
 public:
  Hdf5File() {
    checked(H5Tinsert(complex_type, "r", 0, H5T_NATIVE_DOUBLE));
    checked(H5Tinsert(complex_type, "i", sizeof(double), H5T_NATIVE_DOUBLE));
    checked(H5Tset_size(text_type, H5T_VARIABLE));
    checked(H5Tset_cset(text_type, H5T_CSET_UTF8));
    checked(H5Pset_create_intermediate_group(with_parents_, 1));
  }

  void dataset(const std::string& path, hid_t type, const std::vector<hsize_t>& shape, const void* data) const {
    const Handle space(H5Screate_simple(int(shape.size()), shape.data(), nullptr));
    const Handle set(H5Dcreate2(file_, path.c_str(), type, space, with_parents_, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
  }
  void number(const std::string& path, double value) const { dataset(path, H5T_NATIVE_DOUBLE, {}, &value); }

  void attribute(const std::string& path, const char* name, const std::string& text) const {
    const char* pointer = text.c_str();
    attribute(path, name, text_type, static_cast<const void*>(&pointer));
  }
  void attribute(const std::string& path, const char* name, int value) const {
    attribute(path, name, H5T_NATIVE_INT, &value);
  }

  std::string bytes() const {
    checked(H5Fflush(file_, H5F_SCOPE_GLOBAL));
    std::string image(checked(H5Fget_file_image(file_, nullptr, 0)), '\0');
    checked(H5Fget_file_image(file_, image.data(), image.size()));
    return image;
  }

  const Handle complex_type{H5Tcreate(H5T_COMPOUND, sizeof(Complex))}, text_type{H5Tcopy(H5T_C_S1)};

 private:
  void attribute(const std::string& path, const char* name, hid_t type, const void* value) const {
    const Handle space(H5Screate(H5S_SCALAR));
    const Handle attribute(
        H5Acreate_by_name(file_, path.c_str(), name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, value));
  }

  const Handle file_{file_in_memory()}, with_parents_{H5Pcreate(H5P_LINK_CREATE)};
};

/// The sizes of a body that the format has a name for. Any other is described by the mesh alone.
void write_geometry_group(const Hdf5File& file, const std::string& group, const Shape& shape,
                          const Particle& particle) {
  const Vec3 extent = particle.scale.extent * shape.extent;
  const auto primitive = [&](const char* name, std::initializer_list<std::pair<const char*, double>> sizes) {
    for (const auto& [size, value] : sizes) file.number(group + "/" + size, value);
    file.attribute(group, "shape", name);
  };
  const std::string_view body = particle.indices.size() == 1 ? std::string_view(shape.name) : "";
  if (body == "sphere") {
    primitive("sphere", {{"radius", extent.x / 2}});
  } else if (body == "ellipsoid") {
    primitive("ellipsoid", {{"radiusx", extent.x / 2}, {"radiusy", extent.y / 2}, {"radiusz", extent.z / 2}});
  } else if (body == "cylinder") {
    primitive("cylinder", {{"radius", extent.x / 2}, {"height", extent.z}});
  } else if (body == "box") {
    primitive("rectangular_cuboid", {{"lengthx", extent.x}, {"lengthy", extent.y}, {"lengthz", extent.z}});
  } else {
    file.number(group + "/size_along_x", extent.x);
  }
  file.attribute(group, "name", shape.name);
  file.attribute(group, "unit", "um");
}

/// A row for each voxel of all ranks: its cell along x, y and z, and its domain from 1. Collective.
std::vector<int> voxel_rows(const Particle& particle, Communicator& ranks) {
  std::vector<int> rows;
  particle.voxels.for_each({0, particle.voxels.count}, [&](Index, const Int3& cell, int material) {
    rows.insert(rows.end(), {int(cell.x), int(cell.y), int(cell.z), particle.domain_of(material) + 1});
  });
  return ranks.all_gather(std::move(rows));
}

/// In a spectrum, the modes beyond a point's own degree scatter nothing. A point that failed stays NaN.
std::vector<double> padded_with_zeros(const Dataset& results) {
  std::vector<double> values = results.at("t_matrix").values;
  const Index each = std::ssize(values) / results.points();
  for (auto point = values.begin(); point != values.end(); point += each) {
    if (!std::isnan(*point)) std::replace_if(point, point + each, [](double value) { return std::isnan(value); }, 0.0);
  }
  return values;
}

/// One value if it is the same at all wavelengths, and else one for each. `width` is 3 for a diagonal tensor, and 9
/// for a full one.
template <class Number>
void write_permittivity(const Hdf5File& file, const std::string& group, hid_t type, const std::vector<Number>& values,
                        hsize_t width) {
  const std::string path = group + "/relative_permittivity";
  std::vector<hsize_t> shape;
  const auto is_alike = [](Number a, Number b) { return std::abs(a - b) <= 1e-14 * std::abs(a); };
  if (!std::equal(values.begin() + width, values.end(), values.begin(), is_alike))
    shape.push_back(values.size() / width);
  const int inner_axes = width == 9 ? 2 : width == 3 ? 1 : 0;
  shape.insert(shape.end(), inner_axes, 3);
  file.dataset(path, type, shape, values.data());
  if (width > 1) file.attribute(path, "inner_dims", inner_axes);
  file.number(group + "/relative_permeability", 1);
}

/// The vacuum wavelengths, and the absolute permittivities of the host and of each domain.
struct Media {
  void add(const Config& config) {
    const double host_index = config.light.host_index;
    wavelengths.push_back(host_index * config.light.wavelength);
    host.push_back(square(host_index));
    const ParticleConfig& particle = config.particle;
    const bool is_turned = !particle.principal_axes.empty() || !particle.shape.domain_axes.empty();
    width = !particle.is_anisotropic() ? 1 : is_turned ? 9 : 3;
    domains.resize(particle.domains());
    for (int domain = 0; domain < particle.domains(); ++domain) {
      const Mat3 eps = square(host_index) * particle.permittivity_of(domain).matrix();
      for (Index i = 0; i < Index(width); ++i) domains[domain].push_back(is_turned ? eps[i / 3][i % 3] : eps[i][i]);
    }
  }
  hsize_t width = 1;
  std::vector<double> wavelengths, host;
  std::vector<std::vector<Complex>> domains;
};

std::string encode(const Dataset& results, const Simulation& simulation, const SweepPoints* spectrum) {
  const std::vector<int> voxels = voxel_rows(simulation.plan().particle, simulation.context().ranks);
  if (!simulation.context().job.is_root()) return "";
  checked(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
  const Hdf5File file;
  const Particle& particle = simulation.plan().particle;
  const hsize_t count = results.axis("incident_mode").size;
  file.attribute("/", "storage_format_version", "v1");
  file.attribute("/", "name", simulation.config().particle.shape.name);
  Media media;
  const hsize_t points = results.points();
  for (Index i = 0; i < results.points(); ++i) media.add(spectrum != nullptr ? spectrum->at(i) : simulation.config());
  file.dataset("tmatrix", file.complex_type, {points, count, count}, padded_with_zeros(results).data());
  file.dataset("vacuum_wavelength", H5T_NATIVE_DOUBLE, {points}, media.wavelengths.data());
  file.attribute("vacuum_wavelength", "unit", "um");
  write_permittivity(file, "embedding", H5T_NATIVE_DOUBLE, media.host, 1);

  std::vector<int> degrees, orders;
  std::vector<const char*> polarizations;
  for (Index j = 0; j < Index(count); ++j) {
    const Mode mode = SphericalWaves::mode(j);
    degrees.push_back(mode.l);
    orders.push_back(mode.m);
    polarizations.push_back(mode.electric ? "electric" : "magnetic");
  }
  file.dataset("modes/l", H5T_NATIVE_INT, {count}, degrees.data());
  file.dataset("modes/m", H5T_NATIVE_INT, {count}, orders.data());
  file.dataset("modes/polarization", file.text_type, {count}, polarizations.data());

  for (std::size_t i = 0; i < particle.indices.size(); ++i) {
    const std::string group = particle.indices.size() == 1 ? "scatterer" : fmt::format("scatterer_{}", i);
    write_permittivity(file, group + "/material", file.complex_type, media.domains.at(i), media.width);
    write_geometry_group(file, group + "/geometry", simulation.config().particle.shape, particle);
  }
  file.dataset("computation/mesh", H5T_NATIVE_INT, {voxels.size() / 4, 4}, voxels.data());
  file.attribute("computation/mesh", "description",
                 "A row for each voxel: its cell along x, y and z, and its domain from 1");
  file.number("computation/method_parameters/voxel_side", particle.scale.side);
  file.number("computation/method_parameters/tolerance", simulation.plan().solver.tolerance);
  file.attribute("computation", "method", "DDA, Discrete Dipole Approximation");
  file.attribute("computation", "software", "aureole=" + version());
  return file.bytes();
}

}  // namespace

extern "C" TMatrixEncoder aureole_hdf5() { return encode; }

}  // namespace aureole
