#include "observables/pupil.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace aureole {
namespace {

void add_multiple(Jones& sum, double factor, const Jones& term) {
  sum.x += factor * term.x;
  sum.y += factor * term.y;
}

}  // namespace

PupilField::PupilField(const Stack& stack, double k, const Cone& cone, const Reach& sources,
                       const Amplitudes& amplitudes) {
  for (int i = 0; i < polar_nodes; ++i) {  // Chebyshev's
    const double angle = pi * (i + 0.5) / polar_nodes;
    nodes_.push_back({(1 - std::cos(angle)) / 2, (i % 2 == 0 ? 1 : -1) * std::sin(angle)});
  }
  // To interpolate takes twice the nodes that it takes to integrate.
  for (const PolarPanel& whole : polar_panels(stack, k, cone, sources)) {
    for (const PolarPanel& half : whole.halves()) panels_.push_back({half});
  }
  const double wavenumber = k * stack.index_towards(cone.axis).real();
  for (Panel& panel : panels_) {
    constexpr int of_polarization = 3;
    const double radians = wavenumber * sources.lateral * std::max(std::sin(panel.theta(0)), std::sin(panel.theta(1)));
    panel.terms = 2 * (Index(radians + 4 * std::cbrt(radians)) + of_polarization) + 1;
    for (const Node& node : nodes_) {
      const Complex polar = cis(panel.theta(node.point));
      for (Index j = 0; j < panel.terms; ++j) {
        const Complex across = polar.imag() * cis(2 * pi * double(j) / double(panel.terms));
        directions_.push_back({across.real(), across.imag(), polar.real()});
      }
    }
  }
  const std::vector<CVec3> far = amplitudes(directions_);
  for (std::size_t sample = 0; Panel& panel : panels_) {
    const Index terms = panel.terms;
    std::vector<Complex> roots(terms);
    for (Index j = 0; j < terms; ++j) roots[j] = 2 / double(terms) * cis(2 * pi * double(j) / double(terms));
    panel.harmonics.resize(polar_nodes * terms);
    for (Index i = 0; i < polar_nodes * terms; ++i, ++sample) {
      const Jones value = made_parallel(far[sample], directions_[sample]);
      const Index j = i % terms;
      Jones* own = &panel.harmonics[i - j];
      add_multiple(own[0], 1 / double(terms), value);
      for (Index term = 1, root = j; term < terms; term += 2, root += j - (root + j >= terms ? terms : 0)) {
        add_multiple(own[term], roots[root].real(), value);
        add_multiple(own[term + 1], roots[root].imag(), value);
      }
    }
  }
}

std::pair<std::size_t, std::array<double, PupilField::polar_nodes>> PupilField::shares_at(double theta) const {
  const Panel& panel = *std::ranges::partition_point(panels_.begin(), panels_.end() - 1,
                                                     [&](const Panel& each) { return each.theta(1) < theta; });
  const double place = panel.place_of(theta);
  std::array<double, polar_nodes> weights{};
  double total = 0;
  for (int i = 0; i < polar_nodes; ++i)
    total += weights[i] = nodes_[i].weight / (place == nodes_[i].point ? 1e-100 : place - nodes_[i].point);
  for (double& weight : weights) weight /= total;
  return {&panel - panels_.data(), weights};
}

PupilField::Harmonics PupilField::on_ring(double theta) const {
  const auto [number, shares] = shares_at(theta);
  const Panel& panel = panels_[number];
  Harmonics sums(panel.terms);
  for (int i = 0; i < polar_nodes; ++i) {
    for (Index term = 0; term < panel.terms; ++term)
      add_multiple(sums[term], shares[i], panel.harmonics[i * panel.terms + term]);
  }
  return sums;
}

std::pair<Jones, Jones> PupilField::at_opposites(const Harmonics& harmonics, Complex turn) {
  Jones sum{}, other = harmonics[0];  // of the odd and the even orders, by turns
  const double twice_cosine = 2 * turn.real();
  Complex before = 1, power = turn;
  for (std::size_t term = 1; term < harmonics.size(); term += 2) {
    sum.x += power.real() * harmonics[term].x + power.imag() * harmonics[term + 1].x;
    sum.y += power.real() * harmonics[term].y + power.imag() * harmonics[term + 1].y;
    before = std::exchange(power, twice_cosine * power - before);
    std::swap(sum, other);
  }
  const double sign = harmonics.size() / 2 % 2 == 0 ? 1 : -1;  // of `other` on the opposite side
  return {{other.x + sum.x, other.y + sum.y}, {sign * (other.x - sum.x), sign * (other.y - sum.y)}};
}

void PupilField::weigh_ring(double theta, std::span<const Complex> turns, std::span<const Jones> factors) {
  const auto [number, shares] = shares_at(theta);
  Panel& panel = panels_[number];
  Harmonics sums(panel.terms);
  for (std::size_t j = 0; j < turns.size(); ++j) {
    add_multiple(sums[0], 1, factors[j]);
    Complex power = turns[j];
    for (Index term = 1; term < panel.terms; term += 2, power *= turns[j]) {
      add_multiple(sums[term], 2 * power.real(), factors[j]);
      add_multiple(sums[term + 1], 2 * power.imag(), factors[j]);
    }
  }
  panel.factors.resize(panel.harmonics.size());
  for (Index i = 0; i < std::ssize(panel.factors); ++i)
    add_multiple(panel.factors[i], shares[i / panel.terms] / double(panel.terms), sums[i % panel.terms]);
}

std::vector<CVec3> PupilField::factors_of_amplitudes() const {
  std::vector<CVec3> factors(directions_.size());
  for (std::size_t first = 0; const Panel& panel : panels_) {
    for (Index node = 0; node * panel.terms < std::ssize(panel.factors); ++node) {
      const Harmonics own(std::from_range, std::span(panel.factors).subspan(node * panel.terms, panel.terms));
      for (Index j = 0; j < panel.terms; ++j) {
        const std::size_t sample = first + node * panel.terms + j;
        factors[sample] =
            before_lens(at_opposites(own, cis(2 * pi * double(j) / double(panel.terms))).first, directions_[sample]);
      }
    }
    first += panel.harmonics.size();
  }
  return factors;
}

std::vector<PupilRing> scattered_pupil(std::vector<DirectionRing> rings, const PupilField& field, double k, double m,
                                       Threads& threads) {
  std::vector<PupilRing> pupil(rings.size());
  threads.for_each(std::ssize(rings), [&](Index i) {
    DirectionRing& ring = rings[i];
    PupilField::Harmonics harmonics = field.on_ring(std::atan2(ring.sine, ring.cosine));
    const double factor = pupil_factor(ring, m);
    for (Jones& term : harmonics) term = {factor * term.x, factor * term.y};
    const std::size_t half = ring.turns.size() / 2;  // the second half is opposite the first
    std::vector<Jones> fields(2 * half);
    for (std::size_t j = 0; j < half; ++j)
      std::tie(fields[j], fields[half + j]) = PupilField::at_opposites(harmonics, ring.turns[j]);
    pupil[i] = {k * m * ring.sine, k * m * ring.cosine, std::move(ring.turns), std::move(fields)};
  });
  return pupil;
}

}  // namespace aureole
