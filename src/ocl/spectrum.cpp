#include "ocl/spectrum.hpp"

#include "matvec/cyclic_tensor.hpp"
#include "matvec/octant.hpp"
#include "ocl/sources.hpp"

namespace aureole {
namespace {

class SpectrumBuilder {
 public:
  SpectrumBuilder(const ConvolutionSpec& spec, const Int3& lengths, const Axes& axes, DeviceWorkspace& workspace)
      : spec_(spec),
        m_(lengths),
        axes_(axes),
        workspace_(workspace),
        device_(workspace.device),
        context_(workspace.context),
        octant_(spec, workspace.voxels.box, lengths, context_.threads,
                device_.has_double_precision ? Octant::Filler::device : Octant::Filler::host),
        layers_(even_share(m_.z, context_.ranks.size(), context_.ranks.rank())),
        planes_(workspace.exchange.owned(m_.y)),
        row_(3 * m_.x),
        row_bytes_(row_ * complex_bytes(spec.precision)) {}

  Tables build() {
    Tables tables;
    for (int table = 0; table < octant_.tables(); ++table) {
      // Each array first holds this rank's layers in space, and in the end its planes of the spectrum.
      const Index bytes = std::max(layers_.size() * m_.y, planes_.size() * m_.z) * row_bytes_;
      const std::array halves{device_.allocate(bytes), device_.allocate(bytes)};
      const auto radial = spec_.tensor->radial_table(octant_.extent());
      if (table == 0 && !radial.empty() && device_.has_double_precision) {
        fill_radial(radial, halves);
      } else {
        spec_.precision == Precision::fp32 ? fill_from_host<float>(table, halves)
                                           : fill_from_host<double>(table, halves);
      }
      for (int half = 0; half < 2; ++half) transform(table, half, tables.at(2 * table + half) = halves.at(half));
    }
    if (spec_.circulant_root)
      device_.run(device_.vector_kernel(spec_.precision, "invert_blocks"), planes_.size() * m_.z * m_.x, tables[0],
                  tables[1], cl_int(m_.x));
    return tables;
  }

 private:
  cl_kernel kernel(const char* name) const { return device_.kernel(sources::tensor, spec_.precision, name); }

  void fill_radial(std::span<const Radial> radial, const std::array<DeviceArray, 2>& halves) const {
    const Sym3 factors = spec_.circulant_factors();
    const LatticeGreen* const lattice = spec_.tensor->lattice_green();
    const auto moments = lattice != nullptr ? lattice->separated() : std::vector<std::array<double, 4>>{};
    const Index nodes = lattice != nullptr ? lattice->nodes() : 0;
    device_.run(kernel("radial_octant"), layers_.size() * m_.y * m_.x, halves[0], halves[1],
                device_.upload(std::as_bytes(radial)), int4_of(m_), int4_of(octant_.extent()), cl_int(layers_.begin),
                spec_.circulant_root ? device_.upload(factors, Precision::fp64) : DeviceArray(),
                nodes > 0 ? device_.upload(std::as_bytes(std::span(moments))) : DeviceArray(), cl_int(nodes),
                cl_int(nodes > 0 ? std::ssize(moments) / nodes : 0));
  }

  template <class T>
  void fill_from_host(int table, const std::array<DeviceArray, 2>& halves) const {
    const Index rows = layers_.size() * m_.y, rows_at_once = std::min(rows, ceil_div(16 << 20, row_bytes_));
    std::array<std::vector<std::complex<T>>, 2> values;
    for (auto& half : values) half.resize(rows_at_once * row_);
    for (Index first = 0; first < rows; first += rows_at_once) {
      const Index count = std::min(rows_at_once, rows - first);
      context_.threads.for_ranges(count, 4, [&](Range part) {
        std::vector<Sym3> row(m_.x);
        for (Index i = part.begin; i < part.end; ++i) {
          octant_.row(table, (first + i) % m_.y, layers_.begin + (first + i) / m_.y, row);
          for (Index j = 0; j < row_; ++j) {
            for (int half = 0; half < 2; ++half)
              values[half][i * row_ + j] = std::complex<T>(row[j / 3][Index{3} * half + j % 3]);
          }
        }
      });
      for (int half = 0; half < 2; ++half) {
        device_.write(halves.at(half), std::as_bytes(std::span(values.at(half)).first(count * row_)),
                      first * row_bytes_);
      }
    }
  }

