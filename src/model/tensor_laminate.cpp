#include "model/tensor_laminate.hpp"

namespace aureole {
namespace {

/// A permittivity as the map from the fields that are continuous across layers, E along them and D across, to the
/// others. These parts add by volume: Kottke, Farjadpour & Johnson, Phys. Rev. E 77, 036611 (2008).
struct LayerForm {
  Complex reciprocal;  ///< 1 / (n . eps n).
  CVec3 column, row;   ///< eps n and n eps, times that.
  Mat3 along;          ///< What is left of eps, which acts only along the layers.

  static LayerForm of(const Mat3& eps, const Vec3& n) {
    const CVec3 column = eps * n, row = transposed(eps) * n;
    const Complex reciprocal = 1.0 / dot(n, column);
    return {reciprocal, reciprocal * column, reciprocal * row, eps - Mat3::outer(reciprocal * column, row)};
  }

  void add(double fraction, const LayerForm& other) {
    reciprocal += fraction * other.reciprocal;
    column = column + fraction * other.column;
    row = row + fraction * other.row;
    along = along + fraction * other.along;
  }

  Mat3 permittivity() const { return along + Mat3::outer(1.0 / reciprocal * column, row); }
};

/// The scalar rule, for the reciprocal and for each principal direction along the layers.
void limit_undershoots(LayerForm& mean, const LayerForm& main, const Mat3& across) {
  const Complex lack = main.reciprocal - mean.reciprocal;
  mean.reciprocal = main.reciprocal - kept_of_undershoot((lack / main.reciprocal).real()) * lack;
  const Mat3 lack_along = main.along - mean.along;
  const Eigensystem undershoot = eigensystem(lack_along * inverse(main.along + across));
  CVec3 kept;
  for (int i = 0; i < 3; ++i) kept[i] = kept_of_undershoot(undershoot.values[i].real());
  mean.along = main.along - undershoot.with_values(kept) * lack_along;
}

bool is_nearly_singular(const Mat3& a) { return std::norm(determinant(a)) <= square(1e-9 * cube(frobenius_norm(a))); }

}  // namespace

TensorLaminates::TensorLaminates(const Particle& particle, std::span<const Eigensystem> domains, Damping damping)
    : domains_(domains), scalar_(particle, damping) {}

TensorLaminates::Medium TensorLaminates::medium(int domain) const {
  if (domain == outside) return {Mat3::scalar(1), {}};
  const Eigensystem& own = domains_[domain - 1];
  const Mat3 eps = own.matrix();
  Medium medium{eps + scalar_.added_share_of_loss() * (eps - hermitian_part(eps)), {}};
  if (const double least = std::min({own.values.x.real(), own.values.y.real(), own.values.z.real()}); least < 0) {
    CVec3 shares;
    for (int i = 0; i < 3; ++i) shares[i] = std::max(0.0, own.values[i].real() / least);
    medium.metal = hermitian_part(own.with_values(shares));
  }
  return medium;
}

Mat3 TensorLaminates::layered(const CutVoxel& cut, std::span<const Medium> media, const Vec3& normal) const {
  const Mat3 across = Mat3::outer(to_complex(normal), to_complex(normal)), along = Mat3::scalar(1) - across;
  LayerForm sum{};
  for (std::size_t i = 0; i < media.size(); ++i) {
    sum.add(cut.shares[i].fraction, LayerForm::of(media[i].permittivity, normal));
    if (media[i].metal == Mat3{}) continue;
    const Laminates::AddedLoss loss = scalar_.added_loss(cut, cut.shares[i]);
    sum.along = sum.along + Complex{0, loss.along} * (along * media[i].metal * along);
    sum.reciprocal += Complex{0, loss.across} * dot(normal, media[i].metal * normal);
  }
  // The fractions are in single precision, and any that they lack of 1 is empty.
  double lacking = 1;
  for (const CutVoxel::Share& share : cut.shares) lacking -= share.fraction;
  sum.add(lacking, {1, to_complex(normal), to_complex(normal), along});
  if (cut.shares[0].fraction > 1) limit_undershoots(sum, LayerForm::of(media[0].permittivity, normal), across);
  return sum.permittivity();
}

/// At an edge or a corner the laminates of the facing's axes are mixed by its weights. Mixing (eps - host)^-1 gives
/// Maxwell Garnett's rule, with those weights as the depolarization factors.
Mat3 TensorLaminates::permittivity(const CutVoxel& cut) const {
  std::array<Medium, 4> all;
  std::size_t count = 0, outermost = 0;
  for (; count < all.size() && cut.shares[count].fraction != 0; ++count) {
    all[count] = medium(cut.shares[count].domain);
    if (cut.shares[count].domain < cut.shares[outermost].domain) outermost = count;
  }
  const std::span media(all.data(), count);
  if (cut.facing.is_smooth()) return layered(cut, media, cut.facing.normal());

  const Mat3& host = all[outermost].permittivity;
  const Vec3 weights = cut.facing.weights();
  const std::array<Vec3, 3> axes = cut.facing.axes();
  Mat3 mean{}, mean_inverse{};
  bool has_inverse = true;
  for (int i = 0; i < 3 && weights[i] != 0; ++i) {
    const Mat3 excess = layered(cut, media, axes[i]) - host;
    mean = mean + weights[i] * excess;
    // Materials on both sides of the host may cancel, and give the rule a false pole.
    const Complex across = dot(axes[i], excess * axes[i]);
    const bool may_cancel = count > 2 && ((trace(excess) - across) * std::conj(across)).real() <= 0;
    has_inverse = has_inverse && !may_cancel && !is_nearly_singular(excess);
    if (has_inverse) mean_inverse = mean_inverse + weights[i] * inverse(excess);
  }
  return host + (has_inverse ? inverse(mean_inverse) : mean);
}

}  // namespace aureole
