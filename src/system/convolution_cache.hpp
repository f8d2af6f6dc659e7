#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "matvec/backend.hpp"
#include "matvec/periodic_tensor.hpp"
#include "system/background.hpp"
#include "tuning/solver_policy.hpp"

namespace aureole {

/// What outlasts a plan on one back end.
struct ConvolutionStore {
  std::map<std::string, std::shared_ptr<Convolution>> convolutions;  ///< Each under a text of all that it depends on.
  LatticeGreen lattice_green;
};

/// The convolutions of one plan, built when first asked for and shared by all its solves.
class ConvolutionCache {
 public:
  /// It takes from the store what it can use, and empties it of the rest. With `transient` it adds nothing, and each
  /// convolution is freed as soon as no solve uses it.
  ConvolutionCache(const Plan& plan, const Background& background, const Context& context, Backend& backend,
                   ConvolutionStore& store, bool transient);

  /// The field of the other voxels, and of all their images in the substrate.
  std::shared_ptr<Convolution> interaction(Precision precision);
  /// It differs only under a Bloch vector, which it reverses.
  std::shared_ptr<Convolution> transposed_interaction(Precision precision);
  /// Without the images, in full precision.
  std::shared_ptr<Convolution> direct_interaction();
  std::shared_ptr<Convolution> circulant(const ReferenceMedium& medium, Precision precision);
  /// The derivative of the point dipoles' interaction along an axis. `keep` holds it for the forces of later solves.
  std::shared_ptr<Convolution> gradient(int axis, bool keep);
  /// That interaction itself, in full precision.
  std::shared_ptr<Convolution> point_interaction(bool keep);
  std::unique_ptr<Convolution> make(const ConvolutionSpec& spec);

 private:
  std::string circulant_name(const ReferenceMedium& medium) const;
  std::shared_ptr<Convolution> shared(const std::string& name, Precision precision,
                                      const std::function<ConvolutionSpec()>& spec);
  /// A reflection by the offset in cells and the sum of two layers' numbers.
  std::function<Sym3(const Int3&)> by_cells(Reflection reflection) const;
  /// An axis of -1 asks for no derivative.
  std::shared_ptr<Convolution> of_points(int axis, bool keep);
  ConvolutionSpec interaction_spec(Precision precision);
  PeriodicTensors periodic_tensors(const PeriodicSetting& setting);
  /// The plan's own; null without a period.
  const PeriodicTensors& periodic_tensors();

  const Plan& plan_;
  const Background& background_;
  Context context_;
  Backend& backend_;
  bool transient_;
  Tensor tensor_;
  std::optional<Tensor> echoing_;  // with what a floor and a ceiling return after an even number of reflections
  std::function<Sym3(const Int3&)> reflection_;
  PeriodicTensors periodic_, reversed_periodic_;
  std::array<std::optional<Tensor>, 4> point_tensors_;  // plain, and then its derivatives
  std::array<std::shared_ptr<Convolution>, 4> of_points_;
  std::mutex mutex_;
  std::string tensor_name_, interaction_name_;
  std::map<std::string, std::weak_ptr<Convolution>> built_;
  ConvolutionStore& store_;
};

}  // namespace aureole
