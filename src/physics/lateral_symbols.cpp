#include "physics/lateral_symbols.hpp"

#include <algorithm>
#include <ranges>

namespace aureole {
namespace {

/// Adds tensor times factor, factor ratio, factor ratio^2 and so on, until those vanish.
void add_series(std::ranges::range auto&& values, const Sym3& tensor, Complex factor, Complex ratio) {
  for (Sym3& value : values) {
    if (std::norm(factor) < 1e-24) return;
    for (int element = 0; element < 6; ++element) value[element] += factor * tensor[element];
    factor *= ratio;
  }
}

/// The same from the first value on, or from the last one back.
void add_series_from(bool last, std::span<Sym3> values, const Sym3& tensor, Complex factor, Complex ratio) {
  last ? add_series(std::views::reverse(values), tensor, factor, ratio) : add_series(values, tensor, factor, ratio);
}

/// factor v v^T.
Sym3 scaled_dyad(Complex factor, const CVec3& v) {
  const CVec3 u = factor * v;
  return {{u.x * v.x, u.y * v.y, u.z * v.z, u.y * v.z, u.x * v.z, u.x * v.y}};
}

Sym3 without_odd_elements(Sym3 tensor) {
  tensor[3] = tensor[4] = 0;
  return tensor;
}

/// A tensor that changes by a constant ratio from each layer to the next one up.
struct Geometric {
  Sym3 tensor;
  Complex ratio;
};

/// -2 pi K K^T exp(-Q z) / Q with K = (Q, iQ), from z = 0 on.
Geometric continuum_static(const LateralWavevector& q, double height) {
  const Complex norm = std::sqrt(q.squared());
  if (norm == 0.0) return {{}, 1};
  return {scaled_dyad(-2 * pi / norm, {q.x, q.y, imaginary_unit * norm}), std::exp(-norm * height)};
}

/// The projector -4 pi T T^T / (T . T) has a closed transform along z. With tau = (Tx, Ty, it) in units of a layer and
/// t^2 = Tx^2 + Ty^2, it is -4 pi tau tau^T [(1 - t)/(1 + t)]^(z - 1) / (t (1 + t)^2) from z = 1 on.
struct LatticeStatic {
  LatticeStatic(const Lattice& lattice, const LateralWavevector& q) {
    const Vec3 &d = lattice.sides, zone = zone_of(lattice);
    const double scale = -4 * pi / d.z;
    const bool edge_x = is_on_edge(q.x, zone.x), edge_y = is_on_edge(q.y, zone.y);
    if (edge_x || edge_y) {  // where T is infinite. In a corner this is the projector that keeps the symmetry.
      own = Sym3::diagonal({edge_x ? scale : 0, edge_y ? scale : 0, 0});
      return;
    }
    const auto tangent = [](Complex x) { return x.imag() == 0 ? std::tan(x.real()) : std::tan(x); };
    const Complex tx = tangent(q.x * d.x / 2.0) * d.z / d.x, ty = tangent(q.y * d.y / 2.0) * d.z / d.y;
    const Complex t = std::sqrt(tx * tx + ty * ty), per_sum = 1.0 / (1.0 + t);
    if (t != 0.0) {
      const Complex factor = scale * per_sum / t;
      own = scaled_dyad(factor, {tx, ty, 0});
      others = {scaled_dyad(factor * per_sum, {tx, ty, imaginary_unit * t}), (1.0 - t) * per_sum};
    }
    own[2] = scale * per_sum;
  }

