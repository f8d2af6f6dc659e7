#include "matvec/periodic_tensor.hpp"

#include <algorithm>

#include "matvec/ewald_table.hpp"
#include "matvec/fftw_plan.hpp"
#include "matvec/line_plan.hpp"
#include "physics/lateral_symbols.hpp"

namespace aureole {
namespace {

/// The frequencies of a padded axis are then symmetric about zero.
constexpr double padded_twist = 0.5;

/// The preconditioner's box is a quarter larger than the particle's.
Index with_margin(Index cells) { return ceil_div(5 * cells, 4); }

std::optional<StackSymbol> stack_symbol(const PeriodicSetting& setting) {
  return setting.stack.transform([&](const Stack& stack) {
    return StackSymbol(stack, setting.lattice, setting.box.z, setting.interaction == InteractionKind::lattice);
  });
}

void add_tensors(std::span<const Sym3> terms, Complex factor, std::span<Sym3> sums) {
  for (std::size_t i = 0; i < std::min(terms.size(), sums.size()); ++i) sums[i] = sums[i] + scaled(terms[i], factor);
}

/// Deals out what StackSymbol gives.
void add_returned(std::span<const Sym3> returned, double factor, std::span<Sym3> direct, std::span<Sym3> reflected) {
  add_tensors(returned, factor, reflected);
  add_tensors(returned.subspan(reflected.size()), factor, direct);
}

class ClosedFormTensor final : public CyclicTensor {
 public:
  ClosedFormTensor(const PeriodicSetting& setting, const CyclicLayout& cyclic, std::optional<StackSymbol> stack)
      : lattice_(setting.lattice), depolarization_(setting.depolarization), stack_(std::move(stack)) {
    layout = cyclic;
    depth = std::numeric_limits<Index>::max();
    reflects = stack_.has_value();
    has_mirrors = true;
  }

  void add_column(Index l, Index m, std::span<Sym3> direct, std::span<Sym3> reflected) const override {
    const Vec3 zone = zone_of(lattice_);
    const LateralWavevector q{2 * zone.x * std::remainder((double(l) + layout.twist_x(m)) / double(layout.length_x), 1),
                              2 * zone.y * std::remainder((double(m) + layout.twist_y) / double(layout.length_y), 1)};
    const double per_area = 1 / (lattice_.sides.x * lattice_.sides.y);
    add_lattice_symbol(lattice_, depolarization_, q, direct);
    for (Sym3& tensor : direct) tensor = scaled(tensor, per_area);
    if (stack_) {
      std::vector<Sym3> returned(stack_->size());
      stack_->add(q, returned);
      add_returned(returned, per_area, direct, reflected);
    }
    // On the zone's edge Q and its mirror image are one frequency, and share it.
    for (const int axis : {0, 1}) {
      if (!is_on_edge(axis == 0 ? q.x : q.y, zone[axis])) continue;
      for (const std::span<Sym3> tensors : {direct, reflected}) {
        for (Sym3& tensor : tensors) tensor[5] = tensor[4 - axis] = 0;
      }
    }
  }

 private:
  Lattice lattice_;
  Complex depolarization_;
  std::optional<StackSymbol> stack_;
};

/// The lateral spectrum of a table in space.
class TableSpectrum {
 public:
  /// Along an axis with a window, the table is weighted by 1 - |offset| / window.
  TableSpectrum(const OffsetTable& table, const CyclicLayout& layout, const Int3& windows, Threads& threads)
      : layout_(layout) {
    const auto& [xs, ys, sides] = table.offsets();
    width_ = std::ssize(table.at(0, 0));
    values_.resize(layout.length_x * layout.length_y * width_);
    const auto weight = [](Index offset, Index length, double twist, Index window) {
      const double share = window > 0 ? 1 - double(std::abs(offset)) / double(window) : 1;
      return share * cis(-2 * pi * twist * double(offset) / double(length));
    };
    const auto wrapped = [](Index offset, Index length) { return (offset % length + length) % length; };
    const FftwPlan along_x({{layout.length_x, width_}}, width_, FftwPlan::Direction::forward),
        along_y({{layout.length_y, layout.length_x * width_}}, width_, FftwPlan::Direction::forward);
    threads.for_each(layout.length_y, [&](Index row) {
      for (Index y = ys.begin + wrapped(row - ys.begin, layout.length_y); y < ys.end; y += layout.length_y) {
        const Complex in_y = weight(y, layout.length_y, layout.twist_y, windows.y);
        for (Index x = xs.begin; x < xs.end; ++x) {
          add_tensors(as_tensors(table.at(x, y)), in_y * weight(x, layout.length_x, layout.first_twist_x, windows.x),
                      as_tensors(std::span(values_).subspan(place(wrapped(x, layout.length_x), row), width_)));
        }
      }
      along_x.run(&values_[place(0, row)]);
    });
    threads.for_each(layout.length_x, [&](Index l) { along_y.run(&values_[place(l, 0)]); });
  }

