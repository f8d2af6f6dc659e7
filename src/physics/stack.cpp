#include "physics/stack.hpp"

#include <algorithm>

namespace aureole {

Stack::Stack(const Substrate& substrate) : ends_in_mirror_(!substrate.index) {
  media_.push_back({substrate.top_index, -substrate.depth, unbounded});
  for (const Film& film : substrate.films)
    media_.push_back({film.index, media_.back().bottom - film.thickness, media_.back().bottom});
  if (substrate.index) media_.push_back({*substrate.index, -unbounded, media_.back().bottom});
  own_ = std::min(medium_at(0), last());
}

int Stack::medium_at(double z) const {
  return int(std::ranges::count_if(media_, [z](const Medium& medium) { return z < medium.bottom; }));
}

bool Stack::has_metal() const {
  return std::ranges::any_of(media_, [](const Medium& medium) { return medium.eps().real() < 0; });
}

Complex Stack::index_towards(const Vec3& direction) const {
  if (direction.z >= 0) return media_.front().index;
  return ends_in_mirror_ ? 1 : media_.back().index;
}

double Stack::densest_clear_index() const {
  double densest = 1;
  for (const Medium& medium : media_) {
    if (medium.index.imag() < 0.2 * medium.index.real()) densest = std::max(densest, medium.index.real());
  }
  return densest;
}

std::vector<Complex> Stack::plasmon_indices() const {
  std::vector<Complex> indices;
  for (int j = 0; j < last(); ++j) {
    const Complex above = media_[j].eps(), below = media_[j + 1].eps();
    if (above.real() * below.real() < 0 && above + below != 0.0)
      indices.push_back(std::sqrt(above * below / (above + below)));
  }
  return indices;
}

double Stack::largest_free_wavenumber(double k) const {
  double densest = 1, thinnest = unbounded, weakest_metal = unbounded;
  for (const Medium& medium : media_) {
    densest = std::max(densest, medium.index.real());
    thinnest = std::min(thinnest, medium.top - medium.bottom);
    if (medium.eps().real() < 0) weakest_metal = std::min(weakest_metal, std::abs(medium.eps()));
  }
  double largest = densest;
  for (const Complex plasmon : plasmon_indices()) largest = std::max(largest, plasmon.real());
  // The plasmons of a thin metal film, or of a thin gap, add about 2 eps / (|eps_metal| D).
  return k * largest + 3 * square(densest) / (weakest_metal * thinnest);
}

bool Stack::is_lossless() const {
  const double outer = std::max(media_.front().index.real(), ends_in_mirror_ ? 0 : media_.back().index.real());
  return std::ranges::all_of(
      media_, [&](const Medium& medium) { return medium.index.imag() == 0 && medium.index.real() <= outer; });
}

Stack Stack::with_trace_of_loss(bool for_guided_modes) const {
  Stack lossy = *this;
  for (int j = 0; j <= last(); ++j) {
    const Complex eps = media_[j].eps();
    const double trace = (for_guided_modes && has_films() ? 1e-6 : 1e-7) * std::abs(eps);
    const bool needs_it = eps.real() < 0 || (for_guided_modes && has_films() && j != own_ && !is_lossless());
    if (needs_it && eps.imag() < trace) lossy.media_[j].index = std::sqrt(Complex{eps.real(), trace});
  }
  return lossy;
}

std::vector<Complex> Stack::normals(double k, int medium, Complex kappa) const {
  // At a film's critical angle its two waves are one. All is even in its kappa, so that may be kept from zero.
  const double least_in_film = 1e-7 * k;
  std::vector<Complex> all(media_.size());
  for (int j = 0; j <= last(); ++j) {
    const Medium& each = media_[j];
    all[j] = each.index == media_[medium].index
                 ? kappa
                 : outgoing_root(k * k * (each.eps() - media_[medium].eps()) + kappa * kappa);
    if (j != medium && std::isfinite(each.top - each.bottom) && std::norm(all[j]) < square(least_in_film))
      all[j] = least_in_film;
  }
  return all;
}

/// From the last interface back to the first, with Y = kappa for s and kappa / eps for p, f = (Y - Y')/(Y + Y'), and
/// phi = exp(i kappa' D') across the medium behind:
///   t <- (1 + f) t phi / (1 + f r phi^2),    r <- (f + r phi^2) / (1 + f r phi^2).
/// Only decaying exponentials occur, so films may be thick or opaque.
Fresnel Stack::fresnel(std::span<const Complex> normals, int from, bool rising, std::span<Waves> inside) const {
  const int step = rising ? -1 : 1, end = rising ? 0 : last();
  const auto onward = rising ? &Waves::rising : &Waves::falling, back = rising ? &Waves::falling : &Waves::rising;
  const auto crossing = [&](int j) {
    const double thickness = media_[j].top - media_[j].bottom;
    return std::isfinite(thickness) ? cis(normals[j] * thickness) : 1;
  };
  Fresnel all = !rising && ends_in_mirror_ ? Fresnel{{-1, 1}, {0, 0}, {0, 2}} : Fresnel{{0, 0}, {1, 1}, {1, 1}};
  for (int j = end; j != from; j -= step) {
    const Complex phi = crossing(j), here = normals[j - step], there = normals[j];
    const SP returned = phi * all.r;
    SP entering;
    const auto cross_interface = [&](Complex SP::* part, Complex y, Complex y_behind) {
      const Complex one_plus_f = y == y_behind ? 1 : 2.0 * y / (y + y_behind), f = one_plus_f - 1.0;
      const Complex echo = phi * returned.*part, per_denominator = 1.0 / (1.0 + f * echo);
      entering.*part = one_plus_f * per_denominator;
      all.r.*part = (f + echo) * per_denominator;
      all.surface.*part = entering.*part * (1.0 + echo);
    };
    cross_interface(&SP::s, here, there);
    cross_interface(&SP::p, here * media_[j].eps(), there * media_[j - step].eps());
    all.t = phi * entering * all.t;
    if (inside.empty()) continue;
    inside[j].*onward = entering;  // for now, per unit of the wave that arrives at this medium
    inside[j].*back = returned * entering;
  }
  SP arriving{1, 1};
  for (int j = from; j != end && !inside.empty();) {
    j += step;
    inside[j] = {arriving * inside[j].rising, arriving * inside[j].falling};
    arriving = crossing(j) * inside[j].*onward;
  }
  return all;
}

}  // namespace aureole
