#pragma once

#include <memory>
#include <string>

#include "core/instruction_set.hpp"
#include "linalg/folding.hpp"
#include "matvec/convolution.hpp"
#include "parallel/context.hpp"
#include "shapes/voxels.hpp"

namespace aureole {

class BlockAlgebra;

/// The vectors and convolutions of one particle on one kind of hardware.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual Space& space() = 0;
  virtual std::unique_ptr<Convolution> convolution(const ConvolutionSpec& spec) = 0;
  /// Null where products of blocks would cost more than they save.
  virtual const BlockAlgebra* block_algebra() const { return nullptr; }
  /// For mirror planes across these axes. Null on a back end that does not fold.
  virtual std::unique_ptr<Folding> folding(std::span<const int> /*axes*/) { return nullptr; }
  /// Whether a vector that one thread has made can serve any other.
  virtual bool lanes_share_vectors() const { return true; }
  /// Waits for queued work.
  virtual void finish() {}
  /// Whether threads may run separate solves at the same time.
  virtual bool is_reentrant() const = 0;
};

std::unique_ptr<Backend> make_host_backend(const Context& context, const Voxels& voxels, InstructionSet set,
                                           FftKind fft);

}  // namespace aureole
