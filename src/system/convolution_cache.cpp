#include "system/convolution_cache.hpp"

#include "matvec/direct_product.hpp"
#include "model/periodic_plan.hpp"
#include "system/lattice_image.hpp"

namespace aureole {

namespace {

std::string text_of(Complex z) { return fmt::format("{} {}; ", z.real(), z.imag()); }

}  // namespace

ConvolutionCache::ConvolutionCache(const Plan& plan, const Background& background, const Context& context,
                                   Backend& backend, ConvolutionStore& store, bool transient)
    : plan_(plan),
      background_(background),
      context_(context),
      backend_(backend),
      transient_(transient || plan.solver.rebuilds_operators),
      tensor_(make_interaction(plan.interaction, plan.particle.lattice), plan.particle.lattice, -1,
              &store.lattice_green),
      store_(store) {
  const auto& [k, sides] = plan.particle.lattice;
  const auto& [kind, reach, tolerance, width] = plan.interaction;
  tensor_name_ = fmt::format("{} {} {} {} {} {} {} {}; ", k, sides.x, sides.y, sides.z, int(kind), reach,
                             kind == InteractionKind::igt ? tolerance : 0, width);
  if (const auto& cell = plan.cell) {
    for (const Vec3& v : {cell->first, cell->second, cell->bloch}) tensor_name_ += text_of({v.x, v.y});
  }
  interaction_name_ = tensor_name_ + "interaction " + background.name();
  std::vector<std::string> wanted{interaction_name_};
  for (const Damping damping : dampings_of(plan.particle)) {
    for (const ReferenceMedium& medium : reference_media(plan, Preconditioner::circulant, damping))
      wanted.push_back(circulant_name(medium));
  }
  std::erase_if(store.convolutions, [&](const auto& entry) {
    // A direct product reads the tensor of the plan that made it.
    return transient_ || plan.direct_product ||
           std::ranges::count(wanted, entry.first.substr(0, entry.first.rfind('/'))) == 0;
  });
  built_.insert(store.convolutions.begin(), store.convolutions.end());
}

std::string ConvolutionCache::circulant_name(const ReferenceMedium& medium) const {
  return tensor_name_ + text_of(medium.root.x) + text_of(medium.root.y) + text_of(medium.root.z) +
         (plan_.solver.inverts_slab ? "slab" : "");
}

PeriodicTensors ConvolutionCache::periodic_tensors(const PeriodicSetting& setting) {
  const PhaseTimer::Scope scope(context_.timer, Phase::tensor);
  return make_periodic_tensors(setting, tensor_, best_instruction_set(), context_.threads);
}

const PeriodicTensors& ConvolutionCache::periodic_tensors() {
  if (plan_.cell && !periodic_.interaction) periodic_ = periodic_tensors(periodic_setting(plan_));
  return periodic_;
}

std::function<Sym3(const Int3&)> ConvolutionCache::by_cells(Reflection reflection) const {
  const Vec3 sides = plan_.particle.lattice.sides, corner = plan_.particle.voxels.position({}, sides);
  return [sides, lowest = 2 * corner.z, at = std::move(reflection)](const Int3& cell) {
    return at(elementwise(to_real(cell), sides) + Vec3{0, 0, lowest});
  };
}

std::shared_ptr<Convolution> ConvolutionCache::gradient(int axis, bool keep) { return of_points(axis, keep); }

std::shared_ptr<Convolution> ConvolutionCache::point_interaction(bool keep) { return of_points(-1, keep); }

std::shared_ptr<Convolution> ConvolutionCache::of_points(int axis, bool keep) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Convolution>& kept = of_points_.at(axis + 1);
  if (kept) return kept;
  const Lattice& lattice = plan_.particle.lattice;
  std::optional<Tensor>& tensor = point_tensors_.at(axis + 1);
  const bool is_new = !tensor;
  if (is_new) {
    const auto derivative = [k = lattice.k, axis](const Vec3& r) { return point_tensor_derivative(k, r, axis); };
    tensor.emplace(axis < 0 ? make_interaction({}, lattice) : Interaction{derivative}, lattice, axis);
  }
  ConvolutionSpec spec{&*tensor};
  if (!background_.is_uniform()) {
    const PairDomain pairs = voxel_pairs(plan_.particle);
    const ReturnedTensor returned = axis < 0 ? background_.tensor(pairs, context_.threads)
                                             : tensor_derivative(background_, pairs, axis, context_.threads);
    spec.reflection = by_cells(returned.by_sum);
    if (is_new) tensor->add(returned.by_difference);
  }
  std::shared_ptr<Convolution> convolution = make(spec);
  if (keep) kept = convolution;
  return convolution;
}

