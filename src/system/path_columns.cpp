#include "system/path_columns.hpp"

#include <bit>
#include <map>
#include <ranges>

namespace aureole {
namespace {

/// The profile by straight lines over the root of the distance, to about 1e-6. Far out it is the formula's.
class ProfileTable {
 public:
  ProfileTable(const ElectronProfile& profile, double reach) : profile_(profile) {
    values_.resize(std::size_t(nodes_per_root * std::sqrt(reach)) + 2);
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = profile.at(square(double(i) / nodes_per_root));
  }

  ElectronProfile::Value at(double distance) const {
    const double place = nodes_per_root * std::sqrt(distance);
    if (!(place < double(values_.size() - 1))) return profile_.at(distance);
    const auto node = std::size_t(place);
    const double after = place - double(node), before = 1 - after;
    const ElectronProfile::Value &a = values_[node], &b = values_[node + 1];
    return {before * a.along + after * b.along, before * a.across + after * b.across,
            before * a.density + after * b.density};
  }

 private:
  static constexpr double nodes_per_root = 512;
  const ElectronProfile& profile_;
  std::vector<ElectronProfile::Value> values_;
};

}  // namespace

PathColumns::PathColumns(const Problem& problem)
    : problem_(problem), profile_(problem), direction_(problem.plan.frame.direction) {
  const Particle& particle = problem.particle;
  const std::array has_mirror{particle.mirrors_x, particle.mirrors_y, particle.mirrors_z};
  for (int axis = 0; axis < 3; ++axis) {
    if (Symmetry::is_zero(direction_[axis])) direction_[axis] = 0;
    if (!has_mirror.at(axis) || problem.config.particle.symmetry == SymmetryUse::ignore) continue;
    if (std::abs(direction_[axis]) == 1) is_reversible_ = true;
    if (direction_[axis] != 0) continue;
    mirrors_.push_back(axis);
    for (Vec3 flip : std::vector(flips_)) {
      flip[axis] = -1;
      flips_.push_back(flip);
    }
  }

  const Voxels& voxels = particle.voxels;
  const std::vector<double> losses = bulk_loss_by_material(problem, problem.plan.frame);
  std::map<Key, Column> own;
  voxels.for_each({0, voxels.count}, [&](Index, const Int3& cell, int material) {
    const Vec3 foot = foot_of(voxels.position(cell, particle.lattice.sides));
    Column& column = own[key_of(foot)];
    column = {foot, column.voxels + 1, column.bulk_loss + losses[material]};
  });
  std::map<Key, Index> numbers;
  for (const Column& part :
       problem.context.ranks.all_gather(own | std::views::values | std::ranges::to<std::vector>())) {
    const auto [entry, is_new] = numbers.try_emplace(key_of(part.foot), std::ssize(columns_));
    Column& column = is_new ? columns_.emplace_back(part.foot) : columns_[entry->second];
    column.voxels += part.voxels;
    column.bulk_loss += part.bulk_loss;
  }

  members_.reserve(voxels.count);
  voxels.for_each({0, voxels.count}, [&](Index, const Int3& cell, int) {
    const Vec3 r = voxels.position(cell, particle.lattice.sides);
    Member& member = members_.emplace_back(numbers.at(key_of(foot_of(r))), 0);
    for (std::size_t i = 0; i < mirrors_.size(); ++i) member.image += r[mirrors_[i]] < 0 ? 1 << i : 0;
    member.phase = cis(profile_.wavenumber() * dot(r, direction_)) / std::sqrt(columns_[member.column].voxels);
  });
}

double PathColumns::sign_of(int number, int image) { return std::popcount(unsigned(number & image)) % 2 == 0 ? 1 : -1; }

PathColumns::Key PathColumns::key_of(const Vec3& foot) {
  constexpr double steps = 1 << 20;  // in a voxel's side
  return {std::round(steps * foot.x), std::round(steps * foot.y), std::round(steps * foot.z)};
}

Vec3 PathColumns::foot_of(Vec3 point) const {
  for (const int axis : mirrors_) point[axis] = std::abs(point[axis]);
  return point - dot(point, direction_) * direction_;
}

PathColumns::Sources PathColumns::sources(std::span<const Vec3> feet) const {
  const Index count = std::ssize(feet);
  Sources sources{{}, std::vector<double>(count), std::vector<double>(count)};
  sources.fields.reserve(classes());
  for (int number = 0; number < classes(); ++number) sources.fields.emplace_back(length(), count);
  const ProfileTable table(profile_, 2 * aureole::length(to_real(problem_.particle.voxels.box)));
  problem_.context.threads.for_each(count, [&](Index path) {
    std::vector<Vec3> parts(columns_.size() * classes());
    double size = 0, bulk_loss = 0;
    for (Vec3* part = parts.data(); const Column& column : columns_) {
      const double scale = std::sqrt(column.voxels) / classes();
      for (int image = 0; image < classes(); ++image) {
        const Vec3 offset = column.foot - elementwise(flips_[image], feet[path]);
        const auto [along, across, density] = table.at(aureole::length(offset));
        const Vec3 f = scale * along * direction_ + scale * across * offset;
        for (int number = 0; number < classes(); ++number) part[number] = part[number] + sign_of(number, image) * f;
        size += classes() * dot(f, f);
        bulk_loss += density * column.bulk_loss / classes();
      }
      part += classes();
    }
    sources.sizes[path] = size;
    sources.bulk_losses[path] = bulk_loss;
    constexpr double rounding = 1e-12;  // what a symmetry forbids must be zero
    const double unit = size > 0 ? 1 / std::sqrt(size) : 0;
    for (int number = 0; number < classes(); ++number) {
      float* value = sources.fields[number][path];
      for (std::size_t i = number; i < parts.size(); i += classes()) {
        for (const double component : {parts[i].x, parts[i].y, parts[i].z})
          *value++ = std::abs(unit * component) < rounding ? 0 : float(unit * component);
      }
    }
  });
  return sources;
}

CVec3 PathColumns::carried(const CVec3& f, const Member& member, Travel travel) const {
  const bool is_forward = travel == Travel::forward;
  const Vec3& flip = flips_[member.image];
  const CVec3 turned = f + Complex{-1, is_forward ? 1.0 : -1.0} * dot(f, direction_) * direction_;
  return (is_forward ? member.phase : std::conj(member.phase)) *
         CVec3{flip.x * turned.x, flip.y * turned.y, flip.z * turned.z};
}

Vector PathColumns::field(const Parts& parts, Index number, Travel travel) const {
  return problem_.sample([&](Index voxel, const Vec3& /*position*/) {
    const Member& member = members_[voxel];
    Vec3 sum;
    for (int each = 0; each < classes(); ++each) {
      const float* const f = parts[each][number] + 3 * member.column;
      sum = sum + sign_of(each, member.image) * Vec3{f[0], f[1], f[2]};
    }
    return carried(to_complex(sum), member, travel);
  });
}

std::vector<Complex> PathColumns::sums(const Vector& dipoles, Travel travel) const {
  std::vector<Complex> sums(classes() * length());
  const std::vector<Complex> moments = problem_.space.read(dipoles);
  for (const Complex* p = moments.data(); const Member& member : members_) {
    const CVec3 term = carried({p[0], p[1], p[2]}, member, travel);
    p += 3;
    for (int number = 0; number < classes(); ++number) {
      for (int c = 0; c < 3; ++c)
        sums[number * length() + 3 * member.column + c] += sign_of(number, member.image) * term[c];
    }
  }
  problem_.context.ranks.sum(sums);
  return sums;
}

}  // namespace aureole
