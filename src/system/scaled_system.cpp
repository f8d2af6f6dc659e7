#include "system/scaled_system.hpp"

namespace aureole {
namespace {

class ScaledMatrix final : public Operator {
 public:
  ScaledMatrix(Problem& problem, std::shared_ptr<Convolution> interaction, std::optional<Complex> uniform,
               const VoxelOperator& roots, Parity parity)
      : space_(problem.space),
        convolutions_(problem.convolutions),
        cancelled_(problem.cancelled),
        is_symmetric_(problem.plan.symmetric_matrix),
        parity_(parity),
        interaction_(std::move(interaction)),
        uniform_(uniform),
        roots_(roots) {}

  void apply(const Vector& x, Vector& y) override {
    if (cancelled_ != nullptr && *cancelled_) throw Cancelled();
    if (uniform_) return interaction_->apply_mirrored(x, y, -*uniform_, &x, parity_);
    roots_.multiply(x, y, 1, nullptr);
    interaction_->apply_mirrored(y, y, 1, nullptr, parity_);
    roots_.multiply(y, y, -1, &x);
  }

  void apply_transposed(const Vector& x, Vector& y) override {
    if (is_symmetric_) return apply(x, y);
    roots_.multiply_transposed(x, y, 1, nullptr);
    if (!transposed_) transposed_ = convolutions_.transposed_interaction(x.precision);
    transposed_->apply_mirrored(y, y, 1, nullptr, parity_);
    roots_.multiply_transposed(y, y, -1, &x);
  }

  bool is_symmetric() const override { return is_symmetric_; }

  void apply_block(const Block& x, Block& y) override {
    if (!is_symmetric_) return Operator::apply_block(x, y);  // the columns may share the roots' scratch
    space_.side_by_side(std::ssize(x), [&](Index j) { apply(x[j], y[j]); });
  }

 private:
  Space& space_;
  ConvolutionCache& convolutions_;
  const std::atomic<bool>* cancelled_;
  bool is_symmetric_;
  Parity parity_;
  std::shared_ptr<Convolution> interaction_, transposed_;
  std::optional<Complex> uniform_;
  const VoxelOperator& roots_;
};

/// What a medium's circulant is multiplied by on both sides, for each material.
std::vector<Sym3> weights_for(const ReferenceMedium& medium, const Particle& particle,
                              const VoxelPolarizability& response, Threads& threads) {
  if (const auto& full = medium.undamped_polarizability) {
    const auto root_of_share = [per_full = 1.0 / *full](Complex alpha, Complex) {
      return std::sqrt(std::clamp((alpha * per_full).real(), 0.0, 1.0));
    };
    if (!particle.tensors) return response.blocks(root_of_share, &threads);
    // The medium is anisotropic too, so only the means over the axes are compared.
    std::vector<Sym3> weights = response.blocks([](Complex alpha, Complex) { return alpha; }, &threads);
    for (Sym3& each : weights) each = Sym3::scalar(root_of_share((each[0] + each[1] + each[2]) / 3.0, 0));
    return weights;
  }
  if (medium.embedding) {
    // It puts chi / (eps + eps_ref), which has no pole near the real axis, in the polarizability's place.
    return response.blocks([depolarization = 4 * pi / (1.0 + *medium.embedding)](Complex alpha, Complex volume_chi) {
      return alpha == 0.0 ? 0 : std::sqrt(volume_chi / alpha / (1.0 + depolarization * volume_chi));
    });
  }
  std::vector<Sym3> mask;
  for (std::size_t material = 0; material < particle.indices.size() + particle.cuts.size(); ++material)
    mask.push_back(Sym3::scalar(medium.domains[particle.domain_of(int(material))] ? 1 : 0));
  return mask;
}

/// One circulant inverse, or the sum of several, each between its own weights.
class CirculantInverse final : public SymmetricOperator {
 public:
  CirculantInverse(Problem& problem, const VoxelPolarizability& response, Preconditioner kind, Precision precision,
                   Parity parity)
      : space_(problem.space), parity_(parity) {
    for (const ReferenceMedium& medium : reference_media(problem.plan, kind, response.damping())) {
      parts_.push_back({problem.convolutions.circulant(medium, precision), {}});
      weighs_scattering_ = medium.undamped_polarizability.has_value();
      if (medium.domains.empty() && !medium.embedding && !weighs_scattering_) return;
      parts_.back().weights =
          space_.make_tensors(weights_for(medium, problem.particle, response, problem.context.threads), precision);
    }
    if (parts_.size() > 1) scratch_ = space_.make(precision);
  }

  void apply(const Vector& x, Vector& y) override {
    if (!parts_.front().weights.storage) return parts_.front().inverse->apply_mirrored(x, y, 1, nullptr, parity_);
    if (weighs_scattering_) {  // I + D (C^-1 - I) D, which leaves a voxel with nothing in it alone
      const auto& [inverse, weights] = parts_.front();
      space_.multiply(weights, x, y, 1, nullptr);
      inverse->apply_mirrored(y, y, -1, &y, parity_);
      return space_.multiply(weights, y, y, -1, &x);
    }
    const Vector* sum = nullptr;
    for (const auto& [inverse, weights] : parts_) {
      Vector& term = sum == nullptr ? y : scratch_;
      space_.multiply(weights, x, term, 1, nullptr);
      inverse->apply_mirrored(term, term, 1, nullptr, parity_);
      space_.multiply(weights, term, y, 1, sum);
      sum = &y;
    }
  }

  void apply_block(const Block& x, Block& y) override {
    if (scratch_.storage) return Operator::apply_block(x, y);  // the columns would share it
    space_.side_by_side(std::ssize(x), [&](Index j) { apply(x[j], y[j]); });
  }

 private:
  struct Part {
    std::shared_ptr<Convolution> inverse;
    MaterialTensors weights;
  };
  Space& space_;
  Parity parity_;
  std::vector<Part> parts_;
  bool weighs_scattering_ = false;
  Vector scratch_;
};

}  // namespace

Vector ScaledSystem::weighted(Vector x, const VoxelPolarizability::Function& f) const {
  return weighted(std::move(x), response.matrices(f, &problem_.context.threads));
}

Vector ScaledSystem::weighted(Vector x, MaterialMatrices weights) const {
  VoxelOperator(problem_.space, std::move(weights), Precision::fp64).multiply(x, x, 1, nullptr);
  return x;
}

Vector ScaledSystem::dipoles(Vector x) {
  roots(Precision::fp64).multiply(x, x, 1, nullptr);
  return x;
}

Vector ScaledSystem::right_side() { return dipoles(light_.field()); }

const VoxelOperator& ScaledSystem::roots(Precision precision) {
  std::optional<VoxelOperator>& kept = roots_.at(std::size_t(precision));
  const auto root = [](Complex alpha, Complex) { return std::sqrt(alpha); };
  if (!kept) kept.emplace(problem_.space, response.matrices(root, &problem_.context.threads), precision);
  return *kept;
}

std::unique_ptr<Operator> ScaledSystem::matrix(Precision precision) {
  return std::make_unique<ScaledMatrix>(problem_, problem_.convolutions.interaction(precision), response.uniform(),
                                        roots(precision), parity);
}

std::unique_ptr<Operator> ScaledSystem::preconditioner(Preconditioner kind, Precision precision) {
  return std::make_unique<CirculantInverse>(problem_, response, kind, precision, parity);
}

}  // namespace aureole
