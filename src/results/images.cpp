// What a camera behind an objective on the z axis records, by position at the particle. Intensities are relative to the
// incident light's, so that a dark image integrates to Ccollect.
#include <algorithm>

#include "model/instruments.hpp"
#include "observables/phase_unwrapping.hpp"
#include "observables/pupil.hpp"
#include "results/adjoint.hpp"
#include "results/laboratory.hpp"
#include "results/observable.hpp"
#include "system/beam_source.hpp"

namespace aureole {
namespace {

std::vector<double> centred_steps(Index count, double step) {
  std::vector<double> values(count);
  for (Index i = 0; i < count; ++i) values[i] = step * (double(i) - double(count - 1) / 2);
  return values;
}

std::vector<double> focal_heights(const ImageRequest& image) {
  return image.defocus.empty() ? std::vector{0.0} : image.defocus;
}

std::vector<Axis> image_axes(const ImageRequest& image) {
  const Index pixels = image.pixels.value();
  if (image.kind == ImageKind::pupil) {
    const std::vector<double> steps = centred_steps(pixels, 2 * image.aperture / double(pixels));
    return {Axis::of("NA_y", "1", steps), Axis::of("NA_x", "1", steps)};
  }
  const std::vector<double> steps = centred_steps(pixels, image.pixel.value());
  std::vector axes{Axis::of("image_y", "um", steps), Axis::of("image_x", "um", steps)};
  if (image.defocus.size() > 1) axes.insert(axes.begin(), Axis::of("defocus", "um", image.defocus));
  return axes;
}

/// The objective and the light that reaches it, in voxel sides.
class Microscope {
 public:
  explicit Microscope(const Solution& solution)
      : solution_(solution),
        problem_(solution.problem),
        image_(problem_.config.wanted.image),
        view_(solution),
        axis_{0, 0, images_from_above(problem_.config) ? 1.0 : -1.0},
        k_(problem_.particle.lattice.k),
        index_(problem_.background->index_towards(axis_).real()),
        aperture_(image_.aperture / problem_.config.light.host_index),
        is_emitted_(solution.light->emitter() && image_.kind != ImageKind::dark) {}

  /// The power for each unit area of the plane of n sin(theta).
  Dataset back_focal_plane() const {
    std::vector<double> values(square(image_.pixels.value()));
    for_pupil_pixels(pupil_field(), [&](const PupilPixel& pixel) {
      values[pixel.number] = pixel.factor * (std::norm(pixel.field.x) + std::norm(pixel.field.y));
    });
    Dataset results;
    results.set({"image", image_units(problem_.config), "Power in the back focal plane, for each unit of NA squared",
                 Rule::additive, Goal::contrast},
                image_axes(image_), std::move(values));
    return results;
  }

  Dataset focal_planes() const {
    const Exposure light = exposure();
    const Jones& alone = light.reference.fields.front();
    const bool is_phase = image_.kind == ImageKind::phase;
    const Index width = is_phase ? 2 : 1, area = square(image_.pixels.value());
    const double scale = power_scale();
    const std::vector<double> heights = focal_heights(image_);
    std::vector<double> values(width * heights.size() * area);
    for (double* plane = values.data(); const double height : heights) {
      for_pixels(light, height, [&](Index i, const Jones& field, Complex /*back*/) {
        if (is_phase) {
          const Complex product = scale * (field.x * std::conj(alone.x) + field.y * std::conj(alone.y));
          plane[2 * i] = product.real();
          plane[2 * i + 1] = product.imag();
        } else {
          plane[i] = scale * (std::norm(field.x) + std::norm(field.y));
        }
      });
      plane += width * area;
    }
    Dataset results;
    Quantity quantity{"image", image_units(problem_.config), "Intensity in the image", Rule::additive, Goal::contrast};
    if (is_phase)
      quantity = {"image_field", "1", "The field times the conjugate reference", Rule::additive, Goal::contrast,
                  true,          true};
    results.set(std::move(quantity), image_axes(image_), std::move(values));
    if (image_.kind != ImageKind::dark && is_even()) {
      results.set({"image_background", "1", "Intensity in the image without the particle"},
                  scale * (std::norm(alone.x) + std::norm(alone.y)));
    }
    return results;
  }

