// With kappa = sqrt(k^2 - q^2), a stack's r_s and r_p, J_n = J_n(q rho), and a factor exp(i kappa Z) in each integrand:
//   R_rr + R_pp = Int (i q/kappa) (k^2 r_s - kappa^2 r_p) J_0 dq      R_zz = Int (i q^3/kappa) r_p J_0 dq
//   R_rr - R_pp = Int (i q/kappa) (k^2 r_s + kappa^2 r_p) J_2 dq      R_rz = Int q^2 r_p J_1 dq
// Between a floor and a ceiling, each r is divided by 1 - r_floor r_ceiling exp(2 i kappa D). A wave that has met both
// has their product, and goes the way that it set out, which changes the sign of the terms in kappa^2.
#include "physics/sommerfeld.hpp"

#include <algorithm>
#include <memory>

#include "core/error.hpp"
#include "physics/gauss_rule.hpp"

namespace aureole {
namespace {

constexpr int panel_order = 16;
constexpr double radians_per_panel = 14;
constexpr double negligible_decay = 34;  // exp(-34) q^3 is below 1e-10 of the integral
constexpr int radii_per_segment = 14;
constexpr double max_nodes = 2e7;

using Integrals = std::array<Complex, 4>;  // in the order sum, difference, zz, rz

struct Sample {
  Complex q, weight, kappa;
  Integrals factors;  // weight included
};

/// Beyond the last pole and branch point the integrand is smooth but for its Bessel function, so its oscillations
/// cancel if they are faded out over so many radians. The far radii then need few nodes, and so does the quadrature's
/// tail.
struct Fade {
  static constexpr double radians = 120, steepness = 10.6;  // for an error of 1e-13
  double start = Stack::unbounded;

  double widest_alive(double q) const { return q > start ? radians / (q - start) : Stack::unbounded; }
  double weight(double q, double rho) const {
    return q > start ? std::erfc(steepness * ((q - start) * rho / radians - 0.5)) / 2 : 1;
  }
};

/// What a wave has met, an odd or an even number of times.
enum class Echo { floor, ceiling, both, any };

/// The coefficient of one kind of echo. That of `any` has all their poles, and serves only to place nodes.
SP echo_coefficient(const Stack& stack, double k, Complex kappa, Echo echo) {
  const std::vector<Complex> normals = stack.normals(k, stack.own(), kappa);
  const SP below = stack.fresnel(normals, stack.own(), false).r;
  if (!stack.has_ceiling()) return below;
  const SP above = stack.fresnel(normals, stack.own(), true).r;
  if (!stack.has_floor()) return above;
  const Complex crossing = cis(kappa * (stack.ceiling() - stack.floor()));
  const SP again = repeated(square(crossing) * below * above);
  switch (echo) {
    case Echo::floor: return again * below;
    case Echo::ceiling: return again * above;
    case Echo::both: return again * below * above;
    case Echo::any: return again * (below + above + 2.0 * crossing * below * above);
  }
  std::unreachable();
}

/// J_0 and J_1 near the real axis, for |Im z| up to 2 and up to Re z, by Taylor's series from their values on it.
/// Bessel's equation gives its terms b_n = J_0^(n)(x) y^n / n! by a recurrence.
std::pair<Complex, Complex> bessel_01(Complex z) {
  const double x = z.real(), y = z.imag();
  if (y == 0) return {j0(x), j1(x)};
  double before = 0, last = j0(x), term = -y * j1(x);
  const double slope = y / x;
  Complex value = last, derivative = 0, power = 1;
  for (int n = 1; std::abs(last) + std::abs(term) > 1e-14 && n < 30; ++n) {
    derivative += n * term * power;
    power = {-power.imag(), power.real()};
    value += term * power;
    const double next = -(n * n * slope * term + y * y * (last + slope * before)) / (n * (n + 1));
    before = std::exchange(last, std::exchange(term, next));
  }
  return {value, -derivative / y};
}

class Quadrature {
 public:
  enum class Path { real_axis, below_poles };

