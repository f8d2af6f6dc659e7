#include "ocl/device_folding.hpp"

#include "linalg/host_folding.hpp"
#include "ocl/device_algebra.hpp"

namespace aureole {
namespace {

class DeviceFolding final : public Folding {
 public:
  DeviceFolding(DeviceWorkspace& workspace, std::span<const FoldPiece> pieces, std::span<const int> axes)
      : timer_(workspace.context.timer),
        device_(workspace.device),
        axes_(axes.begin(), axes.end()),
        piece_count_(std::ssize(pieces)),
        pieces_(device_.upload(std::as_bytes(pieces))),
        part_(workspace.class_space(axes_)),
        algebra_(make_device_block_algebra(workspace.context, part_.voxels, device_)) {
    for (int plane = 0; const int axis : axes) mirrors_ |= 1 << (3 * axis + plane++);
    device_.finish();  // other threads may use it
  }

  std::span<const int> axes() const override { return axes_; }
  Space& space() override { return part_.space; }
  const BlockAlgebra* block_algebra() const override { return algebra_.get(); }
  bool joins_classes() const override { return true; }
  void fold(const Vector& whole, const Parts& parts) override { transform(whole, parts, true); }
  void unfold(const Parts& parts, Vector& whole) override { transform(whole, parts, false); }

 private:
  void transform(const Vector& whole, const Parts& parts, bool folds) const {
    constexpr Index items_per_piece = 32;  // as in vectors.cl
    const PhaseTimer::Scope scope(timer_, Phase::vectors);
    Operands operands;
    operands.add(pieces_);
    operands.add(array_of(whole));
    for (const auto& [vector, scale] : std::span(parts).first(classes())) {
      operands.add(array_or_null(vector));
      operands.add(Scalar(folds ? 1 / scale : scale, whole.precision));
    }
    Launch launch =
        std::move(operands).launch(device_.vector_kernel(whole.precision, "fold_classes"),
                                   ceil_div(piece_count_ * items_per_piece, device_.usual_group), device_.usual_group);
    launch.add_all(cl_long{piece_count_}, cl_int(classes()), mirrors_, cl_int(folds));
    device_.queue.record(std::move(launch));
  }

  PhaseTimer& timer_;
  Device& device_;
  std::vector<int> axes_;
  cl_int mirrors_ = 0;
  Index piece_count_;
  DeviceArray pieces_;
  ClassSpace& part_;
  std::unique_ptr<BlockAlgebra> algebra_;
};

}  // namespace

std::unique_ptr<Folding> make_device_folding(DeviceWorkspace& workspace, std::span<const int> axes) {
  return std::make_unique<DeviceFolding>(workspace, fold_pieces(workspace.voxels, axes), axes);
}

}  // namespace aureole
