#include "ocl/device_space.hpp"

#include <clblast.h>

#include <limits>

#include "core/error.hpp"
#include "ocl/sources.hpp"

namespace aureole {

DeviceSpace::DeviceSpace(const Context& context, const Voxels& voxels, Device& device)
    : timer_(context.timer),
      voxels_(voxels),
      device_(device),
      size_(3 * voxels.count),
      passes_(device, size_),
      runs_(device.upload(std::as_bytes(std::span(voxels.runs)))),
      dot_(device.allocate(sizeof(Complex))) {
  if (size_ > std::numeric_limits<cl_int>::max())
    throw Error("one OpenCL device takes at most 715 million voxels; use more ranks");
  if (std::ranges::all_of(voxels.runs, [](const Run& run) { return run.material == 0; })) return;
  materials_ = device.allocate(voxels.count * Index(sizeof(cl_int)));
  index_voxels({}, materials_);
}

void DeviceSpace::index_voxels(const cl::Buffer& map, const cl::Buffer& materials) {
  device_.run(device_.kernel(sources::voxels, Precision::fp64, "index_voxels"), voxels_.count, runs_,
              cl_long(voxels_.runs.size()), int4_of(voxels_.box), cl_int(voxels_.slab.begin), map, materials);
}

const cl::Buffer& DeviceSpace::map() {
  if (map_() != nullptr) return map_;
  const Index bytes = std::max<Index>(1, voxels_.box.x * voxels_.box.y * voxels_.slab.size()) * Index(sizeof(cl_int));
  map_ = device_.allocate(bytes);
  check(device_.queue.enqueueFillBuffer(map_, cl_int{-1}, 0, bytes), "filling memory");
  index_voxels(map_, {});
  return map_;
}

Vector DeviceSpace::make(Precision precision) {
  return {precision, std::make_unique<DeviceStorage>(device_.allocate(size_ * complex_bytes(precision)))};
}

std::optional<std::vector<Complex>> DeviceSpace::run_blas(const Pass& pass) {
  if (pass.updates.size() + pass.dots.size() != 1 || size_ == 0) return std::nullopt;
  cl_event event = nullptr;
  if (pass.dots.empty()) {
    const auto& [y, terms] = pass.updates.front();
    const bool is_axpy = terms.size() == 2 && terms[0].vector == y && terms[0].factor == 1.0 && !terms[0].conjugated &&
                         !terms[1].conjugated && y->precision == Precision::fp64 &&
                         terms[1].vector->precision == Precision::fp64;
    if (!is_axpy) return std::nullopt;
    check(cl_int(clblast::Axpy(size_, terms[1].factor, buffer_of(*terms[1].vector)(), 0, 1, buffer_of(*y)(), 0, 1,
                               &device_.queue(), &event)),
          "adding vectors");
    device_.track(event);
    return std::vector<Complex>{};
  }
  const auto& [x, y, conjugated] = pass.dots.front();
  if (x->precision != Precision::fp64) return std::nullopt;  // CLBlast would also sum in single precision
  const auto dot = conjugated ? clblast::Dotc<Complex> : clblast::Dotu<Complex>;
  check(cl_int(dot(size_, dot_(), 0, buffer_of(*x)(), 0, 1, buffer_of(*y)(), 0, 1, &device_.queue(), &event)),
        "taking a dot product");
  device_.track(event);
  std::vector<Complex> sum(1);
  device_.read(dot_, std::as_writable_bytes(std::span(sum)));
  return sum;
}

std::vector<Complex> DeviceSpace::run(const Pass& pass) {
  const PhaseTimer::Scope scope(timer_, Phase::vectors);
  auto sums = run_blas(pass);
  return sums ? std::move(*sums) : passes_.run(pass);
}

void DeviceSpace::write(std::span<const Complex> values, Vector& x) {
  device_.write(buffer_of(x), std::as_bytes(values));
}

std::vector<Complex> DeviceSpace::read(const Vector& x) {
  std::vector<Complex> values(size_);
  device_.read(buffer_of(x), std::as_writable_bytes(std::span(values)));
  return values;
}

MaterialTensors DeviceSpace::make_tensors(std::span<const Sym3> by_material, Precision precision) {
  return {
      std::make_unique<DeviceStorage>(device_.upload({by_material.front().data(), 6 * by_material.size()}, precision))};
}

void DeviceSpace::multiply(const MaterialTensors& blocks, const Vector& x, Vector& y, double factor,
                           const Vector* addend) {
  const PhaseTimer::Scope scope(timer_, Phase::vectors);
  cl::Kernel& kernel = multiply_.at(std::size_t(x.precision));
  if (kernel() == nullptr) kernel = device_.kernel(sources::voxels, x.precision, "multiply");
  device_.run(kernel, voxels_.count, static_cast<const DeviceStorage&>(*blocks.storage).buffer, materials_,
              buffer_of(x), buffer_of(y), Scalar(factor, x.precision), buffer_or_null(addend));
}

void DeviceSpace::fill(std::span<const SeparableField> fields, Vector& x) {
  std::vector<Complex> factors;
  for (const auto& [amplitude, along] : fields) {
    factors.insert(factors.end(), {amplitude.x, amplitude.y, amplitude.z});
    for (const auto& axis : along) factors.insert(factors.end(), axis.begin(), axis.end());
  }
  device_.run(device_.kernel(sources::voxels, Precision::fp64, "fill"), voxels_.count, runs_,
              cl_long(voxels_.runs.size()), int4_of(voxels_.box), device_.upload(factors, Precision::fp64),
              cl_int(fields.size()), buffer_of(x));
}

std::vector<Complex> DeviceSpace::contract(const Vector& x, const std::array<Matrix, 3>& along) {
  constexpr Index rows_at_once = 8;  // as in voxels.cl
  const auto apply = [&](const Matrix& matrix, const cl::Buffer& values, const cl::Buffer& map, View source,
                         Index lines, Index lanes, View target, Index split) {
    cl::Buffer result = device_.allocate(lines * lanes * matrix.rows * Index(sizeof(Complex)));
    device_.run(device_.kernel(sources::voxels, Precision::fp64, "contract"),
                lines * lanes * ceil_div(matrix.rows, rows_at_once), values, map, source, cl_int(matrix.columns),
                cl_long{lanes}, device_.upload(matrix.values, Precision::fp64), cl_int(matrix.rows), result, target,
                cl_long{split});
    return result;
  };
  const auto& [by_x, by_y, by_z] = along;
  const Index row = 3 * voxels_.box.x, layers = voxels_.slab.size(), line = 3 * by_y.rows, plane = by_x.rows * line;
  cl::Buffer sums = apply(by_y, buffer_of(x), map(), {.outer = row * voxels_.box.y, .step = row}, layers, row,
                          {.outer = row * by_y.rows, .step = row}, 1);
  sums = apply(by_x, sums, {}, {.outer = row, .step = 3}, layers * by_y.rows, 3,
               {.outer = plane, .step = line, .branch = 3}, by_y.rows);
  sums = apply(by_z, sums, {}, {.step = plane}, 1, plane, {.step = plane}, 1);
  std::vector<Complex> result(by_z.rows * plane);
  device_.read(sums, std::as_writable_bytes(std::span(result)));
  return result;
}

}  // namespace aureole