  /// Over q from 0 to `end`.
  Quadrature(const Stack& stack, double k, Echo echo, const Heights& heights, double widest, double end, Path path,
             Fade fade = {})
      : stack_(stack),
        k_(k),
        echo_(echo),
        heights_(heights),
        widest_(widest),
        fade_(fade),
        rule_(gauss_rule(panel_order)) {
    if (end * widest > max_nodes) {
      throw Error(
          "-surf: the nearest voxel centres are too close to a surface for Sommerfeld integrals; move the particle "
          "away or use -int_surf img");
    }
    if (path == Path::real_axis && stack.has_films()) tolerance_ = 1e-7;  // rounding shows beside a guided mode's pole
    std::vector<double> breaks{path == Path::below_poles ? pass_below_poles(end) : 0, end};
    std::vector<Complex> singularities{1, stack.media().front().index, stack.media().back().index};
    std::ranges::copy(stack.plasmon_indices(), std::back_inserter(singularities));
    for (const Complex index : singularities) {
      if (k * index.real() > breaks.front() && k * index.real() < end) breaks.push_back(k * index.real());
    }
    std::ranges::sort(breaks);
    for (std::size_t i = 1; i < breaks.size(); ++i) {
      const double half = (breaks[i] - breaks[i - 1]) / 2;
      if (half > 0) refine({breaks[i - 1], half}, 0, 1, 0);
      if (half > 0) refine({breaks[i], -half}, 0, 1, 0);
    }
    std::ranges::sort(samples_, {}, [](const Sample& sample) { return sample.q.real(); });
  }

  const std::vector<Sample>& samples() const { return samples_; }

 private:
  /// q = anchor + span t^2 for t in [0, 1], which removes a square-root singularity at the anchor; or + span t.
  struct Stretch {
    Complex anchor, span;
    bool is_quadratic = true;
  };

  /// Clear films put the poles of guided modes on the axis. The path dips below them, no deeper than the Bessel
  /// functions allow, and gives the place where it comes back. A metal film may have backward waves further down.
  double pass_below_poles(double end) {
    const double back = std::min(end, 1.2 * k_ * stack_.densest_clear_index());
    const double depth = std::min({(stack_.has_metal() ? 0.04 : 0.25) * k_, 2 / widest_, back / 4});
    const std::array<Complex, 4> corners{0, {depth, -depth}, {back - depth, -depth}, back};
    for (int i = 0; i < 3; ++i) refine({corners[i], corners[i + 1] - corners[i], false}, 0, 1, 0);
    return back;
  }

  Sample node(const Stretch& stretch, double t, double weight) const {
    const Complex shift = stretch.span * (stretch.is_quadratic ? t * t : t), q = stretch.anchor + shift;
    const Complex dq = weight * (stretch.is_quadratic ? 2 * t * std::abs(stretch.span.real()) : stretch.span);
    return {q, dq, outgoing_root((k_ - stretch.anchor - shift) * (k_ + q)), {}};
  }

  std::vector<Sample> panel(const Stretch& stretch, double from, double to) const {
    std::vector<Sample> samples;
    samples.reserve(rule_.size());
    for (const auto [point, weight] : rule_) {
      auto& [q, dq, kappa, factors] =
          samples.emplace_back(node(stretch, (from + to) / 2 + (to - from) * point, (to - from) * weight));
      const SP r = echo_coefficient(stack_, k_, kappa, echo_);
      const Complex measure = imaginary_unit * q * dq / kappa, s = k_ * k_ * r.s,
                    p = (echo_ == Echo::both ? -1.0 : 1.0) * kappa * kappa * r.p;
      factors = {measure * (s - p), measure * (s + p), measure * q * q * r.p, q * q * dq * r.p};
    }
    return samples;
  }

  bool follows_oscillations(const Stretch& stretch, double from, double to) const {
    const auto at = [&](const Node& end) { return node(stretch, (from + to) / 2 + (to - from) * end.point, 0); };
    const Sample first = at(rule_.front()), last = at(rule_.back());
    const double highest = std::min(heights_.highest() + heights_.step,
                                    negligible_decay / std::min(first.kappa.imag(), last.kappa.imag()));
    const double widest = std::min(widest_, fade_.widest_alive(std::min(first.q.real(), last.q.real())));
    return std::abs(last.q - first.q) * widest + std::abs(last.kappa - first.kappa) * std::abs(highest) <
           radians_per_panel;
  }

  bool follows_coefficients(const std::vector<Sample>& whole, const Stretch& stretch, double from, double to) const {
    const auto total = [](const std::vector<Sample>& samples) {
      Complex sum = 0;
      for (const Sample& s : samples) sum += s.factors[0] + s.factors[2];
      return sum;
    };
    const double middle = (from + to) / 2;
    const Complex halves = total(panel(stretch, from, middle)) + total(panel(stretch, middle, to));
    return std::abs(total(whole) - halves) <= tolerance_ * (std::abs(halves) + 0.01 * cube(k_));
  }

