// With kappa = sqrt(k^2 - q^2), Fresnel's r_s and r_p, J_n = J_n(q rho), and a factor exp(i kappa Z) in each integrand:
//   R_rr + R_pp = Int (i q/kappa) (k^2 r_s - kappa^2 r_p) J_0 dq      R_zz = Int (i q^3/kappa) r_p J_0 dq
//   R_rr - R_pp = Int (i q/kappa) (k^2 r_s + kappa^2 r_p) J_2 dq      R_rz = Int q^2 r_p J_1 dq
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

struct Sample : Ring {
  Integrals factors;  // weight included
};

class Quadrature {
 public:
  /// Over q from 0 to `end`.
  Quadrature(Complex eps, double k, const ReflectionDomain& domain, double end)
      : eps_(eps), k_(k), domain_(domain), rule_(gauss_rule(panel_order)) {
    // A lossless metal has its plasmon pole on the axis; a trace of loss puts the path on the right side of it.
    if (eps_.real() < -1) eps_.imag(std::max(eps_.imag(), -1e-7 * eps_.real()));
    if (end * domain.widest > max_nodes) {
      throw Error(
          "-surf: the lowest voxel centres are too close to the surface for Sommerfeld integrals; raise the "
          "particle or use -int_surf img");
    }
    std::vector<double> breaks{0, k, end};
    for (const Complex singularity : {k * std::sqrt(eps_), k * std::sqrt(eps_ / (eps_ + 1.0))}) {
      if (singularity.real() < end) breaks.push_back(singularity.real());
    }
    std::ranges::sort(breaks);
    for (std::size_t i = 1; i < breaks.size(); ++i) {
      const double half = (breaks[i] - breaks[i - 1]) / 2;
      if (half > 0) refine({breaks[i - 1], half}, 0, 1, 0);
      if (half > 0) refine({breaks[i], -half}, 0, 1, 0);
    }
    std::ranges::sort(samples_, {}, &Sample::q);
  }

  const std::vector<Sample>& samples() const { return samples_; }

 private:
  /// q = anchor + span t^2 for t in [0, 1], which removes a square-root singularity at the anchor.
  struct Stretch {
    double anchor, span;
  };

  Sample sample(const Stretch& stretch, double t, double weight) const {
    const double shift = stretch.span * t * t, q = stretch.anchor + shift, dq = 2 * std::abs(stretch.span) * t * weight;
    const auto root = [&](Complex wavenumber) {
      return outgoing_root((wavenumber - stretch.anchor - shift) * (wavenumber + q));
    };
    const Complex kappa = root(k_), below = root(k_ * std::sqrt(eps_));
    const Complex r_s = (1.0 - eps_) * k_ * k_ / square(kappa + below),
                  r_p = (eps_ * kappa - below) / (eps_ * kappa + below);
    const Complex measure = imaginary_unit * q * dq / kappa, s = k_ * k_ * r_s, p = kappa * kappa * r_p;
    return {{q, dq, kappa, below}, {measure * (s - p), measure * (s + p), measure * q * q * r_p, q * q * dq * r_p}};
  }

  std::vector<Sample> panel(const Stretch& stretch, double from, double to) const {
    std::vector<Sample> samples;
    samples.reserve(rule_.size());
    for (const Node& node : rule_) {
      samples.push_back(sample(stretch, (from + to) / 2 + (to - from) * node.point, (to - from) * node.weight));
    }
    return samples;
  }

  /// Halves a panel until it follows the oscillations and the Fresnel coefficients.
  void refine(const Stretch& stretch, double from, double to, int depth) {
    const double middle = (from + to) / 2;
    const std::vector<Sample> whole = panel(stretch, from, to);
    const Sample &first = whole.front(), &last = whole.back();
    const double highest = std::min(domain_.lowest + domain_.step * double(domain_.count),
                                    negligible_decay / std::min(first.kappa.imag(), last.kappa.imag()));
    const double phase =
        std::abs(last.q - first.q) * domain_.widest + std::abs(last.kappa - first.kappa) * std::abs(highest);
    bool resolved = phase < radians_per_panel;
    if (resolved) {
      const auto total = [](const std::vector<Sample>& samples) {
        Complex sum = 0;
        for (const Sample& s : samples) sum += s.factors[0] + s.factors[2];
        return sum;
      };
      const Complex halves = total(panel(stretch, from, middle)) + total(panel(stretch, middle, to));
      resolved = std::abs(total(whole) - halves) <= 1e-9 * std::abs(halves) + 1e-11 * cube(k_);
    }
    if (resolved || depth == 30) {
      samples_.insert(samples_.end(), whole.begin(), whole.end());
    } else {
      refine(stretch, from, middle, depth + 1);
      refine(stretch, middle, to, depth + 1);
    }
  }

  Complex eps_;
  double k_;
  ReflectionDomain domain_;
  std::vector<Node> rule_;
  std::vector<Sample> samples_;
};

