#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "matvec/backend.hpp"
#include "sim/solver_policy.hpp"

namespace aureole {

/// The convolutions of one plan, built when first asked for and shared by all its solves.
class Couplings {
 public:
  /// With `transient`, each is freed as soon as no solve uses it.
  Couplings(const Plan& plan, const Context& context, Backend& backend, bool transient);

  /// The field of the other voxels, and of all their images in the substrate.
  std::shared_ptr<Convolution> interaction(Precision precision);
  /// Without the images, in full precision.
  std::shared_ptr<Convolution> direct_interaction();
  std::shared_ptr<Convolution> circulant(Preconditioner kind, std::size_t medium, Precision precision);
  std::unique_ptr<Convolution> make(const ConvolutionSpec& spec);

  /// The substrate's tensor on a domain of its own.
  Reflection reflection(double lowest, Index heights, double widest) const;

 private:
  using Key = std::tuple<Preconditioner, std::size_t, Precision>;
  std::shared_ptr<Convolution> shared(const Key& key, const std::function<ConvolutionSpec()>& spec);

  const Plan& plan_;
  Context context_;
  Backend& backend_;
  bool transient_;
  Tensor tensor_;
  std::function<Sym3(const Int3&)> reflection_;
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<Convolution>> built_;
  std::vector<std::shared_ptr<Convolution>> kept_;
};

}  // namespace aureole
