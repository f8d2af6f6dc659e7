#include "results/aligned_quantities.hpp"

#include <ranges>

#include "results/observable.hpp"

namespace aureole {
namespace {

constexpr double vertical_light = 1, horizontal_light = -1;  // Q over I

/// Sets arrays over the elevations, each from one of the matrices.
class ElevationColumns {
 public:
  explicit ElevationColumns(Dataset& results) : results_(results), elevations_(results.axis("elevation")) {}

  /// An array's numbers at one elevation, filled up with zeros.
  MuellerMatrix matrix(std::string_view name, Index elevation) const {
    const std::vector<double>& values = results_.at(name).values;
    const Index size = std::ssize(values) / elevations_.size;
    MuellerMatrix matrix{};
    std::copy_n(&values[elevation * size], size, matrix.begin());
    return matrix;
  }

  void set(Quantity quantity, std::string_view source, const auto& formula) {
    std::vector<double> values(elevations_.size);
    for (Index i = 0; i < elevations_.size; ++i) values[i] = formula(matrix(source, i));
    results_.set(std::move(quantity), {elevations_}, std::move(values));
  }

 private:
  Dataset& results_;
  Axis elevations_;
};

void derive_polarized_sections(ElevationColumns& columns) {
  for (const auto& [name, source, meaning, goal] :
       {std::tuple{"Cext", "extinction_matrix", "Extinction", Goal::cross_section},
        {"Cabs", "absorption_vector", "Absorption", Goal::cross_section},
        {"Csca", "scattering_vector", "Scattering", Goal::none}}) {
    for (const auto& [letter, q] : {std::pair{'h', horizontal_light}, {'v', vertical_light}}) {
      columns.set({fmt::format("{}_{}", name, letter), "um^2", fmt::format("{} of light along {}", meaning, letter),
                   Rule::additive, goal},
                  source, [q](const MuellerMatrix& m) { return for_linear_light(m, 0, q); });
    }
  }
  columns.set({"Cpol", "um^2", "Half of Cext_h - Cext_v", Rule::additive, Goal::difference}, "extinction_matrix",
              [](const MuellerMatrix& k) { return -k[1]; });
  columns.set({"Ccirc", "um^2", "Phase lag of h less that of v", Rule::additive, Goal::difference}, "extinction_matrix",
              [](const MuellerMatrix& k) { return k[11]; });
}

/// As in Bringi & Chandrasekar, Polarimetric Doppler Weather Radar (2001), chapter 3.
void derive_radar(ElevationColumns& columns) {
  const auto hh = [](const MuellerMatrix& z) { return radar_cross_section(z, horizontal_light, horizontal_light); };
  const auto vv = [](const MuellerMatrix& z) { return radar_cross_section(z, vertical_light, vertical_light); };
  const auto hv = [](const MuellerMatrix& z) {
    return std::max(0.0, radar_cross_section(z, horizontal_light, vertical_light));
  };
  const auto correlation = [](const MuellerMatrix& z) { return 2 * pi * Complex{-z[10] - z[15], z[11] - z[14]}; };
  const auto decibels = [](double ratio) {
    constexpr double rounding = 1e-12;  // an upright body of revolution has no LDR at all
    return 10 * std::log10(std::max(ratio, rounding));
  };
  const auto set = [&](Quantity quantity, const auto& formula) {
    columns.set(std::move(quantity), "backscatter_matrix", formula);
  };
  set({"sigma_hh", "um^2", "Radar cross section, sent and received along h", Rule::additive, Goal::map}, hh);
  set({"sigma_vv", "um^2", "Radar cross section, sent and received along v", Rule::additive, Goal::map}, vv);
  set({"sigma_hv", "um^2", "Radar cross section, sent along h and received along v"}, hv);
  set({"ZDR", "dB", "Differential reflectivity, sigma_hh over sigma_vv", Rule::ratio},
      [&](const MuellerMatrix& z) { return decibels(hh(z) / vv(z)); });
  set({"LDR", "dB", "Linear depolarization ratio, sigma_hv over sigma_hh", Rule::ratio},
      [&](const MuellerMatrix& z) { return decibels(hv(z) / hh(z)); });
  set({"rho_hv", "1", "Copolar correlation coefficient", Rule::ratio, Goal::fraction},
      [&](const MuellerMatrix& z) { return std::min(1.0, std::abs(correlation(z)) / std::sqrt(hh(z) * vv(z))); });
  set(phase_quantity("delta_hv", "Backscatter differential phase"),
      [&](const MuellerMatrix& z) { return std::arg(correlation(z)) / degree; });
  columns.set({"KDP", "degree um^2", "Specific differential phase, over the number density"}, "extinction_matrix",
              [](const MuellerMatrix& k) { return k[11] / degree; });
}

void derive_by_elevation(const Config& /*config*/, Dataset& results, const std::string& ending) {
  if (!ending.empty()) return;
  ElevationColumns columns(results);
  derive_polarized_sections(columns);
  derive_radar(columns);
  for (const auto& [name, source, meaning] : {std::tuple{"Cpr", "pressure_matrix", "8 pi times the force"},
                                              {"Ctrq", "torque_matrix", "8 pi k times the torque"}}) {
    for (int axis = 0; axis < 3 && results.contains(source); ++axis) {
      const char letter = "vhk"[axis];
      columns.set({fmt::format("{}.{}", name, letter), "um^2",
                   fmt::format("{} of unpolarized light along {}", meaning, letter)},
                  source, [axis](const MuellerMatrix& m) { return m[4 * axis]; });
    }
  }
}

}  // namespace

void AlignedResponse::add(double weight, const AlignedResponse& term) {
  for (const auto part : {&AlignedResponse::extinction, &AlignedResponse::backscatter, &AlignedResponse::powers,
                          &AlignedResponse::recoil, &AlignedResponse::torque})
    add_scaled(this->*part, weight, term.*part);
}

void AlignedResponse::bound_absorption() {
  const double most = std::abs(powers[0]);
  for (const int column : {1, 2, 3}) powers[column] = std::clamp(powers[column], -most, most);
}

AlignedResponse AlignedResponse::turned(double angle) const {
  const MuellerMatrix on = stokes_rotation(angle), back = stokes_rotation(-angle);
  const double c = std::cos(angle), s = std::sin(angle);
  const MuellerMatrix of_vector{c, s, 0, 0, -s, c, 0, 0, 0, 0, 1};
  return {chained(on, extinction, back), chained(back, backscatter, back), chained(stokes_rotation(0), powers, back),
          chained(of_vector, recoil, back), chained(of_vector, torque, back)};
}

Dataset to_dataset(std::span<const AlignedResponse> responses, const Axis& elevations, const WantedResults& wanted) {
  Dataset results;
  const Axis rows = Axis::stokes("row"), columns = Axis::stokes("column");
  // From the matrix's row `first` on, as many rows as the axes hold.
  const auto set = [&](Quantity quantity, std::vector<Axis> axes, const auto& matrix_of, int first = 0) {
    const Index size = columns.size * (axes.size() > 1 ? axes.front().size : 1);
    std::vector<double> values;
    for (const AlignedResponse& response : responses)
      values.append_range(std::invoke(matrix_of, response) | std::views::drop(4 * first) | std::views::take(size));
    axes.insert(axes.begin(), elevations);
    results.set(std::move(quantity), axes, std::move(values));
  };
  set({"extinction_matrix", "um^2", "Extinction matrix", Rule::additive, Goal::cross_section}, {rows, columns},
      &AlignedResponse::extinction);
  set({"absorption_vector", "um^2", "Absorption of each incident Stokes parameter"}, {columns},
      &AlignedResponse::powers, AlignedResponse::absorbed);
  set({"scattering_vector", "um^2", "Scattering of each incident Stokes parameter"}, {columns},
      &AlignedResponse::powers, AlignedResponse::scattered);
  set({"backscatter_matrix", "um^2", "Phase matrix backwards, for each steradian"}, {rows, columns},
      &AlignedResponse::backscatter);
  if (wanted.pressure) {
    set({"pressure_matrix", "um^2", "8 pi times the force along v, h and k, of each incident Stokes parameter"},
        {Axis::components(), columns}, [](const AlignedResponse& response) {
          MuellerMatrix pressure{};
          std::copy_n(response.extinction.begin(), 4, &pressure[8]);
          add_scaled(pressure, -1, response.recoil);
          return pressure;
        });
  }
  if (wanted.torque) {
    set({"torque_matrix", "um^2", "8 pi k times the torque about the centre of mass, of each Stokes parameter"},
        {Axis::components(), columns}, &AlignedResponse::torque);
  }
  return results;
}

std::vector<const Array*> arrays_by_elevation(const Dataset& results) {
  std::vector<const Array*> arrays;
  for (const Array& array : results.arrays) {
    if (std::ssize(array.axes) > results.swept_axes && array.axes.back() == "elevation") arrays.push_back(&array);
  }
  return arrays;
}

extern const Observable aligned_quantities{.is_wanted = [](const Config& config) { return config.is_aligned(); },
                                           .derive = derive_by_elevation,
                                           .is_sampled_from_far_field = true};

}  // namespace aureole
