#include "system/convolution_cache.hpp"

#include "matvec/direct_product.hpp"
#include "physics/sommerfeld.hpp"

namespace aureole {

namespace {

std::string text_of(Complex z) { return fmt::format("{} {}; ", z.real(), z.imag()); }

}  // namespace

ConvolutionCache::ConvolutionCache(const Plan& plan, const Context& context, Backend& backend, ConvolutionStore& store,
                                   bool transient)
    : plan_(plan),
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
  interaction_name_ = tensor_name_ + "interaction ";
  if (const auto& substrate = plan.substrate)
    interaction_name_ +=
        fmt::format("{} {} ", substrate->depth, int(substrate->reflection)) + text_of(substrate->index.value_or(0));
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
  return tensor_name_ + text_of(medium.root.x) + text_of(medium.root.y) + text_of(medium.root.z);
}

std::function<Sym3(const Int3&)> ConvolutionCache::lattice_reflection() {
  if (reflection_ || !plan_.substrate) return reflection_;
  const PhaseTimer::Scope scope(context_.timer, Phase::tensor);
  const Vec3 sides = plan_.particle.lattice.sides, corner = plan_.particle.voxels.position({}, sides);
  const double lowest = 2 * (plan_.substrate->depth + corner.z), widest = 2 * std::hypot(corner.x, corner.y) + 1e-9;
  reflection_ = [sides, lowest, at = reflection(lowest, 2 * plan_.particle.grid.box.z - 1, widest)](const Int3& cell) {
    return at(elementwise(to_real(cell), sides) + Vec3{0, 0, lowest});
  };
  return reflection_;
}

Reflection ConvolutionCache::reflection(double lowest, Index heights, double widest) const {
  const Substrate& substrate = plan_.substrate.value();
  const Lattice& lattice = plan_.particle.lattice;
  if (substrate.reflection == ReflectionKind::image) return image_reflection(substrate, lattice.k);
  return sommerfeld_reflection(square(substrate.index.value()), lattice.k, {lowest, lattice.sides.z, heights, widest},
                               context_.threads);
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
  return shared(interaction_name_, precision,
                [&] { return ConvolutionSpec{&tensor_, precision, lattice_reflection()}; });
}

std::shared_ptr<Convolution> ConvolutionCache::direct_interaction() {
  return plan_.substrate ? make({&tensor_}) : interaction(Precision::fp64);
}

std::shared_ptr<Convolution> ConvolutionCache::circulant(const ReferenceMedium& medium, Precision precision) {
  return shared(circulant_name(medium), precision,
                [&] { return ConvolutionSpec{&tensor_, precision, {}, medium.root}; });
}

}  // namespace aureole
