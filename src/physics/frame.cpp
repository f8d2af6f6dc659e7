#include "physics/frame.hpp"

namespace aureole {

Frame laboratory_frame(const Vec3& direction, const Vec3& beam_centre) {
  const Vec3 a = normalized(direction);
  const Vec3 azimuth = Symmetry::is_zero(a.x) && Symmetry::is_zero(a.y) ? Vec3{1, 0, 0} : normalized({a.x, a.y, 0});
  const Vec3 e_y{0.0 - azimuth.y, azimuth.x, 0};
  return {a, cross(e_y, a), e_y, {0, 0, 1}, azimuth, beam_centre};
}

Frame in_particle_frame(const Frame& laboratory, const Orientation& orientation) {
  const Complex alpha = cis(orientation.alpha * degree), beta = cis(orientation.beta * degree);
  const Complex gamma = cis(orientation.gamma * degree);
  const auto turn_back = [](double& u, double& v, Complex angle) {
    const Complex turned = Complex{u, v} * std::conj(angle);
    u = turned.real();
    v = turned.imag();
  };
  Frame frame = laboratory;
  for (Vec3* v : {&frame.direction, &frame.e_x, &frame.e_y, &frame.up, &frame.azimuth, &frame.centre}) {
    turn_back(v->x, v->y, alpha);  // the transpose of Rz(alpha) Ry(beta) Rz(gamma)
    turn_back(v->z, v->x, beta);
    turn_back(v->x, v->y, gamma);
  }
  return frame;
}

}  // namespace aureole