  std::span<const Sym3> at(Index l, Index m) const {
    return as_tensors(std::span(values_).subspan(place(l, m), width_));
  }

 private:
  Index place(Index l, Index m) const { return (m * layout_.length_x + l) * width_; }

  CyclicLayout layout_;
  Index width_;
  std::vector<Complex> values_;
};

class TabulatedTensor final : public CyclicTensor {
 public:
  TabulatedTensor(const OffsetTable& direct, const CyclicLayout& cyclic, const Int3& windows, Threads& threads)
      : direct_(direct, cyclic, windows, threads) {
    layout = cyclic;
    depth = std::ssize(direct_.at(0, 0));
  }

  void add_stack(const OffsetTable& returned, Threads& threads) {
    returned_.emplace(returned, layout, Int3{}, threads);
    reflects = true;
  }

  void add_column(Index l, Index m, std::span<Sym3> direct, std::span<Sym3> reflected) const override {
    std::ranges::copy(direct_.at(l, m).first(direct.size()), direct.begin());
    if (returned_) add_returned(returned_->at(l, m), 1, direct, reflected);
  }

 private:
  TableSpectrum direct_;
  std::optional<TableSpectrum> returned_;
};

LateralOffsets offsets_of(const PeriodicSetting& setting, const PeriodicRoute& route) {
  const auto along = [&](int axis) {
    return route.is_cyclic.at(axis) ? Range{0, setting.cell.voxels[axis]}
                                    : Range{1 - setting.box[axis], setting.box[axis]};
  };
  return {along(0), along(1), setting.lattice.sides};
}

Index table_depth(const PeriodicSetting& setting, const PeriodicRoute& route) {
  return route.is_cyclic[0] || route.is_cyclic[1] ? with_margin(setting.box.z) : setting.box.z;
}

Sym3 point_tensor_at(double k, const Vec3& r) { return r == Vec3{} ? Sym3{} : point_tensor(k, length(r)).at(r); }

/// Puts the lattice interaction in the place of the point dipoles', within the central cell.
void correct_own_cell(const PeriodicSetting& setting, Tensor& own, OffsetTable& table, Threads& threads) {
  const Int3& box = setting.box;
  own.prepare(box, false, threads);
  threads.for_each(box.z, [&](Index z) {
    std::vector<Sym3> row(box.x);
    for (Index y = 0; y < box.y; ++y) {
      own.row(y, z, row, false);
      for (Index x = 0; x < box.x; ++x) {
        const Vec3 r = elementwise(to_real({x, y, z}), setting.lattice.sides);
        const Sym3 excess = row[x] - point_tensor_at(setting.lattice.k, r);
        for (const auto& [sx, sy] : {std::pair{1, 1}, {-1, 1}, {1, -1}, {-1, -1}}) {
          if ((x == 0 && sx < 0) || (y == 0 && sy < 0)) continue;
          const std::array signs{1, 1, 1, sy, sx, sx * sy};
          Sym3& entry = as_tensors(table.at(sx * x, sy * y))[z];
          for (int e = 0; e < 6; ++e) entry[e] += double(signs.at(e)) * excess[e];
        }
      }
    }
  });
}

/// Does so for any other interaction, out to a distance that holds the box. The difference falls off, or rings, and
/// is tapered to zero by twice that distance.
void correct_near_images(const PeriodicSetting& setting, const Tensor& own, OffsetTable& table, Threads& threads) {
  constexpr double least_reach = 12;
  const Vec3& sides = setting.lattice.sides;
  const double reach = std::max(least_reach, std::hypot(double(setting.box.x), double(setting.box.y)));
  const auto correct = [&](Index x, Index y, const Vec3& lateral, Complex phase) {
    const Complex weight = square(std::cos(pi / 2 * std::max(0.0, length(lateral) / reach - 1))) * phase;
    for (Index z = 0; Sym3& entry : as_tensors(table.at(x, y))) {
      const Vec3 r = lateral + Vec3{0, 0, double(z++) * sides.z};
      if (r != Vec3{}) entry = entry + scaled(own.at_distance(r) - point_tensor_at(setting.lattice.k, r), weight);
    }
  };
  for_near_images(setting.cell, table.offsets(), 2 * reach, threads, correct);
}

OffsetTable direct_table(const PeriodicSetting& setting, const PeriodicRoute& route, Tensor& own, InstructionSet set,
                         Threads& threads) {
  const LateralOffsets offsets = offsets_of(setting, route);
  const Lattice& lattice = setting.lattice;
  const Index depth = table_depth(setting, route);
  if (route.way == PeriodicRoute::Way::plane_waves) {
    const Vec3 extent = offsets.extent() + Vec3{0, 0, double(depth) * lattice.sides.z};
    const auto symbol = [&](const LateralWavevector& q, std::span<Complex> values) {
      add_lattice_symbol(lattice, setting.depolarization, q, as_tensors(values));
    };
    return sum_waves(lateral_waves(setting.cell, {zone_of(lattice), lattice.k, extent}), offsets, 6 * depth, symbol,
                     set, threads);
  }
  OffsetTable table = ewald_table(setting.cell, lattice.k, offsets, {0, depth}, EwaldNumbers::tensor, set, threads);
  if (setting.interaction == InteractionKind::lattice) {
    correct_own_cell(setting, own, table, threads);
  } else if (setting.interaction != InteractionKind::poi) {
    correct_near_images(setting, own, table, threads);
  }
  return table;
}

}  // namespace

bool is_mostly_empty(const PeriodicCell& cell, const Vec3& extent) {
  constexpr double cells_per_padded_box = 6, clearance = 1.3;
  const auto is_near = [&](const Vec3& image) {
    return image != Vec3{} && std::abs(image.x) < clearance * extent.x && std::abs(image.y) < clearance * extent.y;
  };
  const double own = cell.periods() == 1 ? extent[cell.axis()] : extent.x * extent.y;
  return cell.measure() > cells_per_padded_box * own &&
         std::ranges::none_of(cell.translations(clearance * std::hypot(extent.x, extent.y)), is_near);
}

PeriodicRoute::PeriodicRoute(const PeriodicSetting& setting) {
  const PeriodicCell& cell = setting.cell;
  const Int3& box = setting.box;
  const bool on_lattice = setting.interaction == InteractionKind::lattice;
  const bool by_waves =
      on_lattice && cell.is_commensurate() && !is_mostly_empty(cell, elementwise(to_real(box), setting.lattice.sides));
  const auto holds_box = [&](int axis) {
    const Index period = cell.voxels[axis];
    return period >= box[axis] && smooth_length(period) == period;
  };
  way = !by_waves ? Way::ewald : holds_box(0) && holds_box(1) ? Way::closed_form : Way::plane_waves;
  const auto plan_axis = [&](int axis, Index& length, double& twist) {
    const Index padded = smooth_length(2 * box[axis] - 1);
    // The lattice's correction for the central cell alone is not periodic.
    const bool may_wrap = cell.shear == 0 && (by_waves || !on_lattice) && cell.voxels[axis] <= padded + 1;
    is_cyclic.at(axis) = way == Way::closed_form || (holds_box(axis) && may_wrap);
    length = is_cyclic.at(axis) ? cell.voxels[axis] : padded;
    twist =
        is_cyclic.at(axis) ? cell.bloch[axis] * double(length) * setting.lattice.sides[axis] / (2 * pi) : padded_twist;
  };
  plan_axis(0, layout.length_x, layout.first_twist_x);
  plan_axis(1, layout.length_y, layout.twist_y);
  if (way == Way::closed_form) layout.shear = double(cell.shear) / double(layout.length_y);
}

PeriodicTensors make_periodic_tensors(const PeriodicSetting& setting, Tensor& own, InstructionSet set,
                                      Threads& threads) {
  const PeriodicRoute route(setting);
  const std::optional<StackSymbol> stack = stack_symbol(setting);
  if (route.way == PeriodicRoute::Way::closed_form) {
    return {std::make_shared<ClosedFormTensor>(setting, route.layout, stack),
            std::make_shared<ClosedFormTensor>(setting, route.layout, std::nullopt)};
  }
  std::shared_ptr<TabulatedTensor> interaction, circulant;
  {
    const OffsetTable direct = direct_table(setting, route, own, set, threads);
    interaction = std::make_shared<TabulatedTensor>(direct, route.layout, Int3{}, threads);
    const auto [along_x, along_y] = route.is_cyclic;
    CyclicLayout tight = route.layout;
    if (!along_x) tight.length_x = smooth_length(with_margin(setting.box.x));
    if (!along_y) tight.length_y = smooth_length(with_margin(setting.box.y));
    const Int3 windows{along_x ? 0 : setting.box.x, along_y ? 0 : setting.box.y, 0};
    if (along_x || along_y) circulant = std::make_shared<TabulatedTensor>(direct, tight, windows, threads);
  }
  if (stack) {
    const LateralOffsets offsets = offsets_of(setting, route);
    const auto symbol = [&](const LateralWavevector& q, std::span<Complex> values) {
      stack->add(q, as_tensors(values));
    };
    const LateralWaves waves = lateral_waves(setting.cell, stack->bounds(offsets.extent()));
    interaction->add_stack(sum_waves(waves, offsets, 6 * stack->size(), symbol, set, threads), threads);
  }
  return {interaction, circulant};
}

PeriodicBytes periodic_tensor_bytes(const PeriodicSetting& setting) {
  const PeriodicRoute route(setting);
  if (route.way == PeriodicRoute::Way::closed_form) return {};
  const Index returned = setting.stack ? stack_symbol(setting)->size() : 0, direct = table_depth(setting, route);
  const Index copies = route.is_cyclic[0] || route.is_cyclic[1] ? 2 : 1;
  const double layer = sizeof(Sym3) * double(route.layout.length_x * route.layout.length_y);
  return {layer * double(copies * direct + returned), layer * double(std::max(direct, returned))};
}

}  // namespace aureole
