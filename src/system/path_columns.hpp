// Along an electron's path its field changes only by a phase. So the voxels on one line along the path, a column, all
// share three real numbers f: the field is cis(k z / beta) times f, with a factor i on the component along the path.
//
// Mirror planes that hold the path split such fields into classes, each known from the columns on one side. The numbers
// of a class are scaled so that sums of squares are those over the voxels.
#pragma once

#include "linalg/quadratic_forms.hpp"
#include "system/electron.hpp"

namespace aureole {

class PathColumns {
 public:
  using Parts = QuadraticForms::Parts;
  /// The reversed electron has the conjugate field.
  enum class Travel { forward, reversed };

  /// For paths along the plan's direction. Every rank has all columns. Collective.
  explicit PathColumns(const Problem& problem);

  int classes() const { return int(flips_.size()); }
  /// The numbers in one class.
  Index length() const { return 3 * std::ssize(columns_); }
  /// Whether a mirror across the path makes the particle answer both travels alike.
  bool is_reversible() const { return is_reversible_; }

  /// The one point that stands for the path through this one, and for its mirror images.
  Vec3 foot_of(Vec3 point) const;
  /// The same for feet that differ by rounding.
  using Key = std::array<double, 3>;
  static Key key_of(const Vec3& foot);

  struct Sources {
    Parts fields;               ///< Each of unit length.
    std::vector<double> sizes;  ///< Their squared lengths before that.
    std::vector<double> bulk_losses;
  };
  /// Of the paths with these feet.
  Sources sources(std::span<const Vec3> feet) const;

  /// The field at the voxels that one column of the parts stands for.
  Vector field(const Parts& parts, Index number, Travel travel) const;
  /// The transpose of that map, by class and then number. Collective.
  std::vector<Complex> sums(const Vector& dipoles, Travel travel) const;

 private:
  struct Column {
    Vec3 foot;
    double voxels = 0, bulk_loss = 0;  // with those of its images
  };
  struct Member {
    Index column;
    int image;
    Complex phase;
  };
  /// Classes and images are both sets of mirrors.
  static double sign_of(int number, int image);
  /// The symmetric matrix that takes a voxel's f to its field.
  CVec3 carried(const CVec3& f, const Member& member, Travel travel) const;

  const Problem& problem_;
  ElectronProfile profile_;
  Vec3 direction_;
  bool is_reversible_ = false;
  std::vector<int> mirrors_;
  std::vector<Vec3> flips_{{1, 1, 1}};  // by image
  std::vector<Column> columns_;
  std::vector<Member> members_;  // by voxel
};

}  // namespace aureole
