#include "shapes/compose.hpp"

#include <memory>
#include <ranges>

#include "shapes/axes.hpp"
#include "shapes/bins.hpp"
#include "shapes/bounds.hpp"
#include "shapes/probing.hpp"

namespace aureole {
namespace {

using SharedShape = std::shared_ptr<const Shape>;  // a Config is often copied

SharedShape shared(Shape shape) { return std::make_shared<const Shape>(std::move(shape)); }

/// The reverse of placed_in.
Shape seen_from(const Shape& whole, Shape part) {
  part.centre = to_own(whole, part.centre);
  part.own_size = part.own_size.value_or(1) / whole.own_size.value_or(1);
  return part;
}

// These ask a shape in the common coordinates.

Vec3 box_corner(const Shape& shape, double side) { return to_common(shape, side / 2 * shape.extent); }

double reach_of(const Shape& shape, const Vec3& direction) {
  return dot(shape.centre, direction) + shape.own_size.value_or(1) * shape.reach(direction);
}

void add_landmarks(const Shape& shape, std::vector<Vec3>& points) {
  for (const Vec3& point : landmarks_of(shape)) points.push_back(to_common(shape, point));
}

std::optional<Shape> offset_of(const Shape& shape, double distance) {
  if (!shape.offset) return std::nullopt;
  return shape.offset(distance / shape.own_size.value_or(1)).transform(std::bind_front(placed_in, std::cref(shape)));
}

/// The domain at any point. Voxels take millions of them, so all that can be is worked out once.
class PlacedBody {
 public:
  explicit PlacedBody(SharedShape shape)
      : centre_(shape->centre),
        half_(0.5 * shape->own_size.value_or(1) * shape->extent),
        scale_(1 / shape->own_size.value_or(1)),
        shape_(std::move(shape)) {}

  int operator()(const Vec3& point) const {
    const Vec3 way = point - centre_;
    if (std::abs(way.x) > half_.x || std::abs(way.y) > half_.y || std::abs(way.z) > half_.z) return outside;
    return shape_->domain_at ? shape_->domain_at(scale_ * way) : domain_of(*shape_, scale_ * way);
  }

 private:
  Vec3 centre_, half_;
  double scale_;
  SharedShape shape_;
};

/// The domain at a point of a join, or of one body with other numbers for its domains.
class DomainLookup {
 public:
  struct Layer {
    PlacedBody body;
    std::vector<int> numbers;  ///< For the body's domains, from 0.
  };

  /// The first layer lies on top. Without bins all are tried.
  explicit DomainLookup(std::vector<Layer> layers, std::shared_ptr<const Bins> bins = nullptr)
      : layers_(std::make_shared<const std::vector<Layer>>(std::move(layers))), bins_(std::move(bins)) {}

  /// Takes a shape apart if it is a lookup already, so that a point passes through only one.
  static DomainLookup of(const Shape& shape) {
    if (const auto* lookup = shape.domain_at.target<DomainLookup>()) return *lookup;
    return DomainLookup({{PlacedBody(shared(in_own_lengths(shape))), counted_from(1, shape.domains)}});
  }

  static std::vector<int> counted_from(int first, int count) {
    return std::views::iota(first, first + count) | std::ranges::to<std::vector>();
  }

  DomainLookup renumbered(const std::vector<int>& numbers) const {
    std::vector<Layer> layers = *layers_;
    for (Layer& layer : layers) {
      for (int& number : layer.numbers) number = numbers[number - 1];
    }
    return DomainLookup(std::move(layers), bins_);
  }

  int operator()(const Vec3& point) const {
    if (!bins_) return first_among(*layers_, point);
    const auto layer = [&](int part) -> const Layer& { return (*layers_)[layers_->size() - 1 - part]; };
    return first_among(bins_->at(point) | std::views::transform(layer), point);
  }

 private:
  static int first_among(const auto& layers, const Vec3& point) {
    for (const Layer& layer : layers) {
      if (const int domain = layer.body(point); domain != outside) return layer.numbers[domain - 1];
    }
    return outside;
  }