  /// Halves a panel until it follows the oscillations and the Fresnel coefficients. Those are costly, so a panel that
  /// lies further from the singularities than it is long answers for all its parts.
  void refine(const Stretch& stretch, double from, double to, int depth, bool is_smooth = false) {
    const bool is_short = follows_oscillations(stretch, from, to);
    const bool is_remote =
        node(stretch, from, 0).q.real() > 4 * k_ * stack_.densest_clear_index() &&
        (stretch.span.real() < 0 ? node(stretch, to, 0).q.real() > stretch.anchor.real() / 2 : 2 * from >= to);
    const bool is_tested = !is_smooth && (is_short || is_remote);
    const std::vector<Sample> whole = is_short || is_tested ? panel(stretch, from, to) : std::vector<Sample>{};
    if (is_tested) is_smooth = follows_coefficients(whole, stretch, from, to);
    if (is_short && (is_smooth || depth >= 30)) {
      samples_.insert(samples_.end(), whole.begin(), whole.end());
    } else {
      refine(stretch, from, (from + to) / 2, depth + 1, is_smooth);
      refine(stretch, (from + to) / 2, to, depth + 1, is_smooth);
    }
  }

  const Stack& stack_;
  double k_;
  Echo echo_;
  Heights heights_;
  double widest_, tolerance_ = 1e-9;
  Fade fade_;
  std::vector<Node> rule_;
  std::vector<Sample> samples_;
};

/// The integrals at one radius, for every height.
std::vector<Integrals> integrate(const std::vector<Sample>& samples, const std::vector<Complex>& first_decay,
                                 const std::vector<Complex>& step_decay, const Fade& fade, double rho, Index heights) {
  std::vector<Integrals> sums(heights);
  const double faintest = std::exp(-2 * negligible_decay);
  for (std::size_t i = 0; i < samples.size() && rho < fade.widest_alive(samples[i].q.real()); ++i) {
    const Complex x = samples[i].q * rho;
    const auto [bessel0, bessel1] = bessel_01(x);
    const Complex bessel2 = x.real() < 1e-3 ? x * x / 8.0 : 2 / std::norm(x) * std::conj(x) * bessel1 - bessel0;
    const Integrals& f = samples[i].factors;
    const Integrals terms{f[0] * bessel0, f[1] * bessel2, f[2] * bessel0, f[3] * bessel1};
    Complex decay = fade.weight(samples[i].q.real(), rho) * first_decay[i];
    for (Index j = 0; j < heights && std::norm(decay) > faintest; ++j, decay *= step_decay[i]) {
#pragma GCC unroll 4
      for (int n = 0; n < 4; ++n) sums[j][n] += terms[n] * decay;
    }
  }
  return sums;
}

/// One kind of echo, by the lateral offset and the length Z of the wave's way along z.
class Table {
 public:
  Table(const Stack& stack, double k, Echo echo, const Heights& heights, double widest, Threads& threads)
      : heights_(heights) {
    // The nearest singularities are at rho = +-i Z, and lateral waves are as short as those of any clear medium.
    std::vector<Complex> lateral_waves = stack.plasmon_indices();
    for (const Stack::Medium& medium : stack.media()) lateral_waves.push_back(medium.index);
    while (edges_.back() <= widest) {
      const double rho = edges_.back();
      double densest = 1;
      for (const Complex n : lateral_waves) {
        if (k * std::abs(n.imag()) * rho < 25 && k * n.real() * heights.lowest < 50)
          densest = std::max(densest, std::abs(n));
      }
      edges_.push_back(rho + std::min(0.6 * std::hypot(rho, heights.lowest), 6 / (k * densest)));
    }
    for (int i = 0; i < radii_per_segment; ++i) {
      const double angle = pi * (i + 0.5) / radii_per_segment;
      nodes_[i] = {(1 - std::cos(angle)) / 2, (i % 2 == 0 ? 1 : -1) * std::sin(angle)};
    }
    const Stack lossy = stack.with_trace_of_loss(false);
    const Fade fade{2 * stack.largest_free_wavenumber(k)};
    const Quadrature quadrature(lossy, k, echo, heights, edges_.back(),
                                std::hypot(k, negligible_decay / heights.lowest),
                                stack.has_films() ? Quadrature::Path::below_poles : Quadrature::Path::real_axis, fade);
    std::vector<Complex> first_decay, step_decay;
    for (const Sample& sample : quadrature.samples()) {
      first_decay.push_back(cis(sample.kappa * heights.lowest));
      step_decay.push_back(cis(sample.kappa * heights.step));
    }
    radii_ = (std::ssize(edges_) - 1) * radii_per_segment;
    values_.resize(radii_ * heights.count);
    threads.for_each(radii_, [&](Index i) {
      const Index segment = i / radii_per_segment;
      const double rho = std::lerp(edges_[segment], edges_[segment + 1], nodes_[i % radii_per_segment].point);
      const std::vector<Integrals> sums =
          integrate(quadrature.samples(), first_decay, step_decay, fade, rho, heights.count);
      for (Index height = 0; height < heights.count; ++height) values_[height * radii_ + i] = sums[height];
    });
  }