/// The integrals at one radius, for every height.
std::vector<Integrals> integrate(const std::vector<Sample>& samples, const std::vector<Complex>& first_decay,
                                 const std::vector<Complex>& step_decay, double rho, Index heights) {
  std::vector<Integrals> sums(heights);
  const double faintest = std::exp(-2 * negligible_decay);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double x = samples[i].q * rho, bessel0 = j0(x), bessel1 = j1(x);
    const double bessel2 = x < 1e-3 ? x * x / 8 : 2 * bessel1 / x - bessel0;
    const Integrals& f = samples[i].factors;
    const Integrals terms{f[0] * bessel0, f[1] * bessel2, f[2] * bessel0, f[3] * bessel1};
    Complex decay = first_decay[i];
    for (Index j = 0; j < heights && std::norm(decay) > faintest; ++j, decay *= step_decay[i]) {
      for (int n = 0; n < 4; ++n) sums[j][n] += terms[n] * decay;
    }
  }
  return sums;
}

class Table {
 public:
  Table(Complex eps, double k, const ReflectionDomain& domain, Threads& threads) : domain_(domain) {
    // The nearest singularities are at rho = +-i Z, and lateral waves are as short as the substrate's if it is clear.
    const Complex m = std::sqrt(eps), plasmon = std::sqrt(eps / (eps + 1.0));
    while (edges_.back() <= domain.widest) {
      const double rho = edges_.back();
      const auto alive = [&](Complex n) {
        return k * std::abs(n.imag()) * rho < 25 && k * n.real() * domain.lowest < 50 ? std::abs(n) : 0;
      };
      edges_.push_back(
          rho + std::min(0.6 * std::hypot(rho, domain.lowest), 6 / (k * std::max({1.0, alive(m), alive(plasmon)}))));
    }
    for (int i = 0; i < radii_per_segment; ++i) {
      const double angle = pi * (i + 0.5) / radii_per_segment;
      nodes_[i] = {(1 - std::cos(angle)) / 2, (i % 2 == 0 ? 1 : -1) * std::sin(angle)};
    }
    const Quadrature quadrature(eps, k, {domain.lowest, domain.step, domain.count, edges_.back()},
                                std::hypot(k, negligible_decay / domain.lowest));
    std::vector<Complex> first_decay, step_decay;
    for (const Sample& sample : quadrature.samples()) {
      first_decay.push_back(cis(sample.kappa * domain.lowest));
      step_decay.push_back(cis(sample.kappa * domain.step));
    }
    values_.resize((edges_.size() - 1) * radii_per_segment);
    threads.for_each(std::ssize(values_), [&](Index i) {
      const Index segment = i / radii_per_segment;
      const double rho = std::lerp(edges_[segment], edges_[segment + 1], nodes_[i % radii_per_segment].point);
      values_[i] = integrate(quadrature.samples(), first_decay, step_decay, rho, domain.count);
    });
  }

  Sym3 at(const Vec3& r) const {
    const double rho = std::sqrt(r.x * r.x + r.y * r.y);
    const Index height = std::lround((r.z - domain_.lowest) / domain_.step);
    const Index segment = std::ranges::upper_bound(edges_, rho) - edges_.begin() - 1;
    const double t = (rho - edges_.at(segment)) / (edges_.at(segment + 1) - edges_[segment]);
    Integrals sum{};
    double total = 0;
    for (int i = 0; i < radii_per_segment; ++i) {  // barycentric interpolation
      const double weight = nodes_[i].weight / (t == nodes_[i].point ? 1e-100 : t - nodes_[i].point);
      const Integrals& value = values_[segment * radii_per_segment + i].at(height);
      for (int n = 0; n < 4; ++n) sum[n] += weight * value[n];
      total += weight;
    }
    const double c = rho > 0 ? r.x / rho : 0, s = rho > 0 ? r.y / rho : 0;
    const Complex skew = (c * c - s * s) * sum[1];
    return scaled(Sym3{{(sum[0] + skew) / 2.0, (sum[0] - skew) / 2.0, sum[2], s * sum[3], c * sum[3], c * s * sum[1]}},
                  1 / total);
  }

 private:
  ReflectionDomain domain_;
  std::vector<double> edges_{0};
  std::array<Node, radii_per_segment> nodes_{};
  std::vector<std::vector<Integrals>> values_;  // by radius, then height
};

}  // namespace

std::vector<Ring> sommerfeld_rings(Complex eps, double k, double end, double widest, double highest) {
  const Quadrature quadrature(eps, k, {highest, 0, 0, widest}, end);
  return {quadrature.samples().begin(), quadrature.samples().end()};
}

Reflection sommerfeld_reflection(Complex eps, double k, const ReflectionDomain& domain, Threads& threads) {
  return [table = std::make_shared<const Table>(eps, k, domain, threads)](const Vec3& r) { return table->at(r); };
}

}  // namespace aureole