  /// Adds the image with these weights to an adjoint's sum.
  void add_to(Adjoint& adjoint, std::span<const double> weights) const {
    PupilField field = pupil_field();
    image_.kind == ImageKind::pupil ? weigh_back_focal_plane(field, weights) : weigh_focal_planes(field, weights);
    std::vector<Vec3> directions(std::from_range, field.directions());
    std::vector<CVec3> factors = field.factors_of_amplitudes();
    for (Vec3& n : directions) n = view_.in_particle(n);
    for (CVec3& factor : factors) factor = view_.in_particle(factor);
    adjoint.add_amplitudes(directions, factors);
  }

 private:
  struct PupilPixel {
    Index number = 0;
    double theta = 0;
    Complex turn;
    Jones field;
    double factor = 0;  ///< Of the squared field.
  };

  /// Threads visit those within the aperture.
  void for_pupil_pixels(const PupilField& field, auto visit) const {
    const std::vector<double> steps = image_axes(image_)[0].values;
    const Index pixels = std::ssize(steps);
    const double n = index_ * problem_.config.light.host_index;
    const double scale = square(problem_.particle.scale.side / k_) / (index_ * n * n) * power_scale();
    // The eight images of a pixel in the square's mirrors lie on one ring.
    problem_.context.threads.for_each(ceil_div(pixels, 2), [&](Index i) {
      for (Index j = 0; j <= i; ++j) {
        const double aperture = std::hypot(steps[i], steps[j]), angle = std::asin(std::min(1.0, aperture / n));
        if (aperture >= image_.aperture) continue;
        const double theta = axis_.z > 0 ? angle : pi - angle, factor = scale / std::cos(angle);
        const PupilField::Harmonics harmonics = field.on_ring(theta);
        const auto fill = [&](Index x, Index y) {
          const Complex turn = aperture > 0 ? Complex{steps[x], steps[y]} / aperture : 1;
          const auto [f, opposite] = PupilField::at_opposites(harmonics, turn);
          visit(PupilPixel{y * pixels + x, theta, turn, f, factor});
          visit(PupilPixel{square(pixels) - 1 - y * pixels - x, theta, -turn, opposite, factor});
        };
        for (const Index other : {j, pixels - 1 - j}) {
          fill(i, other);
          fill(other, i);
        }
      }
    });
  }

  void weigh_back_focal_plane(PupilField& field, std::span<const double> weights) const {
    std::vector<PupilPixel> pixels(weights.size());
    for_pupil_pixels(field, [&](const PupilPixel& pixel) { pixels[pixel.number] = pixel; });
    for (const auto& [number, theta, turn, f, factor] : pixels) {
      const double slope = 2 * factor * weights[number];
      if (slope != 0)
        field.weigh_ring(theta, std::array{turn}, std::array{Jones{slope * std::conj(f.x), slope * std::conj(f.y)}});
    }
  }

  /// The light behind the lens. One wave is kept apart and added exactly, so that the faintest contrast keeps its
  /// digits.
  struct Exposure {
    std::vector<PupilRing> waves;
    PupilRing reference;
  };

  bool is_even() const {
    const BeamKind beam = problem_.config.light.beam.kind;
    return beam == BeamKind::plane || beam == BeamKind::condenser;
  }

  double pixel_side() const { return image_.pixel.value() / problem_.particle.scale.side; }

  Reach seen() const {
    const std::vector<double> heights = focal_heights(image_);
    return {pixel_side() * double(image_.pixels.value()) * std::sqrt(0.5),
            std::max(std::ranges::max(heights), -std::ranges::min(heights)) / problem_.particle.scale.side};
  }

  Exposure exposure() const {
    const std::vector<PupilRing> direct = direct_light(seen());
    Exposure light{scattered_pupil(scattered_rings(), pupil_field(), k_, index_, problem_.context.threads),
                   is_even() && !direct.empty() ? direct.front() : PupilRing{0, 0, {1}, {{}}}};
    if (!is_even()) light.waves.append_range(direct);
    return light;
  }