  std::shared_ptr<const std::vector<Layer>> layers_;
  std::shared_ptr<const Bins> bins_;  // of the parts, which count from the last layer
};

/// A Probe that serves beyond the shape's box too.
class PlacedProbe {
 public:
  PlacedProbe(const Shape& shape, const Vec3& point, int axis)
      : centre_(shape.centre[axis]), size_(shape.own_size.value_or(1)), half_(shape.extent[axis] / 2) {
    const Vec3 own = to_own(shape, point);
    const auto is_within = [&](int across) { return 2 * std::abs(own[across % 3]) <= shape.extent[across % 3]; };
    if (is_within(axis + 1) && is_within(axis + 2)) probe_.emplace(shape, own, axis);
  }

  bool meets_box() const { return probe_.has_value(); }
  int operator()(double coordinate) const {
    const double own = (coordinate - centre_) / size_;
    return probe_ && std::abs(own) <= half_ ? probe_->at(own) : outside;
  }

 private:
  double centre_, size_, half_;
  std::optional<Probe> probe_;
};

/// For a body in its own lengths that cannot turn itself.
Shape seen_turned(const SharedShape& body, const Axes& axes) {
  const Axes back{into(axes, unturned[0]), into(axes, unturned[1]), into(axes, unturned[2])};
  const Vec3 corner = 0.5 * out_of(axes, body->extent);
  const auto [low, high] = keeps_lattice(axes) ? std::pair{-corner, corner} : limits_along(*body, back);
  Shape shape = boxed(low, high);
  const double size = shape.own_size.value();
  const Vec3 centre = shape.centre;
  shape.domains = body->domains;
  shape.domain_at = [=, own = PlacedBody(body)](Vec3 r) { return own(into(axes, centre + size * r)); };
  if (body->reach) shape.reach = [=](const Vec3& u) { return (body->reach(into(axes, u)) - dot(centre, u)) / size; };
  shape.landmarks = [=] {
    std::vector<Vec3> points = landmarks_of(*body);
    for (Vec3& point : points) point = 1 / size * (out_of(axes, point) - centre);
    return points;
  };
  shape.offset = [=](double distance) {
    return offset_of(*body, distance * size).transform([&](const Shape& own) {
      return seen_from({.own_size = size, .centre = centre}, turned(own, axes));
    });
  };
  return shape;
}

/// The parts of a join, in its own lengths.
class Assembly {
 public:
  Assembly(const Shape& whole, const std::vector<Shape>& parts) : bins_(whole.extent, parts.size()) {
    for (const Shape& part : parts) {
      parts_.push_back(seen_from(whole, part));
      first_domains_.push_back(domains_);
      domains_ += part.domains;
    }
    for (int i = int(parts_.size()) - 1; i >= 0; --i) bins_.add(i, box_corner(parts_[i], -1), box_corner(parts_[i], 1));
  }

  int domains() const { return domains_; }

  DomainLookup lookup() const {
    constexpr std::size_t few_parts = 4;
    std::vector<DomainLookup::Layer> layers;
    for (std::size_t i = parts_.size(); i-- > 0;)
      layers.emplace_back(PlacedBody(shared(parts_[i])),
                          DomainLookup::counted_from(first_domains_[i] + 1, parts_[i].domains));
    return DomainLookup(std::move(layers), parts_.size() > few_parts ? std::make_shared<const Bins>(bins_) : nullptr);
  }

  DomainsOnLine on_line(const Vec3& point, int axis) const {
    std::vector<std::pair<PlacedProbe, int>> met;
    for (std::size_t i = parts_.size(); i-- > 0;) {
      if (PlacedProbe probe(parts_[i], point, axis); probe.meets_box())
        met.emplace_back(std::move(probe), first_domains_[i]);
    }
    return [met = std::move(met)](double at) {
      for (const auto& [probe, first] : met) {
        if (const int domain = probe(at); domain != outside) return first + domain;
      }
      return outside;
    };
  }

  double reach(const Vec3& direction) const {
    const auto along = [&](const Shape& part) { return reach_of(part, direction); };
    return std::ranges::max(parts_ | std::views::transform(along));
  }

  std::vector<Vec3> landmarks() const {
    std::vector<Vec3> points;
    for (const Shape& part : parts_) add_landmarks(part, points);
    return points;
  }

  Shape turn(const Axes& axes) const {
    std::vector<Shape> parts;
    parts.reserve(parts_.size());
    for (const Shape& part : parts_) parts.push_back(turned(part, axes));
    return joined(parts);
  }

