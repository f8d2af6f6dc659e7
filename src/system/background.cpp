#include "system/background.hpp"

#include "observables/great_circles.hpp"
#include "observables/substrate_field.hpp"

namespace aureole {
namespace {

class FreeSpace final : public Background {
 public:
  explicit FreeSpace(double k) : k_(k) {}

  bool is_uniform() const override { return true; }
  bool is_lossless() const override { return true; }
  double floor() const override { return -std::numeric_limits<double>::infinity(); }
  Complex index_towards(const Vec3& /*direction*/) const override { return 1; }
  std::array<Vec3, 3> axes(const Frame& frame) const override { return {frame.e_x, frame.e_y, frame.direction}; }

  std::vector<PlaneWave> dressed_wave(const Frame& frame, const Vec3& polarization, bool /*below*/) const override {
    return {{cis(-k_ * dot(frame.direction, frame.centre)) * polarization, to_complex(k_ * frame.direction)}};
  }
  void add_answer(PointDipoles /*dipoles*/, std::span<const Vec3> /*points*/, std::span<NearField> /*fields*/,
                  const HostKernels& /*kernels*/, Communicator& /*ranks*/, Threads& /*threads*/) const override {}
  SphereNodes scattering_rule(const FarField& far_field, double digits) const override {
    // An intensity has twice the field's degree, and what that degree leaves out enters it squared.
    return sphere_rule(2 * far_field.degree(digits / 2));
  }

 private:
  double k_;
};

class HalfSpace final : public Background {
 public:
  HalfSpace(const Substrate& substrate, double k, bool counts_absorbed_light)
      : substrate_(substrate), k_(k), counts_absorbed_light_(counts_absorbed_light) {}

  bool is_uniform() const override { return false; }
  /// A mirror or a clear dielectric. One image dipole in place of the latter does not conserve energy.
  bool is_lossless() const override {
    return !substrate_.index || (substrate_.index->imag() == 0 && substrate_.reflection == ReflectionKind::sommerfeld);
  }
  double floor() const override { return -substrate_.depth; }
  Complex index_towards(const Vec3& direction) const override {
    return direction.z < 0 ? substrate_.index.value_or(1) : 1;
  }
  std::array<Vec3, 3> axes(const Frame& /*frame*/) const override { return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}; }

  std::vector<PlaneWave> dressed_wave(const Frame& frame, const Vec3& polarization, bool below) const override {
    if (below) return waves_below(substrate_, k_, frame.direction, polarization, frame.centre);
    return waves_above(substrate_, k_, frame.direction, polarization, frame.centre);
  }
  void add_answer(PointDipoles dipoles, std::span<const Vec3> points, std::span<NearField> fields,
                  const HostKernels& kernels, Communicator& ranks, Threads& threads) const override {
    add_substrate_field({std::move(dipoles.positions), std::move(dipoles.moments), substrate_, k_}, points, fields,
                        kernels, ranks, threads);
  }

  /// The intensity has square-root kinks at the surface and at the critical angle, so the polar angle is split there.
  /// In each piece theta = middle + half-width sin(pi t), which smooths both ends for a Gauss rule in t.
  SphereNodes scattering_rule(const FarField& far_field, double digits) const override {
    const double n = substrate_.index.value_or(1).real(), radius = k_ * circumradius(far_field.sampling);
    std::vector<double> cuts{0, pi / 2};
    if (n > 0 && n < 1) cuts.insert(cuts.begin() + 1, std::asin(n));
    if (is_transparent(radius) && n > 1) cuts.push_back(pi - std::asin(1 / n));
    if (is_transparent(radius)) cuts.push_back(pi);
    SphereNodes nodes;
    for (std::size_t piece = 1; piece < cuts.size(); ++piece) {
      const double width = cuts[piece] - cuts[piece - 1], middle = cuts[piece] - width / 2;
      const double index = middle > pi / 2 ? std::max(n, 1.0) : 1;
      const int across = 2 * (band_limit(index * radius, digits / 2) + 2);
      // The image's path adds its phase to the particle's own. Fresnel's coefficients turn quickly near the cuts.
      const double radians = width * (across + 2 * index * k_ * substrate_.depth);
      const double for_fresnel = 3 * digits + 4 * std::sqrt(std::abs(substrate_.index.value_or(1)));
      for (const auto [t, weight] : gauss_rule(int(0.5 * radians + for_fresnel))) {
        const double theta = middle + width / 2 * std::sin(pi * t), slope = width / 2 * pi * std::cos(pi * t);
        for (int j = 0; j < across; ++j) {
          const Complex lateral = std::sin(theta) * cis(2 * pi * j / across);
          nodes.directions.push_back({lateral.real(), lateral.imag(), std::cos(theta)});
          nodes.weights.push_back(weight * slope * std::sin(theta) * 2 * pi / across);
        }
      }
    }
    return nodes;
  }

 private:
  /// Whether light that enters the substrate gets clear of a particle with this k R. Otherwise it has no far field,
  /// though ADDA counts one.
  bool is_transparent(double radius) const {
    if (!substrate_.index) return false;
    return counts_absorbed_light_ || (square(*substrate_.index).real() > 0 && substrate_.index->imag() * radius < 1);
  }

  Substrate substrate_;
  double k_;
  bool counts_absorbed_light_;
};

}  // namespace

std::unique_ptr<Background> make_background(const Config& config, const Plan& plan) {
  const double k = plan.particle.lattice.k;
  if (plan.substrate)
    return std::make_unique<HalfSpace>(*plan.substrate, k, config.formulation.scheme == Scheme::classic);
  return std::make_unique<FreeSpace>(k);
}

}  // namespace aureole