  /// Threads call visit(number, field, back) for the pixels of one focal plane. The factor `back` has taken the
  /// reference's phase out of the field.
  void for_pixels(const Exposure& light, double height, auto visit) const {
    if (problem_.cancelled != nullptr && problem_.context.ranks.any(*problem_.cancelled)) throw Cancelled();
    const double z = height / problem_.particle.scale.side;
    const Index pixels = image_.pixels.value();
    const Jones& alone = light.reference.fields.front();
    const Complex lateral = light.reference.q * light.reference.turns.front();
    const std::vector<double> places = centred_steps(pixels, pixel_side());
    std::vector<Complex> along_x(pixels);
    std::ranges::transform(places, along_x.begin(), [&](double x) { return cis(-lateral.real() * x); });
    pixel_sums(light.waves, z, pixels, pixel_side(), problem_.context.threads,
               [&](Index row, std::span<const Jones> field) {
                 const Complex of_row = cis(-lateral.imag() * places[row] - light.reference.kz * z);
                 for (Index i = 0; i < pixels; ++i) {
                   const Complex back = of_row * along_x[i];
                   visit(row * pixels + i, Jones{alone.x + back * field[i].x, alone.y + back * field[i].y}, back);
                 }
               });
  }

  void weigh_focal_planes(PupilField& field, std::span<const double> weights) const {
    const Exposure light = exposure();
    const Jones& alone = light.reference.fields.front();
    const std::vector<DirectionRing> rings = scattered_rings();
    std::vector<PupilRing> weighed(light.waves.begin(), light.waves.begin() + std::ssize(rings));
    for (PupilRing& ring : weighed) std::ranges::fill(ring.fields, Jones{});
    const bool is_phase = image_.kind == ImageKind::phase;
    const double scale = power_scale();
    std::vector<Jones> factors(square(image_.pixels.value()));
    for (const double height : focal_heights(image_)) {
      for_pixels(light, height, [&](Index i, const Jones& total, Complex back) {
        const Complex slope = scale * back * (is_phase ? Complex{weights[2 * i], -weights[2 * i + 1]} : 2 * weights[i]);
        const Jones& partner = is_phase ? alone : total;
        factors[i] = {slope * std::conj(partner.x), slope * std::conj(partner.y)};
      });
      add_transposed_pixel_sums(weighed, height / problem_.particle.scale.side, image_.pixels.value(), pixel_side(),
                                factors, problem_.config.hardware.instruction_set, problem_.context.threads);
      weights = weights.subspan((is_phase ? 2 : 1) * factors.size());
    }
    for (std::size_t i = 0; const DirectionRing& ring : rings) {
      std::vector<Jones>& own = weighed[i++].fields;
      const double factor = pupil_factor(ring, index_);
      for (Jones& each : own) each = {factor * each.x, factor * each.y};
      field.weigh_ring(std::atan2(ring.sine, ring.cosine), ring.turns, own);
    }
  }

  /// Intensities are over the incident one, or over an emitter's power.
  double power_scale() const { return 1 / (is_emitted_ ? view_.free_power() : incident_flux(problem_)); }

  Cone cone() const { return cone_of(problem_.config.light, axis_, {0, image_.aperture}); }

  PupilField pupil_field() const {
    return {problem_.background->stack(), k_, cone(), view_.reach(),
            [&](std::span<const Vec3> directions) { return view_.amplitudes(directions, is_emitted_); }};
  }

  std::vector<DirectionRing> scattered_rings() const {
    const Reach sources = view_.reach(), field_of_view = seen();
    return direction_rings(problem_.background->stack(), k_, cone(),
                           {field_of_view.lateral + sources.lateral, field_of_view.vertical + sources.vertical});
  }