  std::optional<Shape> offset(double distance) const {
    if (distance < 0) return std::nullopt;  // parts that abut would come apart
    std::vector<Shape> parts;
    for (const Shape& part : parts_) {
      std::optional<Shape> grown = offset_of(part, distance);
      if (!grown) return std::nullopt;
      parts.push_back(std::move(*grown));
    }
    return renumbered(joined(parts), std::vector(parts.size(), 1), 1);
  }

  /// Known only if the parts' boxes do not overlap.
  std::optional<double> volume() const {
    double sum = 0;
    for (int i = 0; i < std::ssize(parts_); ++i) {
      const Shape& part = parts_[i];
      bool overlap = false;
      bins_.for_cells(box_corner(part, -1), box_corner(part, 1), [&](const std::vector<int>& list, const Vec3&) {
        for (const int other : list) overlap = overlap || (other != i && boxes_overlap(part, parts_[other]));
      });
      if (overlap || !part.volume) return std::nullopt;
      sum += *part.volume * cube(part.own_size.value());
    }
    return sum;
  }

 private:
  static bool boxes_overlap(const Shape& a, const Shape& b) {
    constexpr double rounding = 1e-9;
    const Vec3 one = box_corner(a, 1) - box_corner(b, -1), other = box_corner(b, 1) - box_corner(a, -1);
    return std::min({one.x, one.y, one.z, other.x, other.y, other.z}) > rounding;
  }

