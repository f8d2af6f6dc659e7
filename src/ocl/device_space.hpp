#pragma once

#include "linalg/space.hpp"
#include "ocl/operands.hpp"
#include "parallel/context.hpp"
#include "shapes/voxels.hpp"

namespace aureole {

/// Vectors on an OpenCL device. Threads may use one space at the same time, on different vectors.
class DeviceSpace : public Space {
 public:
  /// With `uses_blas`, CLBlast takes the passes that are one of its routines.
  DeviceSpace(const Context& context, const Voxels& voxels, Device& device, bool uses_blas);

  Index size() const override { return size_; }
  Vector make(Precision precision) override;
  Block make_lasting(Index count, Precision precision) override;
  std::vector<Complex> run(const Pass& pass) override;
  void write(std::span<const Complex> values, Vector& x) override;
  std::vector<Complex> read(const Vector& x) override;
  MaterialTensors make_tensors(std::span<const Sym3> by_material, Precision precision) override;
  void multiply(const MaterialTensors& blocks, const Vector& x, Vector& y, double factor,
                const Vector* addend) override;
  void fill(std::span<const SeparableField> fields, Vector& x) override;
  std::unique_ptr<Revolver> revolver(const RevolvedSites& sites) override;
  std::vector<Complex> contract(const Vector& x, const std::array<Matrix, 3>& along) override;
  void side_by_side(Index count, const std::function<void(Index)>& work) override {
    device_.queue.side_by_side(count, work);
  }

  /// For each cell of the slab, its voxel's number or -1.
  const DeviceArray& map() const { return map_; }

 private:
  PhaseTimer& timer_;
  const Voxels& voxels_;
  Device& device_;
  Index size_;
  bool uses_blas_;
  DeviceArray runs_, materials_, map_;
};

}  // namespace aureole