  Sym3 own{};
  Geometric others{};
};

/// 2 pi i k^2 (u.s s s^T + u.p p p'^T) / kappa, for p of a wave that arrives with the sign `to` along z and p' of one
/// that left with the sign `from`. Where those differ, zx and zy are the negatives of xz and yz.
Sym3 wave_tensor(double k, const LateralWavevector& q, Complex kappa, const SP& u, double to, double from) {
  const Complex lateral2 = q.squared(), factor = 2 * pi * imaginary_unit / kappa;
  const Complex s = factor * k * k * u.s, p = factor * u.p, tilt = -to * kappa * p;
  const Complex along = lateral2 == 0.0 ? 0 : (to * from * kappa * kappa * p - s) / lateral2;
  return {{s + along * q.x * q.x, s + along * q.y * q.y, lateral2 * p, tilt * q.y, tilt * q.x, along * q.x * q.y}};
}

}  // namespace

void add_lattice_symbol(const Lattice& lattice, Complex depolarization, const LateralWavevector& q,
                        std::span<Sym3> by_offset) {
  const double k = lattice.k, height = lattice.sides.z;
  const Complex kappa = normal_wavenumber(k, q.squared()), factor = 2 * pi * imaginary_unit / kappa;
  // K . K is k^2, but keeps the wave transverse where kappa is held off an anomaly.
  const Complex wavenumber2 = std::norm(kappa) < k * k ? q.squared() + kappa * kappa : k * k;
  const Sym3 wave = Sym3::scalar(wavenumber2 * factor) + scaled_dyad(-factor, {q.x, q.y, kappa});
  const Complex step = cis(kappa * height);
  const Geometric continuum = continuum_static(q, height);
  const LatticeStatic projector(lattice, q);

  // The wave has a kink at z = 0, which the sum over layers takes too strongly by the Euler-Maclaurin formula.
  const double kink = pi * k * k * height / 3;
  const Complex self = depolarization / height;
  by_offset[0] = by_offset[0] + without_odd_elements(wave - continuum.tensor) + projector.own +
                 Sym3::diagonal({self - kink, self - kink, self});
  const std::span<Sym3> others = by_offset.subspan(1);
  add_series(others, wave, step, step);
  add_series(others, continuum.tensor, -continuum.ratio, continuum.ratio);
  add_series(others, projector.others.tensor, 1, projector.others.ratio);
}

StackSymbol::StackSymbol(Stack stack, const Lattice& lattice, Index layers, bool on_lattice)
    : stack_(std::move(stack)), lattice_(lattice), layers_(layers), on_lattice_(on_lattice) {}

double StackSymbol::least_path(bool ceiling) const {
  return 2 * (ceiling ? stack_.ceiling() : -stack_.floor()) - double(layers_ - 1) * lattice_.sides.z;
}

/// Between two faces each path is repeated by 1 / (1 - r r' exp(2 i kappa D)), for a medium D thick.
void StackSymbol::add(const LateralWavevector& q, std::span<Sym3> values) const {
  const double k = lattice_.k, thickness = stack_.ceiling() - stack_.floor();
  const Complex kappa = normal_wavenumber(k, q.squared()), step = cis(kappa * lattice_.sides.z);
  const std::vector<Complex> normals = stack_.normals(k, stack_.own(), kappa);
  const SP below = stack_.fresnel(normals, stack_.own(), false).r,
           above = stack_.fresnel(normals, stack_.own(), true).r;
  const std::span<Sym3> by_sum = values.first(2 * layers_ - 1), by_offset = values.subspan(by_sum.size());
  SP repeats{1, 1};
  if (is_enclosed()) {
    const Complex round_trip = cis(2 * thickness * kappa);
    const SP both = below * above;
    repeats = repeated(round_trip * both);
    const Complex shortest = cis(kappa * (2 * thickness - double(layers_ - 1) * lattice_.sides.z));
    add_series_from(false, by_offset, wave_tensor(k, q, kappa, both * repeats, 1, 1), round_trip, step);
    add_series_from(true, by_offset, wave_tensor(k, q, kappa, both * repeats, -1, -1), shortest, step);
  }
  for (const bool ceiling : {false, true}) {
    if (!std::isfinite(least_path(ceiling))) continue;
    const double away = ceiling ? -1 : 1;
    add_series_from(ceiling, by_sum, wave_tensor(k, q, kappa, (ceiling ? above : below) * repeats, away, -away),
                    cis(kappa * least_path(ceiling)), step);
    if (on_lattice_) add_lattice_image(q, ceiling, by_sum);
  }
}

/// The static image's strength times the lattice's tensor less the continuum's. That difference exists at whole
/// offsets only, and is interpolated for a face that lies between two planes of the grid.
void StackSymbol::add_lattice_image(const LateralWavevector& q, bool ceiling, std::span<Sym3> values) const {
  const int beyond = stack_.own() + (ceiling ? -1 : 1);
  const Complex eps = beyond <= stack_.last() ? stack_.media()[beyond].eps() : 0;
  const Complex strength = beyond <= stack_.last() ? (1.0 - eps) / (1.0 + eps) : -1;
  const double offset = std::max(1.0, least_path(ceiling) / lattice_.sides.z), whole = std::floor(offset);
  const auto add_image = [&](const Geometric& series, double steps, double sign) {
    Sym3 image = scaled(series.tensor, sign * strength);
    image[2] = -image[2];
    for (const int odd : {3, 4}) image[odd] *= ceiling ? 1 : -1;
    const Complex first = steps == 0 ? 1 : steps == 1 ? series.ratio : std::pow(series.ratio, steps);
    add_series_from(ceiling, values, image, first * (1.0 + (offset - whole) * (series.ratio - 1.0)), series.ratio);
  };
  add_image(LatticeStatic(lattice_, q).others, whole - 1, 1);
  add_image(continuum_static(q, lattice_.sides.z), whole, -1);
}

WaveBounds StackSymbol::bounds(const Vec3& extent) const {
  constexpr double decays = 18;  // to 1e-6, with the powers of Q
  const double nearest = std::min(least_path(false), least_path(true)), k = lattice_.k;
  const double cutoff = std::hypot(k, decays / std::max(nearest, 0.2));
  return {on_lattice_ ? zone_of(lattice_) : Vec3{cutoff, cutoff, 0},
          largest_mode(stack_, k),
          {extent.x, extent.y, nearest + 2 * double(layers_) * lattice_.sides.z}};
}

double largest_mode(const Stack& stack, double k) {
  // The plasmons of a thin film, or of a thin gap, have any wavenumber.
  if (stack.has_metal() && stack.last() > 1) return Stack::unbounded;
  double densest = 1;
  for (const Stack::Medium& medium : stack.media()) {
    if (medium.eps().real() >= 0) densest = std::max(densest, medium.index.real());
  }
  constexpr double surface_plasmon = 3;  // beyond that factor they are broad
  return k * densest * (stack.has_metal() ? surface_plasmon : 1);
}

}  // namespace aureole