  std::vector<Shape> parts_;
  std::vector<int> first_domains_;
  int domains_ = 0;
  Bins bins_;
};

}  // namespace

Shape boxed(const Vec3& low, const Vec3& high) {
  constexpr double rounding = 1e-8;  // of a search for a body's limits
  const Vec3 sides{std::abs(high.x - low.x), std::abs(high.y - low.y), std::abs(high.z - low.z)};
  const auto ratio = [&](double side) { return std::abs(side / sides.x - 1) < rounding ? 1 : side / sides.x; };
  return {.extent = {1, ratio(sides.y), ratio(sides.z)},
          .own_size = sides.x,
          .symmetry = Symmetry::none(),
          .centre = 0.5 * (low + high)};
}

Shape placed_in(const Shape& whole, Shape part) {
  part.centre = to_common(whole, part.centre);
  part.own_size = whole.own_size.value_or(1) * part.own_size.value_or(1);
  return part;
}

Shape in_own_lengths(Shape shape) {
  shape.own_size = 1;
  shape.centre = {};
  return shape;
}

Shape turned(const Shape& shape, const Axes& axes) {
  if (axes == unturned) return shape;
  Shape result = shape.turn ? shape.turn(axes) : seen_turned(shared(in_own_lengths(shape)), axes);
  result.volume = shape.volume.transform([&](double volume) { return volume / cube(result.own_size.value()); });
  result.sphere_layers = shape.sphere_layers;
  result.domain_axes = shape.domain_axes;
  result.domain_axes.resize(shape.domains, unturned);
  for (Axes& own : result.domain_axes) own = out_of(axes, own);
  return placed_in({.own_size = shape.own_size, .centre = out_of(axes, shape.centre)}, std::move(result));
}

Shape reboxed(const Shape& shape, const Vec3& low, const Vec3& high) {
  Shape result = boxed(low, high);
  const SharedShape body = shared(seen_from(result, shape));
  result.domains = shape.domains;
  result.domain_axes = shape.domain_axes;
  result.volume = shape.volume.transform([&](double volume) { return volume * cube(body->own_size.value()); });
  result.domain_at = PlacedBody(body);
  if (shape.on_line) result.on_line = [body](const Vec3& point, int axis) { return PlacedProbe(*body, point, axis); };
  if (shape.reach) result.reach = [body](const Vec3& direction) { return reach_of(*body, direction); };
  if (shape.turn) result.turn = [body](const Axes& axes) { return turned(*body, axes); };
  result.offset = [body](double distance) { return offset_of(*body, distance); };
  result.landmarks = [body] {
    std::vector<Vec3> points;
    add_landmarks(*body, points);
    return points;
  };
  return result;
}

Shape tightened(const Shape& shape) {
  constexpr double search_error = 1e-4;  // of a side
  auto [low, high] = limits_along(shape, unturned);
  for (int axis = 0; axis < 3; ++axis) {
    const double half = shape.extent[axis] / 2;
    if (low[axis] < -half * (1 - search_error)) low[axis] = -half;
    if (high[axis] > half * (1 - search_error)) high[axis] = half;
    if (high[axis] - low[axis] < search_error * half) throw Error("the body is empty");
  }
  return high - low == shape.extent ? shape : reboxed(shape, to_common(shape, low), to_common(shape, high));
}

Shape renumbered(Shape shape, const std::vector<int>& numbers, int domains) {
  if (std::ranges::equal(numbers, std::views::iota(1, domains + 1))) return shape;
  const SharedShape old = shared(shape);
  const auto table = std::make_shared<std::vector<int>>(1, outside);
  table->append_range(numbers);
  shape.domains = domains;
  shape.domain_at = DomainLookup::of(*old).renumbered(numbers);
  if (old->on_line) {
    shape.on_line = [old, table](const Vec3& point, int axis) {
      return [line = old->on_line(point, axis), &table = *table](double at) { return table[line(at)]; };
    };
  }
  if (old->turn) shape.turn = [=](const Axes& axes) { return renumbered(old->turn(axes), numbers, domains); };
  shape.domain_axes.assign(old->domain_axes.empty() ? 0 : domains, unturned);
  for (std::size_t i = 0; i < old->domain_axes.size(); ++i) shape.domain_axes[numbers[i] - 1] = old->domain_axes[i];
  shape.sphere_layers.clear();
  if (!old->sphere_layers.empty() && std::ranges::is_permutation(numbers, std::views::iota(1, domains + 1))) {
    shape.sphere_layers.resize(domains);
    for (int i = 0; i < domains; ++i) shape.sphere_layers[numbers[i] - 1] = old->sphere_layers[i];
  }
  return shape;
}

Shape joined(const std::vector<Shape>& parts) {
  if (parts.size() == 1) return parts.front();
  Bounds bounds;
  for (const Shape& part : parts) {
    for (const double side : {-1, 1}) bounds.include(box_corner(part, side));
  }
  Shape shape = boxed(bounds.low(), bounds.high());
  const auto assembly = std::make_shared<const Assembly>(shape, parts);
  const auto count_with = [&](auto member) {
    return std::ranges::count_if(parts, [&](const Shape& part) { return bool(part.*member); });
  };
  shape.domains = assembly->domains();
  shape.volume = assembly->volume();
  shape.domain_at = assembly->lookup();
  if (count_with(&Shape::on_line) > 0) shape.on_line = std::bind_front(&Assembly::on_line, assembly);
  if (count_with(&Shape::reach) == std::ssize(parts)) shape.reach = std::bind_front(&Assembly::reach, assembly);
  if (count_with(&Shape::turn) > 0 || !shape.reach) shape.turn = std::bind_front(&Assembly::turn, assembly);
  shape.landmarks = std::bind_front(&Assembly::landmarks, assembly);
  shape.offset = std::bind_front(&Assembly::offset, assembly);
  for (const Shape& part : parts) {
    const std::size_t end = shape.domain_axes.size() + part.domains;
    shape.domain_axes.append_range(part.domain_axes);
    shape.domain_axes.resize(end, unturned);
  }
  return shape;
}

Shape stencilled(const Shape& shape, const Shape& stencil, Keep keep) {
  const SharedShape body = shared(in_own_lengths(shape)), other = shared(seen_from(shape, stencil));
  const auto keeps = [keep](int domain) { return (domain != outside) == (keep == Keep::inside); };
  Shape result = boxed(box_corner(shape, -1), box_corner(shape, 1));
  result.domains = shape.domains;
  result.domain_axes = shape.domain_axes;
  result.domain_at = [own = PlacedBody(body), cut = PlacedBody(other), keeps](Vec3 r) {
    return keeps(cut(r)) ? own(r) : outside;
  };
  if (shape.on_line || stencil.on_line) {
    result.on_line = [=](const Vec3& point, int axis) {
      return [own = PlacedProbe(*body, point, axis), cut = PlacedProbe(*other, point, axis), keeps](double at) {
        return keeps(cut(at)) ? own(at) : outside;
      };
    };
    result.turn = [=](const Axes& axes) { return stencilled(turned(*body, axes), turned(*other, axes), keep); };
  }
  result.landmarks = [=] {
    std::vector<Vec3> points = landmarks_of(*body);
    add_landmarks(*other, points);
    return points;
  };
  return tightened(result);
}

}  // namespace aureole
