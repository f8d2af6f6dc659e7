#include "system/background.hpp"

#include <algorithm>

#include "observables/great_circles.hpp"
#include "observables/substrate_field.hpp"
#include "physics/direction_rule.hpp"

namespace aureole {
namespace {

class FreeSpace final : public Background {
 public:
  explicit FreeSpace(double k) : k_(k) {}

  const Stack& stack() const override { return stack_; }
  bool is_lossless() const override { return true; }
  std::array<Vec3, 3> axes(const Frame& frame) const override { return {frame.e_x, frame.e_y, frame.direction}; }

  std::vector<PlaneWave> dressed_wave(const IncidentWave& wave) const override {
    return {{cis(-k_ * dot(wave.direction, wave.centre)) * wave.polarization, to_complex(k_ * wave.direction)}};
  }
  ReturnedTensor tensor(const PairDomain& /*domain*/, Threads& /*threads*/) const override { return {}; }
  std::string name() const override { return ""; }
  FarField::Reception reception() const override { return {}; }
  void add_answer(PointDipoles /*dipoles*/, std::span<const Vec3> /*points*/, std::span<NearField> /*fields*/,
                  const HostKernels& /*kernels*/, Communicator& /*ranks*/, Threads& /*threads*/) const override {}
  SphereNodes scattering_rule(const FarField& far_field, double digits) const override {
    // An intensity has twice the field's degree, and what that degree leaves out enters it squared.
    return sphere_rule(2 * far_field.degree(digits / 2));
  }

 private:
  Stack stack_;
  double k_;
};

class Layers final : public Background {
 public:
  Layers(const Substrate& substrate, double k, bool as_adda)
      : substrate_(substrate), stack_(substrate), k_(k), as_adda_(as_adda && substrate.is_plain()) {}

  const Stack& stack() const override { return stack_; }
  /// One image dipole in place of a dielectric does not conserve energy.
  bool is_lossless() const override {
    return stack_.is_lossless() && (!substrate_.index || substrate_.reflection == ReflectionKind::sommerfeld);
  }
  std::array<Vec3, 3> axes(const Frame& /*frame*/) const override { return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}; }

  std::vector<PlaneWave> dressed_wave(const IncidentWave& wave) const override {
    return DressedWave(stack_, k_, wave).at_particle();
  }

  ReturnedTensor tensor(const PairDomain& domain, Threads& threads) const override {
    if (substrate_.reflection == ReflectionKind::sommerfeld) return sommerfeld_tensor(stack_, k_, domain, threads);
    return {[image = image_reflection(substrate_, k_), lift = 2 * substrate_.depth](const Vec3& r) {
      return image({r.x, r.y, r.z + lift});
    }};
  }

  std::string name() const override {
    std::string text = fmt::format("{} ", int(substrate_.reflection));
    for (const auto& [index, bottom, top] : stack_.media())
      text += fmt::format("{} {} {}; ", index.real(), index.imag(), bottom);
    return text;
  }

  FarField::Reception reception() const override {
    return [this](Vec3 n) -> std::vector<FarField::Received> {
      const bool grazing = Symmetry::is_zero(n.z);
      const bool is_void = !stack_.ends_in_mirror() &&
                           std::ranges::all_of(stack_.media(), [](const auto& medium) { return medium.index == 1.0; });
      if (grazing ? !is_void : n.z < 0 && stack_.ends_in_mirror()) return {};
      if (grazing) n.z = 1e-15;
      const Frame arriving = laboratory_frame(-n, {});
      // The s and p parts of one wave do not mix, and only the former has a part along e_y.
      const DressedWave wave(stack_, k_, {-n, to_complex(arriving.e_y + arriving.e_x)},
                             as_adda_ ? EvanescentRoot::principal : EvanescentRoot::decaying);
      const Complex m = stack_.index_towards(n);
      std::vector<FarField::Received> all;
      for (const auto& [field, wavevector] : wave.at_particle()) {
        const CVec3 s_part = dot(field, arriving.e_y) * arriving.e_y;
        all.push_back({wavevector, {s_part, field - s_part}, {m * arriving.e_y, m * arriving.e_x}});
      }
      return all;
    };
  }

  void add_answer(PointDipoles dipoles, std::span<const Vec3> points, std::span<NearField> fields,
                  const HostKernels& kernels, Communicator& ranks, Threads& threads) const override {
    add_substrate_field({std::move(dipoles.positions), std::move(dipoles.moments), stack_, k_}, points, fields, kernels,
                        ranks, threads);
  }

  /// Only the upper half-space counts over a substrate that light cannot cross.
  SphereNodes scattering_rule(const FarField& far_field, double digits) const override {
    const double radius = circumradius(far_field.sampling);
    const Cone cone{.outer = is_transparent(k_ * radius) ? pi : pi / 2};
    constexpr double usual_digits = 7;
    const double margin = std::sqrt(std::max(1.0, digits / usual_digits));
    return nodes_of(
        direction_rings(stack_, k_, cone, {2 * margin * radius, 2 * margin * (radius + stack_.longest_way())}));
  }

 private:
  /// Whether light that enters the substrate gets clear of a particle with this k R. Otherwise it has no far field,
  /// though ADDA counts one.
  bool is_transparent(double radius) const {
    if (!substrate_.index) return false;
    return as_adda_ || (square(*substrate_.index).real() > 0 && substrate_.index->imag() * radius < 1);
  }

  Substrate substrate_;
  Stack stack_;
  double k_;
  bool as_adda_;
};

}  // namespace

ReturnedTensor tensor_derivative(const Background& background, PairDomain domain, int axis, Threads& threads) {
  // The tensor varies over the shortest way to an image, and over no less than a voxel otherwise.
  const Stack& stack = background.stack();
  Vec3 shift;
  shift[axis] =
      2e-3 * std::min({1.0, domain.sums.lowest - 2 * stack.floor(), 2 * stack.ceiling() - domain.sums.highest()});
  domain.widest += shift[axis];
  const auto lifted = [&](double z) {
    PairDomain moved = domain;
    moved.sums.lowest += z;
    moved.differences.lowest += z;
    return background.tensor(moved, threads);
  };
  const ReturnedTensor ahead = lifted(shift.z), behind = axis == 2 ? lifted(-shift.z) : ahead;
  const auto slope = [&](const Reflection& a, const Reflection& b) -> Reflection {
    if (!a) return {};
    return [a, b, shift](const Vec3& r) { return scaled(a(r + shift) - b(r - shift), 0.5 / length(shift)); };
  };
  return {slope(ahead.by_sum, behind.by_sum), slope(ahead.by_difference, behind.by_difference)};
}

PairDomain voxel_pairs(const Particle& particle) {
  const Vec3 sides = particle.lattice.sides, corner = particle.voxels.position({}, sides);
  const Heights heights{2 * corner.z, sides.z, 2 * particle.grid.box.z - 1};
  return {heights, heights, 2 * std::hypot(corner.x, corner.y) + 1e-9};
}

std::unique_ptr<Background> make_background(const Config& config, const Plan& plan) {
  const double k = plan.particle.lattice.k;
  if (plan.substrate) return std::make_unique<Layers>(*plan.substrate, k, config.formulation.scheme == Scheme::classic);
  return std::make_unique<FreeSpace>(k);
}

}  // namespace aureole