  /// For a wave that arrives rising, or else falling.
  Sym3 at(const Vec3& r, double way, bool rising) const {
    const double rho = std::sqrt(r.x * r.x + r.y * r.y);
    const Index height = std::lround((way - heights_.lowest) / heights_.step);
    const Index segment = std::ranges::upper_bound(edges_, rho) - edges_.begin() - 1;
    const double t = (rho - edges_.at(segment)) / (edges_.at(segment + 1) - edges_[segment]);
    const Integrals* const values = &values_.at(height * radii_ + segment * radii_per_segment);
    Integrals sum{};
    double total = 0;
    for (int i = 0; i < radii_per_segment; ++i) {  // barycentric interpolation
      const double weight = nodes_[i].weight / (t == nodes_[i].point ? 1e-100 : t - nodes_[i].point);
#pragma GCC unroll 4
      for (int n = 0; n < 4; ++n) sum[n] += weight * values[i][n];
      total += weight;
    }
    const double c = rho > 0 ? r.x / rho : 0, s = rho > 0 ? r.y / rho : 0;
    const Complex skew = (c * c - s * s) * sum[1], tilt = rising ? sum[3] : -sum[3];
    return scaled(Sym3{{(sum[0] + skew) / 2.0, (sum[0] - skew) / 2.0, sum[2], s * tilt, c * tilt, c * s * sum[1]}},
                  1 / total);
  }

 private:
  Heights heights_;
  std::vector<double> edges_{0};
  std::array<Node, radii_per_segment> nodes_{};
  Index radii_ = 0;
  std::vector<Integrals> values_;  // by height, then radius
};

}  // namespace

CVec3 ReturnedTensor::field(const Vec3& observer, const Vec3& source, const CVec3& moment) const {
  const Vec3 offset = observer - source;
  const CVec3 odd = by_sum ? reflect(by_sum({offset.x, offset.y, observer.z + source.z}), moment) : CVec3{};
  return by_difference ? odd + by_difference(offset) * moment : odd;
}

std::vector<Ring> sommerfeld_rings(const Stack& stack, double k, double end, double widest, double highest) {
  const Quadrature quadrature(stack, k, Echo::any, {highest, 0, 1}, widest, end, Quadrature::Path::real_axis);
  std::vector<Ring> rings;
  for (const Sample& sample : quadrature.samples())
    rings.push_back({sample.q.real(), sample.weight.real(), sample.kappa});
  return rings;
}

ReturnedTensor sommerfeld_tensor(const Stack& stack, double k, const PairDomain& domain, Threads& threads) {
  using Part = std::function<Sym3(const Vec3&)>;
  // The way is `start` plus the height for a wave that arrives rising, and `start` less the height otherwise.
  const auto part = [&](Echo echo, const Heights& heights, double start, bool rising) -> Part {
    const Heights ways{rising ? start + heights.lowest : start - heights.highest(), heights.step, heights.count};
    return [table = std::make_shared<const Table>(stack, k, echo, ways, domain.widest, threads), start,
            rising](const Vec3& r) { return table->at(r, rising ? start + r.z : start - r.z, rising); };
  };
  const auto sum = [](Part a, Part b) -> Part {
    return [a = std::move(a), b = std::move(b)](const Vec3& r) { return a(r) + b(r); };
  };
  const auto from_floor = [&] { return part(Echo::floor, domain.sums, -2 * stack.floor(), true); };
  const auto from_ceiling = [&] { return part(Echo::ceiling, domain.sums, 2 * stack.ceiling(), false); };
  if (!stack.has_ceiling()) return {from_floor()};
  if (!stack.has_floor()) return {from_ceiling()};
  const double round_trip = 2 * (stack.ceiling() - stack.floor());
  return {sum(from_floor(), from_ceiling()), sum(part(Echo::both, domain.differences, round_trip, true),
                                                 part(Echo::both, domain.differences, round_trip, false))};
}

}  // namespace aureole
