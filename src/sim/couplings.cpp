#include "sim/couplings.hpp"

#include "matvec/direct_product.hpp"
#include "physics/sommerfeld.hpp"

namespace aureole {

Couplings::Couplings(const Plan& plan, const Context& context, Backend& backend, bool transient)
    : plan_(plan),
      context_(context),
      backend_(backend),
      transient_(transient),
      tensor_(make_interaction(plan.interaction, plan.particle.lattice), plan.particle.lattice) {
  if (!plan.substrate) return;
  const PhaseTimer::Scope scope(context.timer, Phase::tensor);
  const Vec3 sides = plan.particle.lattice.sides, corner = plan.particle.voxels.position({}, sides);
  const double lowest = 2 * (plan.substrate->depth + corner.z);
  reflection_ = [sides, lowest,
                 at = reflection(lowest, 2 * plan.particle.grid.box.z - 1, 2 * std::hypot(corner.x, corner.y) + 1e-9)](
                    const Int3& cell) {
    return at(elementwise(to_real(cell), sides) + Vec3{0, 0, lowest});
  };
}

Reflection Couplings::reflection(double lowest, Index heights, double widest) const {
  const Substrate& substrate = plan_.substrate.value();
  const Lattice& lattice = plan_.particle.lattice;
  if (substrate.reflection == ReflectionKind::image) return image_reflection(substrate, lattice.k);
  return sommerfeld_reflection(square(substrate.index.value()), lattice.k, {lowest, lattice.sides.z, heights, widest},
                               context_.threads);
}

std::unique_ptr<Convolution> Couplings::make(const ConvolutionSpec& spec) {
  if (plan_.direct_product) return make_direct_product(spec, context_, plan_.particle.voxels, backend_.space());
  return backend_.convolution(spec);
}

std::shared_ptr<Convolution> Couplings::shared(const Key& key, const std::function<ConvolutionSpec()>& spec) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Convolution> convolution = built_[key].lock();
  if (convolution) return convolution;
  built_[key] = convolution = make(spec());
  if (!transient_) kept_.push_back(convolution);
  return convolution;
}

std::shared_ptr<Convolution> Couplings::interaction(Precision precision) {
  return shared({Preconditioner::none, 0, precision}, [&] {
    return ConvolutionSpec{&tensor_, precision, reflection_};
  });
}

std::shared_ptr<Convolution> Couplings::direct_interaction() {
  return reflection_ ? make({&tensor_}) : interaction(Precision::full);
}

std::shared_ptr<Convolution> Couplings::circulant(Preconditioner kind, std::size_t medium, Precision precision) {
  return shared({kind, medium, precision}, [&] {
    return ConvolutionSpec{&tensor_, precision, {}, reference_media(plan_, kind).at(medium).root};
  });
}

}  // namespace aureole
