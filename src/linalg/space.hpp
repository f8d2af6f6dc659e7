#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "linalg/matrix.hpp"
#include "linalg/pass.hpp"
#include "linalg/revolver.hpp"

namespace aureole {

/// amplitude * x[i] * y[j] * z[l] in cell (i, j, l) of the box: a plane wave.
struct SeparableField {
  CVec3 amplitude;
  std::array<std::vector<Complex>, 3> along;
};

/// The vectors of one particle and all that solvers and observables do to them, on one back end.
/// Dot products cover all ranks and are equal on all; everything else concerns this rank's voxels.
class Space {
 public:
  virtual ~Space() = default;

  /// The complex numbers in a vector, on this rank.
  virtual Index size() const = 0;
  /// With unspecified contents.
  virtual Vector make(Precision precision) = 0;
  /// Vectors that will be kept for long, and so must not take the room of those that come and go.
  virtual Block make_lasting(Index count, Precision precision) {
    Block block(count);
    for (Vector& x : block) x = make(precision);
    return block;
  }
  /// Returns the pass's dot products, in order.
  virtual std::vector<Complex> run(const Pass& pass) = 0;

  /// Copies between the host and a vector in full precision.
  virtual void write(std::span<const Complex> values, Vector& x) = 0;
  virtual std::vector<Complex> read(const Vector& x) = 0;

  virtual MaterialTensors make_tensors(std::span<const Sym3> by_material, Precision precision) = 0;
  /// y = addend + factor * B x. Any of the vectors may be the same; the addend may be null.
  virtual void multiply(const MaterialTensors& blocks, const Vector& x, Vector& y, double factor,
                        const Vector* addend) = 0;

  /// Sets a vector in full precision to the sum of the fields.
  virtual void fill(std::span<const SeparableField> fields, Vector& x) = 0;
  /// `sites` must outlive it.
  virtual std::unique_ptr<Revolver> revolver(const RevolvedSites& sites) = 0;
  /// Applies a matrix along each axis of a vector in full precision, taken as an array over the slab's part of the box.
  /// The result's indices, slowest first, are the rows of the z, x and y matrices, and the component.
  virtual std::vector<Complex> contract(const Vector& x, const std::array<Matrix, 3>& along) = 0;

  /// Calls work(j) for each j below count. The pieces must be independent and ask for no sums or values, so that a
  /// device can serve them all with the same launches.
  virtual void side_by_side(Index count, const std::function<void(Index)>& work) {
    for (Index j = 0; j < count; ++j) work(j);
  }

  Vector clone(const Combination& value, Precision precision) {
    Vector result = make(precision);
    run(Pass().set(result, value));
    return result;
  }
  Vector clone(const Vector& x) { return clone(x, x.precision); }
  Complex dotu(const Vector& x, const Vector& y) { return run(Pass().dotu(x, y)).front(); }
  Complex dotc(const Vector& x, const Vector& y) { return run(Pass().dotc(x, y)).front(); }
  double norm2(const Vector& x) { return dotc(x, x).real(); }
};

}  // namespace aureole
