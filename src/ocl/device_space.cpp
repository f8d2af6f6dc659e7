#include "ocl/device_space.hpp"

#include <limits>

#include "core/error.hpp"
#include "ocl/device_passes.hpp"

namespace aureole {
namespace {

class DeviceRevolver final : public Revolver {
 public:
  DeviceRevolver(const RevolvedSites& sites, Device& device)
      : device_(device),
        voxels_(std::ssize(sites.of_voxel)),
        sites_(device.upload(std::as_bytes(std::span(sites.of_voxel)))),
        azimuths_(device.upload(sites.azimuths, Precision::fp64)) {}

  void fill(std::span<const Vec3> amplitudes, std::span<const Complex> turns, Vector& x) const override {
    device_.run(device_.programs.get(General::voxels, Precision::fp64).kernel("revolve"), voxels_, sites_, azimuths_,
                device_.upload(std::as_bytes(amplitudes)), device_.upload(turns, Precision::fp64), array_of(x));
  }

 private:
  Device& device_;
  Index voxels_;
  DeviceArray sites_, azimuths_;
};

}  // namespace

DeviceSpace::DeviceSpace(const Context& context, const Voxels& voxels, Device& device, bool uses_blas)
    : timer_(context.timer), voxels_(voxels), device_(device), size_(3 * voxels.count), uses_blas_(uses_blas) {
  if (size_ > std::numeric_limits<cl_int>::max())
    throw Error("one OpenCL device takes at most 715 million voxels; use more ranks");
  runs_ = device.upload(std::as_bytes(std::span(voxels.runs)));
  if (std::ranges::any_of(voxels.runs, [](const Run& run) { return run.material != 0; }))
    materials_ = device.allocate(voxels.count * Index(sizeof(cl_int)));
  map_ = device.allocate(voxels.box.x * voxels.box.y * voxels.slab.size() * Index(sizeof(cl_int)));
  device.call({map_}, [map = map_](Commands& commands) {
    check(commands.enqueueFillBuffer(map->buffer, cl_int{-1}, map->offset, map->bytes), "filling memory");
    return nullptr;
  });
  device.run(device.vector_kernel(Precision::fp32, "index_voxels"), voxels.count, runs_, cl_long(voxels.runs.size()),
             int4_of(voxels.box), cl_int(voxels.slab.begin), map_, materials_);
  device.finish();  // other threads may use it
}

Vector DeviceSpace::make(Precision precision) {
  return {precision, std::make_unique<DeviceStorage>(device_.allocate(size_ * complex_bytes(precision)))};
}

Block DeviceSpace::make_lasting(Index count, Precision precision) {
  Block block;
  block.reserve(count);
  for (DeviceArray& array : device_.memory.with_own_buffers(count, size_ * complex_bytes(precision)))
    block.push_back({precision, std::make_unique<DeviceStorage>(std::move(array))});
  return block;
}

std::vector<Complex> DeviceSpace::run(const Pass& pass) {
  const PhaseTimer::Scope scope(timer_, Phase::vectors);
  auto sums = uses_blas_ ? run_blas_pass(device_, size_, pass) : std::nullopt;
  return sums ? std::move(*sums) : run_pass(device_, size_, pass);
}

void DeviceSpace::write(std::span<const Complex> values, Vector& x) {
  device_.write(array_of(x), std::as_bytes(values));
}

std::vector<Complex> DeviceSpace::read(const Vector& x) {
  std::vector<Complex> values(size_);
  device_.read(array_of(x), std::as_writable_bytes(std::span(values)));
  return values;
}

MaterialTensors DeviceSpace::make_tensors(std::span<const Sym3> by_material, Precision precision) {
  return {
      std::make_unique<DeviceStorage>(device_.upload({by_material.front().data(), 6 * by_material.size()}, precision))};
}

void DeviceSpace::multiply(const MaterialTensors& blocks, const Vector& x, Vector& y, double factor,
                           const Vector* addend) {
  const PhaseTimer::Scope scope(timer_, Phase::vectors);
  Launch launch =
      field_launch(device_.vector_kernel(x.precision, "multiply"), ceil_div(voxels_.count, device_.usual_group),
                   device_.usual_group, Scalar(factor, x.precision));
  launch.add_all(cl_long{voxels_.count}, static_cast<const DeviceStorage&>(*blocks.storage).array, materials_,
                 array_of(x), array_of(y), array_or_null(addend));
  device_.queue.record(std::move(launch));
}

void DeviceSpace::fill(std::span<const SeparableField> fields, Vector& x) {
  std::vector<Complex> factors;
  for (const auto& [amplitude, along] : fields) {
    factors.insert(factors.end(), {amplitude.x, amplitude.y, amplitude.z});
    for (const auto& axis : along) factors.insert(factors.end(), axis.begin(), axis.end());
  }
  device_.run(device_.programs.get(General::voxels, Precision::fp64).kernel("fill"), voxels_.count, runs_,
              cl_long(voxels_.runs.size()), int4_of(voxels_.box), device_.upload(factors, Precision::fp64),
              cl_int(fields.size()), array_of(x));
}

std::unique_ptr<Revolver> DeviceSpace::revolver(const RevolvedSites& sites) {
  return std::make_unique<DeviceRevolver>(sites, device_);
}

std::vector<Complex> DeviceSpace::contract(const Vector& x, const std::array<Matrix, 3>& along) {
  constexpr Index rows_at_once = 8;  // as in voxels.cl
  const auto apply = [&](const Matrix& matrix, const DeviceArray& values, const DeviceArray& map, View source,
                         Index lines, Index lanes, View target, Index split) {
    DeviceArray result = device_.allocate(lines * lanes * matrix.rows * Index(sizeof(Complex)));
    device_.run(device_.programs.get(General::voxels, Precision::fp64).kernel("contract"),
                lines * lanes * ceil_div(matrix.rows, rows_at_once), values, map, source, cl_int(matrix.columns),
                cl_long{lanes}, device_.upload(matrix.values, Precision::fp64), cl_int(matrix.rows), result, target,
                cl_long{split});
    return result;
  };
  const auto& [by_x, by_y, by_z] = along;
  const Index row = 3 * voxels_.box.x, layers = voxels_.slab.size(), line = 3 * by_y.rows, plane = by_x.rows * line;
  DeviceArray sums = apply(by_y, array_of(x), map(), {.outer = row * voxels_.box.y, .step = row}, layers, row,
                           {.outer = row * by_y.rows, .step = row}, 1);
  sums = apply(by_x, sums, {}, {.outer = row, .step = 3}, layers * by_y.rows, 3,
               {.outer = plane, .step = line, .branch = 3}, by_y.rows);
  sums = apply(by_z, sums, {}, {.step = plane}, 1, plane, {.step = plane}, 1);
  std::vector<Complex> result(by_z.rows * plane);
  device_.read(sums, std::as_writable_bytes(std::span(result)));
  return result;
}

}  // namespace aureole
