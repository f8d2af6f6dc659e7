#include "physics/sheet_waves.hpp"

namespace aureole {

SheetWaves::SheetWaves(const Stack& stack, double k, const LateralWavevector& q, const Vec3& s)
    : stack_(stack),
      k_(k),
      q_(q),
      s_(std::abs(q.squared()) < square(1e-12 * k) ? to_complex(s)
                                                   : 1.0 / std::sqrt(q.squared()) * CVec3{-q.y, q.x, 0}),
      normals_(stack.normals(k, stack.own(), normal_wavenumber(k, q.squared()))),
      waves_(stack.media().size()) {}

void SheetWaves::emit(const CVec3& rising, const CVec3& falling) {
  const int own = stack_.own();
  const Complex kappa = normals_[own], factor = 2 * pi * imaginary_unit * k_ * k_ / kappa;
  direct_ = {factor * SP{dot(s_, rising), dot(p(own, true), rising)},
             factor * SP{dot(s_, falling), dot(p(own, false), falling)}};
  const auto across = [&](double distance) { return std::isfinite(distance) ? cis(kappa * distance) : 0; };
  const SP to_floor = across(-stack_.floor()) * direct_.falling, to_ceiling = across(stack_.ceiling()) * direct_.rising;
  const Complex crossing = across(stack_.ceiling() - stack_.floor());
  const SP below = stack_.fresnel(normals_, own, false, waves_).r,
           above = stack_.fresnel(normals_, own, true, waves_).r;
  const SP repeats = repeated(square(crossing) * below * above);
  const SP at_floor = repeats * (to_floor + crossing * above * to_ceiling),
           at_ceiling = repeats * (to_ceiling + crossing * below * to_floor);
  for (int medium = 0; medium <= stack_.last(); ++medium) {
    const SP& arriving = medium < own ? at_ceiling : at_floor;
    waves_[medium] = {arriving * waves_[medium].rising, arriving * waves_[medium].falling};
  }
  waves_[own] = {below * at_floor, above * at_ceiling};
}

SP SheetWaves::answer(int medium, bool rising, double z) const {
  const SP& u = rising ? waves_[medium].rising : waves_[medium].falling;
  if (u.s == 0.0 && u.p == 0.0) return {};  // such a wave might grow beyond any number
  return cis(wavevector(medium, rising).z * (z - stack_.media()[medium].origin(rising))) * u;
}

SP SheetWaves::leaving(bool rising) const {
  const int medium = rising ? 0 : stack_.last();
  const double face = stack_.media()[medium].origin(rising);
  const SP returned = answer(medium, rising, face);
  if (medium != stack_.own()) return returned;
  return returned + cis(wavevector(medium, rising).z * face) * (rising ? direct_.rising : direct_.falling);
}

CVec3 SheetWaves::electric_field(const SP& u, int medium, bool rising) const {
  return u.s * s_ + u.p / stack_.media()[medium].eps() * p(medium, rising);
}

SP SheetWaves::amplitudes(const CVec3& field, int medium, bool rising) const {
  return {dot(s_, field), dot(p(medium, rising), field)};
}

double SheetWaves::flux(const SP& u, int medium) const {
  const Complex kappa = normals_[medium];
  return std::norm(u.s) * kappa.real() + std::norm(u.p) * (kappa / stack_.media()[medium].eps()).real();
}

}  // namespace aureole
