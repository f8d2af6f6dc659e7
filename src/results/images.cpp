// What a camera behind an objective on the z axis records, by position at the particle. Intensities are relative to the
// incident light's, so that a dark image integrates to Ccollect.
#include <algorithm>

#include "model/instruments.hpp"
#include "observables/phase_unwrapping.hpp"
#include "observables/pupil.hpp"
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
    const std::vector<Axis> axes = image_axes(image_);
    const std::vector<double>& steps = axes[0].values;
    const Index pixels = axes[0].size;
    const double n = index_ * problem_.config.light.host_index;
    const double scale = square(problem_.particle.scale.side / k_) / (index_ * n * n) * power_scale();
    const PupilField field = pupil_field();
    std::vector<double> values(square(pixels));
    // The eight images of a pixel in the square's mirrors lie on one ring.
    problem_.context.threads.for_each(ceil_div(pixels, 2), [&](Index i) {
      for (Index j = 0; j <= i; ++j) {
        const double aperture = std::hypot(steps[i], steps[j]), angle = std::asin(std::min(1.0, aperture / n));
        if (aperture >= image_.aperture) continue;
        const PupilField::Harmonics harmonics = field.on_ring(axis_.z > 0 ? angle : pi - angle);
        const double factor = scale / std::cos(angle);
        const auto fill = [&](Index x, Index y) {
          const auto [f, g] =
              PupilField::at_opposites(harmonics, aperture > 0 ? Complex{steps[x], steps[y]} / aperture : 1);
          values[y * pixels + x] = factor * (std::norm(f.x) + std::norm(f.y));
          values[square(pixels) - 1 - y * pixels - x] = factor * (std::norm(g.x) + std::norm(g.y));
        };
        for (const Index other : {j, pixels - 1 - j}) {
          fill(i, other);
          fill(other, i);
        }
      }
    });
    Dataset results;
    results.set({"image", image_units(problem_.config), "Power in the back focal plane, for each unit of NA squared",
                 Rule::additive, Goal::contrast},
                axes, std::move(values));
    return results;
  }

  Dataset focal_planes() const {
    const double side = problem_.particle.scale.side, pixel = image_.pixel.value() / side;
    const Index pixels = image_.pixels.value();
    const std::vector<double> heights = focal_heights(image_);
    const Reach seen{pixel * double(pixels) * std::sqrt(0.5),
                     std::max(std::ranges::max(heights), -std::ranges::min(heights)) / side};
    std::vector<PupilRing> waves = scattered_light(seen), direct = direct_light(seen);
    // One wave is added exactly, so that the faintest contrast keeps its digits.
    const BeamKind beam = problem_.config.light.beam.kind;
    const bool is_even = beam == BeamKind::plane || beam == BeamKind::condenser;
    const PupilRing reference = is_even && !direct.empty() ? direct.front() : PupilRing{0, 0, {1}, {{}}};
    if (!is_even) waves.append_range(direct);
    const Jones& alone = reference.fields.front();
    const Complex lateral = reference.q * reference.turns.front();
    const std::vector<double> places = centred_steps(pixels, pixel);
    std::vector<Complex> along_x(pixels);
    std::ranges::transform(places, along_x.begin(), [&](double x) { return cis(-lateral.real() * x); });

    const bool is_phase = image_.kind == ImageKind::phase;
    const Index width = is_phase ? 2 : 1;
    const double scale = power_scale();
    std::vector<double> values(width * heights.size() * square(pixels));
    for (double* plane = values.data(); const double height : heights) {
      if (problem_.cancelled != nullptr && problem_.context.ranks.any(*problem_.cancelled)) throw Cancelled();
      const auto take = [&](Index row, std::span<const Jones> field) {
        const Complex of_row = cis(-lateral.imag() * places[row] - reference.kz * height / side);
        double* out = plane + width * row * pixels;
        for (Index i = 0; i < pixels; ++i) {
          const Complex back = of_row * along_x[i];  // takes out the reference's phase
          const Complex x = alone.x + back * field[i].x, y = alone.y + back * field[i].y;
          if (is_phase) {
            const Complex product = scale * (x * std::conj(alone.x) + y * std::conj(alone.y));
            *out++ = product.real();
            *out++ = product.imag();
          } else {
            *out++ = scale * (std::norm(x) + std::norm(y));
          }
        }
      };
      pixel_sums(waves, height / side, pixels, pixel, problem_.context.threads, take);
      plane += width * square(pixels);
    }
    Dataset results;
    Quantity quantity{"image", image_units(problem_.config), "Intensity in the image", Rule::additive, Goal::contrast};
    if (is_phase)
      quantity = {"image_field", "1", "The field times the conjugate reference", Rule::additive, Goal::contrast,
                  true,          true};
    results.set(std::move(quantity), image_axes(image_), std::move(values));
    if (image_.kind != ImageKind::dark && is_even) {
      results.set({"image_background", "1", "Intensity in the image without the particle"},
                  scale * (std::norm(alone.x) + std::norm(alone.y)));
    }
    return results;
  }

 private:
  /// Intensities are over the incident one, or over an emitter's power.
  double power_scale() const { return 1 / (is_emitted_ ? view_.free_power() : incident_flux(problem_)); }

  Cone cone() const { return cone_of(problem_.config.light, axis_, {0, image_.aperture}); }

  PupilField pupil_field() const {
    return {problem_.background->stack(), k_, cone(), view_.reach(),
            [&](std::span<const Vec3> directions) { return view_.amplitudes(directions, is_emitted_); }};
  }

  std::vector<PupilRing> scattered_light(const Reach& seen) const {
    const Reach sources = view_.reach(), both{seen.lateral + sources.lateral, seen.vertical + sources.vertical};
    return scattered_pupil(direction_rings(problem_.background->stack(), k_, cone(), both), pupil_field(), k_, index_,
                           problem_.context.threads);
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
                               .resolves_azimuth = true};

}  // namespace aureole
