#include "physics/stack_waves.hpp"

#include <algorithm>

#include "physics/frame.hpp"

namespace aureole {

DressedWave::DressedWave(const Stack& stack, double k, const IncidentWave& wave, EvanescentRoot root)
    : stack_(stack),
      k_(k),
      from_below_(wave.direction.z > 0),
      s_(laboratory_frame(wave.direction, {}).e_y),
      waves_(stack.media().size()) {
  const Vec3& a = wave.direction;
  const int entry = from_below_ ? stack.last() : 0;
  const Stack::Medium& medium = stack.media()[entry];
  const Complex m = medium.index, kappa = k * m * std::abs(a.z);
  lateral_ = k * m * Vec3{a.x, a.y, 0};
  normals_ = stack.normals(k, entry, kappa);
  if (root == EvanescentRoot::principal && from_below_ && medium.eps().imag() > 0)
    normals_.front() = std::sqrt(square(normals_.front()));
  const Fresnel fresnel = stack.fresnel(normals_, entry, from_below_, waves_);

  SP arriving{1, 1}, leaving = fresnel.r;
  // The reflected wave is -1 + t times the incident one, and at grazing incidence the -1 cancels that to rounding. What
  // is left of the two is proportional to the slope, so it is scaled down from a slope at which half the digits remain.
  constexpr double least_slope = 1e-8;
  if (const double share = std::abs(a.z) / least_slope; share < 1 && entry == stack.own() && !stack.is_uniform()) {
    arriving = {share, share};
    leaving = fresnel.surface + SP{-share, -share};
    normals_[entry] = k * least_slope;
  }
  waves_[entry] = from_below_ ? Stack::Waves{arriving, leaving} : Stack::Waves{leaving, arriving};

  const Complex path = (from_below_ ? 1.0 : -1.0) * normals_[entry] * (medium.origin(from_below_) - wave.centre.z);
  const SP amplitude =
      cis(path - dot(lateral_, wave.centre)) * SP{dot(wave.polarization, s_), m * dot(wave.polarization, cross(s_, a))};
  for (Stack::Waves& each : waves_) each = {amplitude * each.rising, amplitude * each.falling};
}

bool DressedWave::has(int medium, bool rising) const {
  if (medium > stack_.last()) return false;
  if (from_below_) return rising || medium > 0;
  return !rising || medium < stack_.last() || stack_.ends_in_mirror();
}

PlaneWave DressedWave::wave(int medium, bool rising, double z) const {
  const Stack::Medium& each = stack_.media()[medium];
  const CVec3 wavevector{lateral_.x, lateral_.y, rising ? normals_[medium] : -normals_[medium]};
  const SP u =
      cis(wavevector.z * (z - each.origin(rising))) * (rising ? waves_[medium].rising : waves_[medium].falling);
  return {electric_field(u, s_, 1 / k_ * wavevector, 1.0 / each.eps()), wavevector};
}

std::vector<PlaneWave> DressedWave::at_particle() const {
  std::vector<PlaneWave> waves;
  for (const bool rising : {false, true}) {
    if (has(stack_.own(), rising)) waves.push_back(wave(stack_.own(), rising));
  }
  return waves;
}

}  // namespace aureole
