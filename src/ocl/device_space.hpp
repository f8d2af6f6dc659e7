#pragma once

#include <optional>

#include "linalg/space.hpp"
#include "ocl/fused_passes.hpp"
#include "parallel/context.hpp"
#include "shapes/voxels.hpp"

namespace aureole {

/// Vectors on an OpenCL device.
class DeviceSpace : public Space {
 public:
  DeviceSpace(const Context& context, const Voxels& voxels, Device& device);

  Vector make(Precision precision) override;
  std::vector<Complex> run(const Pass& pass) override;
  void write(std::span<const Complex> values, Vector& x) override;
  std::vector<Complex> read(const Vector& x) override;
  MaterialTensors make_tensors(std::span<const Sym3> by_material, Precision precision) override;
  void multiply(const MaterialTensors& blocks, const Vector& x, Vector& y, double factor,
                const Vector* addend) override;
  void fill(std::span<const SeparableField> fields, Vector& x) override;
  std::vector<Complex> contract(const Vector& x, const std::array<Matrix, 3>& along) override;

  /// For each cell of the slab, its voxel's number or -1.
  const cl::Buffer& map();

 private:
  /// Runs a pass that is one BLAS routine; nothing for any other.
  std::optional<std::vector<Complex>> run_blas(const Pass& pass);
  void index_voxels(const cl::Buffer& map, const cl::Buffer& materials);

  PhaseTimer& timer_;
  const Voxels& voxels_;
  Device& device_;
  Index size_;
  FusedPasses passes_;
  cl::Buffer runs_, materials_, map_, dot_;
  std::array<cl::Kernel, 2> multiply_;  // by precision
};

}  // namespace aureole
