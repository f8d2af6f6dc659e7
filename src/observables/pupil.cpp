#include "observables/pupil.hpp"

namespace aureole {
namespace {

/// From an odd number of equally spaced samples to these turns, by their trigonometric polynomial.
std::vector<Jones> interpolate_azimuth(std::span<const Jones> samples, std::span<const Complex> turns) {
  const Index count = std::ssize(samples), top = count / 2;
  std::vector<Complex> roots(count);
  for (Index j = 0; j < count; ++j) roots[j] = cis(-2 * pi * double(j) / double(count)) / double(count);
  std::vector<Jones> harmonics(count);  // of the orders 0 to top, and then -top to -1
  for (Index order = 0; order < count; ++order) {
    for (Index j = 0, root = 0; j < count; ++j, root += order - (root + order >= count ? count : 0)) {
      harmonics[order].x += roots[root] * samples[j].x;
      harmonics[order].y += roots[root] * samples[j].y;
    }
  }
  // c_m exp(i m phi) + c_-m exp(-i m phi), as real multiples of a sum and a difference
  std::vector<std::pair<Jones, Jones>> terms;
  for (Index order = 1; order <= top; ++order) {
    const Jones &plus = harmonics[order], &minus = harmonics[count - order];
    terms.push_back({{plus.x + minus.x, plus.y + minus.y},
                     {imaginary_unit * (plus.x - minus.x), imaginary_unit * (plus.y - minus.y)}});
  }
  std::vector<Jones> values;
  values.reserve(turns.size());
  for (const Complex turn : turns) {
    Jones sum = harmonics[0];
    Complex power = 1;
    for (const auto& [even, odd] : terms) {
      power *= turn;
      sum.x += power.real() * even.x + power.imag() * odd.x;
      sum.y += power.real() * even.y + power.imag() * odd.y;
    }
    values.push_back(sum);
  }
  return values;
}

}  // namespace

std::vector<PupilRing> scattered_pupil(std::vector<DirectionRing> rings, const Amplitudes& amplitudes, double k,
                                       double m, double radius, Threads& threads) {
  std::vector<Vec3> directions;
  std::vector<Range> sampled;
  for (const DirectionRing& ring : rings) {
    constexpr int of_polarization = 3;
    const double radians = k * m * ring.sine * radius;
    const Index first = std::ssize(directions),
                count = 2 * (Index(radians + 4 * std::cbrt(radians)) + of_polarization) + 1;
    for (Index j = 0; j < std::min(count, std::ssize(ring.turns)); ++j) {
      const Complex across =
          ring.sine * (count < std::ssize(ring.turns) ? cis(2 * pi * double(j) / double(count)) : ring.turns[j]);
      directions.push_back({across.real(), across.imag(), ring.cosine});
    }
    sampled.push_back({first, std::ssize(directions)});
  }
  const std::vector<CVec3> far = amplitudes(directions);
  std::vector<PupilRing> pupil(rings.size());
  threads.for_each(std::ssize(rings), [&](Index i) {
    DirectionRing& ring = rings[i];
    std::vector<Jones> fields;
    for (Index j = sampled[i].begin; j < sampled[i].end; ++j)
      fields.push_back(through_lens(-ring.weights.front() / (2 * pi) * far[j], directions[j], m));
    if (fields.size() < ring.turns.size()) fields = interpolate_azimuth(fields, ring.turns);
    pupil[i] = {k * m * ring.sine, k * m * ring.cosine, std::move(ring.turns), std::move(fields)};
  });
  return pupil;
}

}  // namespace aureole
