#pragma once

#include "core/instruction_set.hpp"
#include "core/memory.hpp"
#include "linalg/host_kernels.hpp"
#include "linalg/space.hpp"
#include "parallel/context.hpp"
#include "shapes/voxels.hpp"

namespace aureole {

struct HostStorage final : Storage {
  explicit HostStorage(Index bytes) : buffer(bytes) {}
  Buffer buffer;
};

template <class T = std::byte>
T* host_data(const Vector& x) {
  return static_cast<const HostStorage&>(*x.storage).buffer.data<T>();
}

/// Vectors in main memory. Sums are taken over fixed blocks, so their bits do not depend on the number of threads.
/// Threads may use one space at the same time, on different vectors.
class HostSpace : public Space {
 public:
  HostSpace(const Context& context, const Voxels& voxels, InstructionSet set);

  Index size() const override { return 3 * voxels_.count; }
  Vector make(Precision precision) override;
  std::vector<Complex> run(const Pass& pass) override;
  void write(std::span<const Complex> values, Vector& x) override;
  std::vector<Complex> read(const Vector& x) override;
  MaterialTensors make_tensors(std::span<const Sym3> by_material, Precision precision) override;
  void multiply(const MaterialTensors& blocks, const Vector& x, Vector& y, double factor,
                const Vector* addend) override;
  void fill(std::span<const SeparableField> fields, Vector& x) override;
  std::unique_ptr<Revolver> revolver(const RevolvedSites& sites) override;
  std::vector<Complex> contract(const Vector& x, const std::array<Matrix, 3>& along) override;

  /// Threads share out the layers in this order, so that each finds its own in its cache.
  std::span<const Index> layer_order() const { return layers_; }
  /// Puts each layer beside its mirror image, as a folding across z takes them.
  void pair_layers();

 private:
  void update(const Pass::Update& update, Range block) const;

  Context context_;
  const Voxels& voxels_;
  const HostKernels& kernels_;
  Index padded_size_;  // the padding is zero, and stays so
  std::vector<Index> layers_;
};

}  // namespace aureole
