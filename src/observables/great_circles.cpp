#include "observables/great_circles.hpp"

namespace aureole {

double circumradius(const Sampling& sampling) {
  Communicator& ranks = sampling.context.ranks;
  std::vector<double> radii(ranks.size());
  for (const Run& run : sampling.voxels.runs) {
    for (const Index x : {run.x, run.x + run.length - 1}) {
      radii[ranks.rank()] =
          std::max(radii[ranks.rank()], length(sampling.voxels.position({x, run.y, run.z}, sampling.sides)));
    }
  }
  ranks.sum(radii);
  return std::ranges::max(radii);
}

int band_limit(double size_parameter, double digits) {
  int degree = int(size_parameter) + 1;
  while (std::abs(jn(degree, size_parameter)) > std::pow(10.0, -digits)) ++degree;
  return degree;
}

GreatCircles::GreatCircles(const FarField& far_field, std::vector<double> angles)
    : far_field_(far_field), sampled_angles_(angles) {
  // The projection across the direction adds two degrees, and so may the factor for finite voxels.
  const int top =
      band_limit(far_field.k * circumradius(far_field.sampling), 11) + (far_field.integrates_voxels ? 3 : 1);
  const Index samples = 2 * top + 2;  // even, so that opposite circles have the same samples
  if (samples >= std::ssize(angles)) return;
  sampled_angles_.resize(samples);
  interpolation_ = Matrix(std::ssize(angles), samples);
  for (Index j = 0; j < samples; ++j) {
    sampled_angles_[j] = 360 * double(j) / double(samples);
    for (Index i = 0; i < std::ssize(angles); ++i) {
      const double half = (angles[i] - sampled_angles_[j]) * degree / 2;
      interpolation_(i, j) =
          std::abs(std::sin(half)) < 1e-12 ? 1 : std::sin(double(samples) * half) / (double(samples) * std::tan(half));
    }
  }
}

std::vector<CVec3> GreatCircles::amplitudes(const Vector& dipoles, std::span<const Circle> circles) const {
  const Index samples = std::ssize(sampled_angles_), count = std::ssize(circles), angles = interpolation_.rows;
  std::vector<Vec3> directions;
  std::vector<Index> sources(count * samples);  // by sample, then circle
  for (Index c = 0; c < count; ++c) {
    const auto is_opposite = [&](const Circle& other) {
      return length(other.start - circles[c].start) + length(other.turn + circles[c].turn) < 1e-13;
    };
    const Index twin = angles == 0 ? c : std::ranges::find_if(circles.first(c), is_opposite) - circles.begin();
    for (Index j = 0; j < samples; ++j) {
      sources[j * count + c] = twin < c ? sources[(samples - j) % samples * count + twin] : std::ssize(directions);
      const Complex angle = cis(sampled_angles_[j] * degree);
      if (twin == c) directions.push_back(angle.real() * circles[c].start + angle.imag() * circles[c].turn);
    }
  }
  std::vector<CVec3> sampled = far_field_.amplitudes(dipoles, directions);
  if (angles == 0 || count == 0) return sampled;
  const PhaseTimer::Scope scope(far_field_.sampling.context.timer, Phase::fields);
  std::vector<CVec3> by_sample(sources.size()), by_angle(angles * count), result(angles * count);
  std::ranges::transform(sources, by_sample.begin(), [&](Index source) { return sampled[source]; });
  far_field_.sampling.kernels.matrix_product({angles, 3 * count, samples, interpolation_.values.data(), samples, 1,
                                              &by_sample[0].x, 3 * count, &by_angle[0].x, 3 * count});
  for (Index i = 0; i < angles * count; ++i) result[i % count * angles + i / count] = by_angle[i];
  return result;
}

}  // namespace aureole
