#include "system/scaled_system.hpp"

#include <ranges>

#include "system/energy_balance.hpp"

namespace aureole {
namespace {

class ScaledMatrix final : public Operator {
 public:
  ScaledMatrix(Problem& problem, std::shared_ptr<Convolution> interaction, std::optional<Complex> uniform,
               const VoxelOperator& roots, Parity parity)
      : space_(&problem.space),
        problem_(problem),
        is_symmetric_(problem.plan.symmetric_matrix),
        parity_(parity),
        interaction_(std::move(interaction)),
        uniform_(uniform),
        roots_(roots) {}

  void apply(const Vector& x, Vector& y) override {
    problem_.throw_if_cancelled();
    if (uniform_) return interaction_->apply_mirrored(x, y, -*uniform_, &x, parity_);
    roots_.multiply_in(*space_, x, y, 1, nullptr);
    interaction_->apply_mirrored(y, y, 1, nullptr, parity_);
    roots_.multiply_in(*space_, y, y, -1, &x);
  }

  void apply_transposed(const Vector& x, Vector& y) override {
    if (is_symmetric_) return apply(x, y);
    roots_.multiply_transposed(x, y, 1, nullptr);
    if (!transposed_) transposed_ = problem_.convolutions.transposed_interaction(x.precision);
    transposed_->apply_mirrored(y, y, 1, nullptr, parity_);
    roots_.multiply_transposed(y, y, -1, &x);
  }

  bool is_symmetric() const override { return is_symmetric_; }

  void apply_block(const Block& x, Block& y) override {
    if (!is_symmetric_) return Operator::apply_block(x, y);  // the columns may share the roots' scratch
    space_->side_by_side(std::ssize(x), [&](Index j) { apply(x[j], y[j]); });
  }

  std::unique_ptr<Operator> on_class(Folding& folding, int number) override {
    if (!is_symmetric_ || !interaction_->takes_classes()) return nullptr;
    auto result = std::make_unique<ScaledMatrix>(*this);
    result->space_ = &folding.space();
    result->parity_ = Parity::of_class(folding.signs(number));
    return result;
  }

 private:
  Space* space_;
  Problem& problem_;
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
  mask.reserve(particle.indices.size() + particle.cuts.size());
  for (std::size_t material = 0; material < particle.indices.size() + particle.cuts.size(); ++material)
    mask.push_back(Sym3::scalar(medium.domains[particle.domain_of(int(material))] ? 1 : 0));
  return mask;
}

/// One circulant inverse, or the sum of several, each between its own weights.
class CirculantInverse final : public SymmetricOperator {
 public:
  struct Parts {
    std::vector<std::shared_ptr<Convolution>> inverses;
    std::span<const MaterialTensors> weights;
    bool weighs_scattering;
    Precision precision;
  };

  CirculantInverse(Parts parts, Space& space, Parity parity)
      : parts_(std::move(parts)), space_(space), parity_(parity) {
    if (parts_.inverses.size() > 1) scratch_ = space_.make(parts_.precision);
  }

  void apply(const Vector& x, Vector& y) override {
    Convolution& first = *parts_.inverses.front();
    if (parts_.weights.empty()) return first.apply_mirrored(x, y, 1, nullptr, parity_);
    if (parts_.weighs_scattering) {  // I + D (C^-1 - I) D, which leaves a voxel with nothing in it alone
      space_.multiply(parts_.weights.front(), x, y, 1, nullptr);
      first.apply_mirrored(y, y, -1, &y, parity_);
      return space_.multiply(parts_.weights.front(), y, y, -1, &x);
    }
    const Vector* sum = nullptr;
    for (const auto& [inverse, weights] : std::views::zip(parts_.inverses, parts_.weights)) {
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

  std::unique_ptr<Operator> on_class(Folding& folding, int number) override {
    if (!parts_.inverses.front()->takes_classes()) return nullptr;
    return std::make_unique<CirculantInverse>(parts_, folding.space(), Parity::of_class(folding.signs(number)));
  }

 private:
  Parts parts_;
  Space& space_;
  Parity parity_;
  Vector scratch_;
};

}  // namespace

ScaledSystem::ScaledSystem(Problem& problem, VoxelPolarizability response, const Source& light, Parity parity)
    : response(std::move(response)), parity(parity), problem_(problem), light_(light) {
  auto& shared = problem.tables.at(problem.context.threads.lane()).at(std::size_t(this->response.damping()));
  if (!shared || problem.plan.polarizability.depends_on_direction()) shared = std::make_shared<VoxelTables>();
  tables_ = shared;
}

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

const VoxelOperator& ScaledSystem::roots(Precision precision) const {
  auto& kept = tables_->roots;
  if (kept.at(std::size_t(precision))) return *kept[std::size_t(precision)];
  const MaterialMatrices matrices =
      response.matrices([](Complex alpha, Complex) { return std::sqrt(alpha); }, &problem_.context.threads);
  for (const Precision each : {precision, problem_.plan.solver.stages.front().precision}) {
    if (!kept[std::size_t(each)]) kept[std::size_t(each)].emplace(problem_.space, matrices, each);
  }
  return *kept[std::size_t(precision)];
}

const VoxelOperator& ScaledSystem::losses() const {
  std::optional<VoxelOperator>& kept = tables_->losses;
  if (!kept)
    kept.emplace(problem_.space, response.losses(loss_weight(problem_), {}, &problem_.context.threads),
                 Precision::fp64);
  return *kept;
}

std::unique_ptr<Operator> ScaledSystem::matrix(Precision precision) {
  return std::make_unique<ScaledMatrix>(problem_, problem_.convolutions.interaction(precision), response.uniform(),
                                        roots(precision), parity);
}

std::unique_ptr<Operator> ScaledSystem::preconditioner(Preconditioner kind, Precision precision) {
  const auto [weights, is_new] = tables_->weights.try_emplace({kind, precision});
  CirculantInverse::Parts parts{{}, {}, false, precision};
  for (const ReferenceMedium& medium : reference_media(problem_.plan, kind, response.damping())) {
    parts.inverses.push_back(problem_.convolutions.circulant(medium, precision));
    parts.weighs_scattering = medium.undamped_polarizability.has_value();
    if (medium.domains.empty() && !medium.embedding && !parts.weighs_scattering) break;
    if (!is_new) continue;
    weights->second.push_back(
        space().make_tensors(weights_for(medium, problem_.particle, response, problem_.context.threads), precision));
  }
  parts.weights = weights->second;
  return std::make_unique<CirculantInverse>(std::move(parts), space(), parity);
}

}  // namespace aureole