ConvolutionSpec ConvolutionCache::interaction_spec(Precision precision) {
  if (plan_.cell) return {.tensor = &tensor_, .precision = precision, .cyclic = periodic_tensors().interaction.get()};
  if (!reflection_ && !background_.is_uniform()) {
    const PhaseTimer::Scope scope(context_.timer, Phase::tensor);
    const ReturnedTensor returned = background_.tensor(voxel_pairs(plan_.particle), context_.threads);
    reflection_ = with_lattice_image(by_cells(returned.by_sum), plan_, background_.stack(), tensor_.lattice_green(),
                                     context_.threads);
    if (returned.by_difference) echoing_.emplace(tensor_).add(returned.by_difference);
  }
  return {echoing_ ? &*echoing_ : &tensor_, precision, reflection_};
}

std::unique_ptr<Convolution> ConvolutionCache::make(const ConvolutionSpec& spec) {
  if (plan_.direct_product) return make_direct_product(spec, context_, plan_.particle.voxels, backend_.space());
  return backend_.convolution(spec);
}

std::shared_ptr<Convolution> ConvolutionCache::shared(const std::string& name, Precision precision,
                                                      const std::function<ConvolutionSpec()>& spec) {
  const std::string key = name + (precision == Precision::fp32 ? "/single" : "/full");
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Convolution> convolution = built_[key].lock();
  if (convolution) return convolution;
  built_[key] = convolution = make(spec());
  if (!transient_) store_.convolutions[key] = convolution;
  return convolution;
}

std::shared_ptr<Convolution> ConvolutionCache::interaction(Precision precision) {
  return shared(interaction_name_, precision, [&] { return interaction_spec(precision); });
}

std::shared_ptr<Convolution> ConvolutionCache::transposed_interaction(Precision precision) {
  if (!plan_.cell || plan_.cell->bloch == Vec3{}) return interaction(precision);
  return shared(interaction_name_ + "transposed", precision, [&] {
    PeriodicSetting setting = periodic_setting(plan_);
    setting.cell.bloch = -setting.cell.bloch;
    if (!reversed_periodic_.interaction) reversed_periodic_ = periodic_tensors(setting);
    return ConvolutionSpec{.tensor = &tensor_, .precision = precision, .cyclic = reversed_periodic_.interaction.get()};
  });
}

std::shared_ptr<Convolution> ConvolutionCache::direct_interaction() {
  if (!plan_.substrate) return interaction(Precision::fp64);
  if (!plan_.cell) return make({&tensor_});
  PeriodicSetting setting = periodic_setting(plan_);
  setting.stack.reset();
  return make({.tensor = &tensor_, .cyclic = periodic_tensors(setting).interaction.get()});
}

std::shared_ptr<Convolution> ConvolutionCache::circulant(const ReferenceMedium& medium, Precision precision) {
  return shared(circulant_name(medium), precision, [&] {
    return ConvolutionSpec{&tensor_,          precision, {}, medium.root, periodic_tensors().circulant.get(),
                           slab_shares(plan_)};
  });
}

}  // namespace aureole
