// What a target with two periods reflects, transmits and absorbs, in all and in each diffraction order.
#include <algorithm>
#include <ranges>
#include <tuple>
#include <valarray>

#include "model/periodic_grid.hpp"
#include "physics/sheet_waves.hpp"
#include "physics/stack_waves.hpp"
#include "results/adjoint.hpp"
#include "results/observable.hpp"
#include "system/energy_balance.hpp"

namespace aureole {
namespace {

struct Order {
  Index m, n;
  Vec3 wavevector;
  bool is_lit;  // False where the cell is solved on one slice, whose like cancel it in this order.
};

/// Reflected light returns to the side that it came from.
enum Side { reflected, transmitted };

/// The orders of one problem, and the media into which they leave.
class Orders {
 public:
  explicit Orders(const Problem& problem)
      : stack_(problem.background->stack()),
        k_(problem.particle.lattice.k),
        from_below_(problem.plan.frame.direction.z > 0),
        cell_(whole_cell(problem.config, problem.particle.grid, problem.particle.scale.side)) {
    // They go by the length of their reciprocal vectors, open or not, so each keeps its place throughout a sweep.
    const Vec3 bloch = problem.plan.cell->bloch;
    cell_.bloch = bloch;
    double longest = 0;
    constexpr double with_grazing = 1 + 1e-9;  // such an order counts as open
    for (const Vec3& q : cell_.wavevectors(with_grazing * std::max(wavenumber(reflected), wavenumber(transmitted))))
      longest = std::max(longest, length(q - bloch));
    cell_.bloch = {};
    for (const Vec3& g : cell_.wavevectors((1 + 1e-6) * longest)) {
      const auto number = [&](const Vec3& period) { return std::lround(dot(g, period) / (2 * pi)); };
      const std::optional<Vec3> solved = problem.plan.cell->reciprocal_vector_at(g);
      all.push_back({number(cell_.first), number(cell_.second), bloch + solved.value_or(g), solved.has_value()});
    }
    std::ranges::sort(all, {}, [&](const Order& order) {
      const Vec3 g = order.wavevector - bloch;
      return std::tuple(std::lround(100 * dot(g, g) * cell_.measure()), order.n, order.m);
    });
  }

  bool rises(Side side) const { return (side == transmitted) == from_below_; }
  int medium(Side side) const { return rises(side) ? 0 : stack_.last(); }
  Complex index(Side side) const { return stack_.media()[medium(side)].index; }
  /// Zero where no light leaves: behind a mirror, or in a metal.
  double wavenumber(Side side) const {
    const bool is_shut = (!rises(side) && stack_.ends_in_mirror()) || square(index(side)).real() <= 0;
    return is_shut ? 0 : k_ * index(side).real();
  }
  /// Zero for an evanescent order.
  Vec3 direction(const Order& order, Side side) const {
    const double k = wavenumber(side);
    const Vec3& q = order.wavevector;
    const double normal = k > 0 ? normal_wavenumber(k, dot(q, q)).real() : 0;
    return normal > 0 ? 1 / k * Vec3{q.x, q.y, rises(side) ? normal : -normal} : Vec3{};
  }
  double area() const { return cell_.measure(); }

  std::vector<Axis> axes(std::optional<Axis> last = {}) const {
    std::vector<Axis> list{Axis::counting("side", 2), Axis::counting("order", std::ssize(all))};
    if (last) list.push_back(*last);
    return list;
  }

  std::vector<Order> all;

