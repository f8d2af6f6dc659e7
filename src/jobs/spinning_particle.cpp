#include "jobs/spinning_particle.hpp"

#include <ranges>

#include "model/spin.hpp"
#include "observables/series_moments.hpp"

namespace aureole {
namespace {

/// How many times a whole turn about the axis gives the particle back, as far as is known.
int repeats_in_turn(const Problem& problem, const Vec3& axis) {
  constexpr double rounding = 1e-9;
  const Particle& particle = problem.particle;
  if (problem.config.particle.symmetry == SymmetryUse::ignore || particle.granules ||
      std::hypot(axis.x, axis.y) > rounding)
    return 1;
  const Symmetry& has = particle.grid.symmetry;
  if (has.quarter_turn) return 4;
  return has.mirror_x && has.mirror_y ? 2 : 1;
}

/// Sets a row from its values for light along v, along h, with U = I, and with V = I.
void set_stokes_row(MuellerMatrix& matrix, int row, const auto& value_for) {
  const double mean = (value_for(0) + value_for(1)) / 2;
  std::ranges::copy(std::array{mean, value_for(0) - mean, value_for(2) - mean, value_for(3) - mean}, &matrix[4 * row]);
}

}  // namespace

SpinningParticle::SpinningParticle(const Problem& problem, const TMatrix& t_matrix, bool absorbs_by_direction,
                                   const Vec3& axis, const Vec3& pivot)
    : problem_(problem),
      t_matrix_(t_matrix),
      absorbs_by_direction_(absorbs_by_direction),
      axis_(axis),
      pivot_(pivot),
      area_(square(problem.particle.scale.side / problem.far_field.k)),
      patterns_(t_matrix.degree(), problem.far_field.sampling.kernels) {}

/// X is v, and Y is h.
std::vector<Frame> SpinningParticle::frames_at(double zenith) const {
  const int repeats = repeats_in_turn(problem_, axis_), turns = degree() / repeats + 1;
  std::vector<Frame> frames(turns);
  for (int turn = 0; turn < turns; ++turn) frames[turn] = frame_about(axis_, zenith, 2 * pi * turn / (repeats * turns));
  return frames;
}

AlignedResponse SpinningParticle::response_to(const Frame& frame, const std::array<TMatrix::Scattered, 2>& waves,
                                              const BeamSeries& series) const {
  const auto [of_h, of_v] = t_matrix_.far_fields(waves, std::array{frame.direction, -frame.direction});
  const auto amplitudes = [&](std::size_t direction, const Vec3& h) {
    const CVec3 &v_light = of_v[direction], &h_light = of_h[direction];
    return JonesMatrix{dot(v_light, frame.e_x), dot(h_light, frame.e_x), dot(v_light, h), dot(h_light, h)};
  };
  AlignedResponse response{extinction_matrix(amplitudes(0, frame.e_y), 2 * pi * area_),
                           mueller_of(amplitudes(1, -frame.e_y), area_)};

  const auto moments_for = [&](Complex v, Complex h) { return series_moments(series, t_matrix_.degree(), v, h); };
  const double half = std::sqrt(0.5);
  const std::array moments{moments_for(1, 0), moments_for(0, 1), moments_for(half, -half),
                           moments_for(half, Complex{0, -half})};
  set_stokes_row(response.powers, AlignedResponse::scattered, [&](int i) { return area_ * moments[i].scattering; });
  for (int axis = 0; axis < 3; ++axis) {
    set_stokes_row(response.recoil, axis, [&](int i) { return area_ * moments[i].recoil[axis]; });
    set_stokes_row(response.torque, axis, [&](int i) { return area_ * moments[i].torque[axis]; });
  }

  const Vec3 arm =
      problem_.far_field.k * Vec3{dot(pivot_, frame.e_x), dot(pivot_, frame.e_y), dot(pivot_, frame.direction)};
  for (int column = 0; column < 4; ++column) {
    response.powers[column] = response.extinction[column] - response.powers[4 + column];
    const Vec3 force{-response.recoil[column], -response.recoil[4 + column],
                     response.extinction[column] - response.recoil[8 + column]};
    for (int axis = 0; axis < 3; ++axis) response.torque[4 * axis + column] -= cross(arm, force)[axis];
  }
  if (absorbs_by_direction_) {  // which keeps its digits where the difference would not
    const double h = waves[0].sections.absorption, v = waves[1].sections.absorption;
    response.powers[0] = (v + h) / 2;
    response.powers[1] = (v - h) / 2;
  }
  return response;
}

SpinningParticle::View SpinningParticle::view(double zenith) const {
  const std::vector<Frame> frames = frames_at(zenith);
  const auto scattered = t_matrix_.scatter(frames);
  const double share = 1 / double(frames.size());
  View view;
  std::vector<MuellerMatrix> samples;
  std::optional<HarmonicTilt> tilt;
  for (const auto& [frame, waves] : std::views::zip(frames, scattered)) {
    const BeamSeries series =
        beam_series(t_matrix_.degree(), frame, waves[0].coefficients, waves[1].coefficients, tilt);
    view.response.add(share, response_to(frame, waves, series));
    if (problem_.config.wanted.mueller) patterns_.add_samples(series, share * area_, samples);
  }
  if (!samples.empty()) view.pattern = patterns_.pattern_of(samples);
  return view;
}

}  // namespace aureole