  void transform(int table, int half, const DeviceArray& values) const {
    const PhaseTimer::Scope scope(context_.timer, Phase::tensor_transform);
    const auto along = [&](int axis, const Lines& lines) {
      cl_int odd = 0;
      for (int c = 0; c < 3; ++c) odd |= int(octant_.is_odd(table, 3 * half + c, axis)) << c;
      device_.run(device_.vector_kernel(spec_.precision, "fold_offsets"),
                  lines.count * lines.lanes * (lines.size / 2 + 1), lines.values, lines.space, cl_int(lines.size),
                  cl_int(lines.lanes), odd);
      axes_.at(axis)->forward(lines);
    };
    const Index layers = layers_.size(), plane = m_.z * row_;
    const Branches parts = workspace_.branches(1, m_.y * layers * row_bytes_);
    along(1, {layers,
              row_,
              m_.y,
              values,
              {.outer = m_.y * row_, .step = row_},
              parts.buffers[0],
              {},
              {.outer = row_, .step = layers * row_}});
    const Index batch = std::min(m_.y, ceil_div(plane_batch_bytes, m_.z * row_bytes_));
    workspace_.visit(parts, m_.y, even_cuts(m_.z, context_.ranks.size()), row_bytes_, batch,
                     PlaneExchange::Trip::one_way, [&](Range planes, const Branches& whole, Index first) {
                       const DeviceArray expanded = device_.allocate(batch * m_.z * row_bytes_);
                       along(2, {planes.size(),
                                 row_,
                                 m_.z,
                                 whole.buffers[0],
                                 {first * plane, plane, row_},
                                 expanded,
                                 {},
                                 {0, plane, row_}});
                       along(0, {planes.size() * m_.z,
                                 3,
                                 m_.x,
                                 expanded,
                                 {0, row_, 3},
                                 values,
                                 {},
                                 {(planes.begin - planes_.begin) * plane, row_, 1, m_.x}});
                     });
  }

  const ConvolutionSpec& spec_;
  Int3 m_;
  const Axes& axes_;
  DeviceWorkspace& workspace_;
  Device& device_;
  const Context& context_;
  Octant octant_;
  Range layers_, planes_;
  Index row_, row_bytes_;
};

/// The host gives the planes of a cyclic tensor, which lack only their transform along z.
Tables cyclic_spectra(const ConvolutionSpec& spec, const Int3& m, const Axes& axes, DeviceWorkspace& workspace) {
  Device& device = workspace.device;
  const CyclicPlanes source(spec, workspace.voxels.box.z, m.z);
  const std::vector<Index> along_x = axes[0]->frequencies(), along_y = axes[1]->frequencies();
  const Range owned = workspace.exchange.owned(m.y);
  const Index row = 3 * m.x, plane = m.z * row, number = complex_bytes(spec.precision);
  const Index arrays = Index{2} * source.tables(), planes_at_once = ceil_div(1 << 18, plane);
  Tables tables;
  for (Index i = 0; i < arrays; ++i) tables.at(i) = device.allocate(owned.size() * plane * number);
  for (Index first = 0; first < owned.size(); first += planes_at_once) {
    const Index count = std::min(planes_at_once, owned.size() - first);
    std::vector<Complex> values(arrays * count * plane);  // by array, plane, z, element and kx
    workspace.context.threads.for_each(count, [&](Index p) {
      const std::vector<Sym3> tensors = source.plane(along_y[owned.begin + first + p], along_x);
      for (Index i = 0; i < std::ssize(tensors); ++i) {
        const Index table = i / (m.z * m.x), in_plane = i / m.x % m.z * row + i % m.x;
        for (Index e = 0; e < 6; ++e)
          values[((2 * table + e / 3) * count + p) * plane + in_plane + e % 3 * m.x] = tensors[i][e];
      }
    });
    const DeviceArray in_space = device.upload(values, spec.precision);
    for (Index i = 0; i < 3 * arrays; ++i) {
      const View from{i / 3 * count * plane + i % 3 * m.x, plane, row}, to{first * plane + i % 3 * m.x, plane, row};
      constexpr cl_int all_lanes = 7;
      device.run(device.vector_kernel(spec.precision, "fold_offsets"), count * m.x * (m.z / 2 + 1), in_space, from,
                 cl_int(m.z), cl_int(m.x), CyclicPlanes::is_odd(int(i / 6), int(i % 6), 2) ? all_lanes : 0);
      axes[2]->forward({count, m.x, m.z, in_space, from, tables.at(i / 3), {}, to});
    }
  }
  if (spec.circulant_root)
    device.run(device.vector_kernel(spec.precision, "invert_blocks"), owned.size() * m.z * m.x, tables[0], tables[1],
               cl_int(m.x));
  return tables;
}

}  // namespace

Tables make_spectra(const ConvolutionSpec& spec, const Int3& lengths, const Axes& axes, DeviceWorkspace& workspace) {
  const PhaseTimer::Scope scope(workspace.context.timer, Phase::tensor);
  if (spec.cyclic != nullptr) return cyclic_spectra(spec, lengths, axes, workspace);
  return SpectrumBuilder(spec, lengths, axes, workspace).build();
}

}  // namespace aureole