  /// The incident waves that the stack reflects or transmits into the aperture.
  std::vector<PupilRing> direct_light(const Reach& seen) const {
    if (image_.kind == ImageKind::dark || is_emitted_) return {};
    const Stack& stack = problem_.background->stack();
    const bool rising = axis_.z > 0;
    const int medium = rising ? 0 : stack.last();
    std::vector<PupilRing> pupil;
    for (const IncidentRing& ring : incident_rings(problem_, view_.light(), solution_.polarization, seen, aperture_)) {
      const Vec3& first = ring.front().direction;
      const double sine = std::hypot(first.x, first.y), lateral = incident_flux(problem_) * sine;
      if (lateral > aperture_ * (1 + 1e-12) || !DressedWave(stack, k_, ring.front()).has(medium, rising)) continue;
      const double normal = axis_.z * std::sqrt(std::max(0.0, square(index_) - square(lateral)));
      PupilRing& passed = pupil.emplace_back(k_ * lateral, k_ * normal);
      for (const IncidentWave& wave : ring) {
        const Complex turn = sine > 0 ? Complex{wave.direction.x, wave.direction.y} / sine : 1;
        const Vec3 n = 1 / index_ * Vec3{lateral * turn.real(), lateral * turn.imag(), normal};
        passed.turns.push_back(turn);
        passed.fields.push_back(
            made_parallel(lens_factor(index_, n.z) * DressedWave(stack, k_, wave).wave(medium, rising).amplitude, n));
      }
    }
    return pupil;
  }

  const Solution& solution_;
  const Problem& problem_;
  const ImageRequest& image_;
  LaboratoryView view_;
  Vec3 axis_;
  double k_, index_, aperture_;  // the last two relative to the particle's medium
  bool is_emitted_;
};

Dataset measure_image(const Solution& solution) {
  const Microscope microscope(solution);
  return solution.problem.config.wanted.image.kind == ImageKind::pupil ? microscope.back_focal_plane()
                                                                       : microscope.focal_planes();
}

void adjoint_of_image(Adjoint& adjoint) {
  adjoint.weight("image_background");  // it owes nothing to the particle
  const bool is_phase = adjoint.problem.config.wanted.image.kind == ImageKind::phase;
  const std::vector<double> weights = adjoint.weights(is_phase ? "image_field" : "image");
  if (!weights.empty()) Microscope(adjoint.solution).add_to(adjoint, weights);
}

void derive_phase(const Config& config, Dataset& results, const std::string& ending) {
  const Array* field = results.find("image_field" + ending);
  if (field == nullptr || !results.contains("image_field_X")) return;  // the other polarization is still to come
  const Index pixels = config.wanted.image.pixels.value();
  Array phase{{"image" + ending, image_units(config), "Phase of the image over the reference's", Rule::ratio},
              field->axes};
  for (auto rest = field->complex_values(); !rest.empty(); rest = rest.subspan(square(pixels)))
    phase.values.append_range(unwrapped_phase(rest.first(square(pixels)), pixels));
  results.set(std::move(phase));
}

/// Where X was not solved for, its image is Y's after a quarter turn.
void turn_y_to_x(const Problem& problem, const Frame& /*frame*/, Dataset& results) {
  const std::string stem = results.contains("image_field_Y") ? "image_field" : "image";
  if (results.contains(stem + "_X")) return;
  const Array& y = results.at(stem + "_Y");
  Array x = y, mean = y;
  x.name = stem + "_X";
  mean.name = stem;
  const Index side = problem.config.wanted.image.pixels.value(), width = y.is_complex ? 2 : 1;
  constexpr Index strip = 8;  // columns, whose rows in the other image stay in the cache
  for (Index first = 0; first < std::ssize(y.values); first += width * square(side)) {
    for (Index left = 0; left < side; left += strip) {
      for (Index row = 0; row < side; ++row) {
        for (Index column = left; column < std::min(left + strip, side); ++column) {
          const Index to = first + width * (row * side + column),
                      from = first + width * (column * side + side - 1 - row);
          for (Index part = 0; part < width; ++part) x.values[to + part] = y.values[from + part];
        }
      }
    }
  }
  std::ranges::transform(y.values, x.values, mean.values.begin(), [](double a, double b) { return (a + b) / 2; });
  results.set(std::move(x));
  results.set(std::move(mean));
  for (const char* ending : {"", "_Y", "_X", "_P"}) derive_phase(problem.config, results, ending);
}

}  // namespace

extern const Observable images{.is_wanted = [](const Config& config) { return config.wanted.image.kind.has_value(); },
                               .measure = measure_image,
                               .join = turn_y_to_x,
                               .derive = derive_phase,
                               .adjoint = adjoint_of_image,
                               .resolves_azimuth = true};

}  // namespace aureole
