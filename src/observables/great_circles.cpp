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
  while (std::abs(jn(degree, size_parameter)) > std::pow(10.0, -std::min(digits, 15.0))) ++degree;
  return degree;
}

GreatCircles::GreatCircles(int top, std::vector<double> angles, const HostKernels& kernels, Use use)
    : kernels_(kernels), sampled_angles_(angles) {
  const Index samples = 2 * top + 2;  // even, so that opposite circles have the same samples
  constexpr Index max_weights = 4 << 20;
  if (samples >= std::ssize(angles) || samples * std::ssize(angles) > max_weights) return;
  sampled_angles_.resize(samples);
  samples_are_angles_ = false;
  std::vector<Complex> half_turns(samples);
  for (Index j = 0; j < samples; ++j) {
    sampled_angles_[j] = 360 * double(j) / double(samples);
    half_turns[j] = cis(-sampled_angles_[j] * degree / 2);
  }
  if (use == Use::sampling_only) return;
  interpolation_ = Matrix(std::ssize(angles), samples);
  // The barycentric form: the weights go as +-cot(half the angle to the sample), and add up to 1.
  for (Index i = 0; i < std::ssize(angles); ++i) {
    const Complex own = cis(angles[i] * degree / 2);
    const std::span row(&interpolation_(i, 0), samples);
    double sum = 0;
    for (Index j = 0; j < samples; ++j) {
      const Complex half = own * half_turns[j];
      sum += (row[j] = (j % 2 == 0 ? 1 : -1) * half.real() / (half.imag() == 0 ? 1e-100 : half.imag())).real();
    }
    for (Complex& weight : row) weight *= 1 / sum;
  }
}

GreatCircles::Samples GreatCircles::samples(std::span<const Circle> circles) const {
  const Index samples = std::ssize(sampled_angles_), count = std::ssize(circles);
  std::vector<Vec3> directions;
  std::vector<Index> sources(count * samples);  // by sample, then circle
  for (Index c = 0; c < count; ++c) {
    const auto is_opposite = [&](const Circle& other) {
      return length(other.start - circles[c].start) + length(other.turn + circles[c].turn) < 1e-13;
    };
    const bool seeks_twin = !samples_are_angles_ && count <= 8192;  // the search is quadratic
    const Index twin = seeks_twin ? std::ranges::find_if(circles.first(c), is_opposite) - circles.begin() : c;
    for (Index j = 0; j < samples; ++j) {
      sources[j * count + c] = twin < c ? sources[(samples - j) % samples * count + twin] : std::ssize(directions);
      const Complex angle = cis(sampled_angles_[j] * degree);
      if (twin == c) directions.push_back(angle.real() * circles[c].start + angle.imag() * circles[c].turn);
    }
  }
  return {std::move(directions), std::move(sources)};
}

std::vector<CVec3> GreatCircles::interpolate(const Samples& samples, std::span<const CVec3> field) const {
  std::vector<CVec3> by_sample(samples.sources.size());
  std::ranges::transform(samples.sources, by_sample.begin(), [&](Index source) { return field[source]; });
  return interpolate(std::move(by_sample));
}

}  // namespace aureole
