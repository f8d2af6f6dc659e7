// Aggregates of spheres: rows of x, y, z, radius and perhaps a material, or DDSCAT's .targ.
#include <memory>

#include "core/number_rows.hpp"
#include "core/text.hpp"
#include "shapes/bounds.hpp"

namespace aureole {
namespace {

struct Ball {
  Vec3 centre;
  double radius;
  int domain;
};

Ball checked_ball(const TextReader& file, const Vec3& centre, double radius, Index domain) {
  if (domain < 1 || domain > max_domains) file.fail("material {} is not from 1 to {}", domain, max_domains);
  if (!(radius > 1e-100) || length(centre) + radius > 1e100)
    file.fail("the radius must be positive, and all lengths moderate");
  return {centre, radius, int(domain)};
}

/// It has five lines of header, the first with its count. Its rows may go on with three materials and angles.
std::vector<Ball> read_targ(const std::string& path) {
  TextReader file(path);
  std::vector<Ball> balls;
  const Index declared = file.next() ? file.integer(0) : 0;
  while (file.next()) {
    if (balls.empty() && file.leading_numbers() < std::max<Index>(4, file.size())) continue;
    balls.push_back(checked_ball(file, {file.real(0), file.real(1), file.real(2)}, file.real(3),
                                 file.size() > 4 ? file.integer(4) : 1));
  }
  if (balls.empty() || declared != std::ssize(balls))
    throw Error("{}: {} spheres are declared, but {} follow", path, declared, balls.size());
  return balls;
}

std::vector<Ball> read_balls(const std::string& path) {
  if (lower_case(path).ends_with(".targ")) return read_targ(path);
  std::vector<Ball> balls;
  for (NumberRows rows(path, {"x", "y", "z", "radius|r|a", "material|domain|mat"}, 4); rows.next();)
    balls.push_back(checked_ball(rows.file(), {rows[0], rows[1], rows[2]}, rows[3], rows.has(4) ? rows.integer(4) : 1));
  return balls;
}

/// The balls that reach into each cell of a coarse grid over the box.
class Aggregate {
 public:
  Aggregate(std::vector<Ball> balls, const Vec3& extent)
      : balls_(std::move(balls)),
        extent_(extent),
        side_(std::clamp<Index>(std::lround(4 * std::cbrt(double(balls_.size()))), 1, 128)),
        cells_(cube(side_)) {
    for (std::size_t i = 0; i < balls_.size(); ++i)
      for_cells(balls_[i], [&](Index cell) { cells_[cell].push_back(int(i)); });
  }

  /// Where balls overlap, the later one wins.
  int domain_at(const Vec3& r) const {
    int domain = outside;
    for (const int i : cells_[number(cell_of(r))]) {
      if (dot(r - balls_[i].centre, r - balls_[i].centre) <= square(balls_[i].radius)) domain = balls_[i].domain;
    }
    return domain;
  }

  /// None if the balls overlap by more than rounding explains.
  std::optional<double> volume() const {
    double sum = 0;
    bool overlap = false;
    for (const Ball& ball : balls_) {
      sum += 4 * pi / 3 * cube(ball.radius);
      for_cells(ball, [&](Index cell) {
        for (auto i = cells_[cell].begin(); i != cells_[cell].end() && !overlap; ++i) {
          const Ball& other = balls_[*i];
          overlap = &other != &ball && length(other.centre - ball.centre) <
                                           other.radius + ball.radius - 0.01 * std::min(other.radius, ball.radius);
        }
      });
    }
    return overlap ? std::nullopt : std::optional(sum);
  }

 private:
  Int3 cell_of(const Vec3& r) const {
    Int3 cell;
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = Index(std::clamp((r[axis] / extent_[axis] + 0.5) * double(side_), 0.0, double(side_ - 1)));
    return cell;
  }
  Index number(const Int3& cell) const { return (cell.z * side_ + cell.y) * side_ + cell.x; }

  void for_cells(const Ball& ball, auto visit) const {
    const Int3 low = cell_of(ball.centre - ball.radius * Vec3{1, 1, 1}),
               high = cell_of(ball.centre + ball.radius * Vec3{1, 1, 1});
    for (Index z = low.z; z <= high.z; ++z) {
      for (Index y = low.y; y <= high.y; ++y) {
        for (Index x = low.x; x <= high.x; ++x) visit(number({x, y, z}));
      }
    }
  }

  std::vector<Ball> balls_;
  Vec3 extent_;
  Index side_;
  std::vector<std::vector<int>> cells_;
};

Shape make_sphere_list(Args& args) {
  const std::string path = args.word("filename");
  std::vector<Ball> balls = read_balls(path);
  Bounds bounds;
  for (const Ball& ball : balls) {
    for (const double side : {-ball.radius, ball.radius}) bounds.include(ball.centre + side * Vec3{1, 1, 1});
  }
  Shape shape = bounds.shape(path);
  for (Ball& ball : balls) ball = {bounds.normalised(ball.centre), ball.radius / shape.own_size.value(), ball.domain};
  shape.domains = std::ranges::max(balls, {}, &Ball::domain).domain;
  const auto aggregate = std::make_shared<const Aggregate>(std::move(balls), shape.extent);
  shape.volume = aggregate->volume();
  shape.domain_at = [aggregate](Vec3 r) { return aggregate->domain_at(r); };
  return shape;
}

}  // namespace

extern const ShapeEntry sphere_list{"spheres", "<filename>",
                                    "Spheres listed as x, y, z, radius and perhaps a domain, or in DDSCAT's .targ. "
                                    "They set the size unless it is given.",
                                    make_sphere_list};

}  // namespace aureole