 private:
  const Stack& stack_;
  double k_;
  bool from_below_;
  PeriodicCell cell_;
};

Dataset describe_orders(const Problem& problem) {
  const Orders orders(problem);
  std::vector<double> numbers, directions;
  for (const Order& order : orders.all) numbers.insert(numbers.end(), {double(order.m), double(order.n)});
  for (const Side side : {reflected, transmitted}) {
    for (const Order& order : orders.all) {
      const Vec3 n = orders.direction(order, side);
      directions.insert(directions.end(), {n.x, n.y, n.z});
    }
  }
  Dataset results;
  results.set({"order_number", "1", "The order's multiples of the two reciprocal vectors", Rule::per_grid},
              {orders.axes().back(), Axis::counting("mn", 2)}, std::move(numbers));
  results.set({"order_direction", "1", "Its direction, reflected and transmitted; zero if evanescent", Rule::per_grid},
              orders.axes(Axis::components()), std::move(directions));
  return results;
}

std::vector<SheetWaves> sheets_of(const Solution& solution, const Orders& orders) {
  const Problem& problem = solution.problem;
  std::vector<SheetWaves> sheets;
  sheets.reserve(orders.all.size());
  for (const Order& order : orders.all) {
    sheets.emplace_back(problem.background->stack(), problem.particle.lattice.k,
                        LateralWavevector{order.wavevector.x, order.wavevector.y}, solution.frame.e_y);
  }
  return sheets;
}

/// The dipoles' Fourier sums, from which all orders follow: for the rising and the falling wave of each.
struct OrderSums {
  OrderSums(const Solution& solution, const Orders& orders) {
    const Problem& problem = solution.problem;
    for (const SheetWaves& sheet : sheets_of(solution, orders)) {
      for (const bool rising : {true, false})
        wavevectors.push_back(-sheet.wavevector(problem.background->stack().own(), rising));
    }
    sums = fourier_sums(problem.far_field.sampling, solution.dipoles(), wavevectors);
  }
  std::vector<CVec3> wavevectors, sums;
};

/// The waves that the dipoles send into each order.
std::vector<SheetWaves> emitted_waves(const Solution& solution, const Orders& orders, const OrderSums& dipoles) {
  const Problem& problem = solution.problem;
  const auto& [wavevectors, sums] = dipoles;
  std::vector<SheetWaves> sheets = sheets_of(solution, orders);
  const PeriodicCell& cell = problem.plan.cell.value();
  for (std::size_t i = 0; i < sheets.size(); ++i) {
    const double per_area = orders.all[i].is_lit ? 1 / cell.measure() : 0;
    const Complex factor = per_area * problem.far_field.voxel_factor(wavevectors[2 * i]);
    sheets[i].emit(factor * sums[2 * i], factor * sums[2 * i + 1]);
  }
  return sheets;
}

/// By side, and then by order.
struct OrderFields {
  std::vector<double> efficiencies;
  std::vector<Complex> amplitudes, specular;
};

OrderFields fields_of_orders(const Solution& solution, const Orders& orders, const OrderSums& dipoles) {
  const Problem& problem = solution.problem;
  const Stack& stack = problem.background->stack();
  const std::vector<SheetWaves> sheets = emitted_waves(solution, orders, dipoles);

  // Each wave has its phase at the outer face of the stack on its side.
  const Frame& frame = solution.frame;
  const DressedWave light(stack, problem.particle.lattice.k,
                          {frame.direction, solution.incident_direction(), frame.centre});
  const auto light_at_face = [&](int medium, bool rising) {
    return sheets.front().amplitudes(light.wave(medium, rising, stack.media()[medium].origin(rising)).amplitude, medium,
                                     rising);
  };
  const int entry = orders.medium(reflected);
  const SP arriving = light_at_face(entry, !orders.rises(reflected));
  const SP incident = sheets.front().amplitudes(solution.incident_direction(), entry, !orders.rises(reflected));
  const auto as_fields = [&](const SP& u, Side side) { return SP{u.s, u.p / orders.index(side)}; };
  const auto along_incident = [e = as_fields(incident, reflected)](const SP& field) {
    return std::conj(e.s) * field.s + std::conj(e.p) * field.p;
  };
  const Complex unit = 1.0 / along_incident(as_fields(arriving, reflected));

  OrderFields fields;
  auto& [efficiencies, amplitudes, specular] = fields;
  for (const Side side : {reflected, transmitted}) {
    for (const auto [order, sheet] : std::views::zip(orders.all, sheets)) {
      const bool is_zeroth = order.m == 0 && order.n == 0;
      SP u{};
      if (orders.direction(order, side) != Vec3{}) {
        u = sheet.leaving(orders.rises(side));
        if (is_zeroth) u = u + light_at_face(orders.medium(side), orders.rises(side));
      }
      efficiencies.push_back(sheet.flux(u, orders.medium(side)) / sheets.front().flux(incident, entry));
      const SP field = unit * as_fields(u, side);
      amplitudes.insert(amplitudes.end(), {field.s, field.p});
      if (is_zeroth) specular.push_back(along_incident(field));
    }
  }
  return fields;
}

/// The area across the light that falls on one cell, in the user's units.
double lit_area(const Solution& solution, const Orders& orders) {
  return orders.area() * square(solution.problem.particle.scale.side) * std::abs(solution.frame.direction.z);
}

Dataset measure_orders(const Solution& solution) {
  const Stack& stack = solution.problem.background->stack();
  const Orders orders(solution.problem);
  auto [efficiencies, amplitudes, specular] = fields_of_orders(solution, orders, {solution, orders});
  std::array<double, 2> totals{};
  for (std::size_t i = 0; i < efficiencies.size(); ++i) totals.at(i / orders.all.size()) += efficiencies[i];

  Dataset results;
  const auto add_share = [&](const char* name, const char* meaning, double value) {
    results.set({name, "1", meaning, Rule::additive, Goal::fraction}, value);
  };
  const double absorbed = energy_balance(solution).absorption / lit_area(solution, orders);
  add_share("R", "Reflectance", totals[reflected]);
  add_share("T", "Transmittance", totals[transmitted]);
  add_share("A", "Share of the light that the particles absorb", absorbed);
  if (std::ranges::any_of(stack.media(), [](const Stack::Medium& medium) { return medium.eps().imag() != 0; }))
    add_share("A_layers", "Share that the layers absorb", 1 - totals[reflected] - totals[transmitted] - absorbed);
  add_share("R0", "Specular reflectance", efficiencies.front());
  add_share("T0", "Transmittance of the zeroth order", efficiencies[orders.all.size()]);
  results.set({"order_efficiency", "1", "The order's share of the incident power"}, orders.axes(),
              std::move(efficiencies));
  results.set({"order_amplitude", "1", "Its electric field along s and p", Rule::amplitude},
              orders.axes(Axis::counting("sp", 2)), amplitudes);
  results.set({"specular", "1", "The zeroth order's field in the incident polarization", Rule::amplitude},
              {orders.axes().front()}, specular);
  return results;
}

void adjoint_of_orders(Adjoint& adjoint) {
  const Solution& solution = adjoint.solution;
  const Orders orders(adjoint.problem);
  const std::size_t count = orders.all.size();
  const double on_layers = adjoint.weight("A_layers");
  adjoint.add_absorption((adjoint.weight("A") - on_layers) / lit_area(solution, orders));
  const auto weights = [&](const char* stem, std::size_t size) {
    std::vector<double> all = adjoint.weights(stem);
    all.resize(size);
    return all;
  };
  std::vector<double> on_efficiencies = weights("order_efficiency", 2 * count);
  const std::vector<double> on_amplitudes = weights("order_amplitude", 8 * count), on_specular = weights("specular", 4);
  for (const auto& [side, total, zeroth] : {std::tuple{reflected, "R", "R0"}, {transmitted, "T", "T0"}}) {
    const double on_each = adjoint.weight(total) - on_layers;
    for (double& weight : std::span(on_efficiencies).subspan(side * count, count)) weight += on_each;
    on_efficiencies[side * count] += adjoint.weight(zeroth);
  }
  if (adjoint.taken.empty()) return;

  // Each order's term is quadratic in its own two sums, so central differences are exact, and serve all at once.
  const OrderSums base(solution, orders);
  const auto terms_with = [&](std::size_t way, int component, Complex shift) {
    OrderSums varied = base;
    for (std::size_t i = 0; i < count; ++i) varied.sums[2 * i + way][component] += shift;
    const auto [efficiencies, amplitudes, specular] = fields_of_orders(solution, orders, varied);
    const auto weighted = [](const double* weight, Complex z) { return weight[0] * z.real() + weight[1] * z.imag(); };
    std::valarray<double> terms(count);
    for (std::size_t i = 0; i < 2 * count; ++i) {
      terms[i % count] += on_efficiencies[i] * efficiencies[i] + weighted(&on_amplitudes[4 * i], amplitudes[2 * i]) +
                          weighted(&on_amplitudes[4 * i + 2], amplitudes[2 * i + 1]);
    }
    terms[0] += weighted(&on_specular[0], specular[0]) + weighted(&on_specular[2], specular[1]);
    return terms;
  };
  const double step = adjoint.problem.plan.cell->measure();
  for (const std::size_t way : {0, 1}) {
    std::vector<CVec3> factors(count);
    for (int c = 0; c < 3; ++c) {
      for (const Complex part : {Complex{1}, imaginary_unit}) {
        const std::valarray<double> change = terms_with(way, c, step * part) - terms_with(way, c, -step * part);
        for (std::size_t i = 0; i < count; ++i) factors[i][c] += std::conj(part) * change[i] / (2 * step);
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (factors[i] != CVec3{}) adjoint.waves.push_back({factors[i], base.wavevectors[2 * i + way]});
    }
  }
}

/// X is left unsolved where a quarter turn takes Y to it. That turn takes each order to another.
void turn_y_into_x(const Problem& problem, const Frame& frame, Dataset& results) {
  if (results.contains("order_amplitude_X")) return;
  const Orders orders(problem);
  const Index count = std::ssize(orders.all);
  const Array &y_amplitudes = results.at("order_amplitude_Y"), &y_efficiencies = results.at("order_efficiency_Y");
  std::vector<Complex> amplitudes, specular;
  std::vector<double> efficiencies;
  for (const Side side : {reflected, transmitted}) {
    const double p_along_x = side == transmitted ? 1 : -1;
    specular.push_back(p_along_x * results.at("specular_Y").complex_values()[side]);
    for (const Order& order : orders.all) {
      const Vec3 before = dot(order.wavevector, frame.e_x) * frame.e_y - dot(order.wavevector, frame.e_y) * frame.e_x;
      const auto source =
          std::ranges::min_element(orders.all, {}, [&](const Order& each) { return length(each.wavevector - before); });
      const Index place = side * count + (source - orders.all.begin());
      const Complex s = y_amplitudes.complex_values()[2 * place], p = y_amplitudes.complex_values()[2 * place + 1];
      const bool is_zeroth = source == orders.all.begin();  // whose s and p do not turn with it
      amplitudes.insert(amplitudes.end(), {is_zeroth ? -p_along_x * p : s, is_zeroth ? p_along_x * s : p});
      efficiencies.push_back(y_efficiencies.values[place]);
    }
  }
  const auto set_x = [&](const std::string& stem, auto values) {
    const Array& y = results.at(stem + "_Y");
    Quantity quantity = y;
    quantity.name = stem + "_X";
    results.set(std::move(quantity), results.axes_of(y), std::move(values));
  };
  set_x("order_efficiency", std::move(efficiencies));
  set_x("order_amplitude", std::span<const Complex>(amplitudes));
  set_x("specular", std::span<const Complex>(specular));
  Observables(problem.config).derive(results);
}

void derive_phases(const Config& /*config*/, Dataset& results, const std::string& ending) {
  if (!results.contains("specular" + ending)) return;
  for (const auto& [name, side] : {std::pair{"R0_phase", reflected}, {"T0_phase", transmitted}}) {
    const Complex amplitude = results.at("specular" + ending).complex_values()[side];
    results.set(phase_quantity(name + ending, "Phase of the zeroth order in the incident polarization"),
                std::arg(amplitude) / degree);
  }
}

}  // namespace

extern const Observable diffraction_orders{
    .is_wanted = [](const Config& config) { return config.particle.periods && config.particle.periods->count() == 2; },
    .describe = describe_orders,
    .measure = measure_orders,
    .join = turn_y_into_x,
    .derive = derive_phases,
    .adjoint = adjoint_of_orders};

}  // namespace aureole
