// The tables of a run, for its files and for programs that call the library. They refer to their arguments.
#pragma once

#include <functional>

#include "jobs/observer.hpp"
#include "model/particle.hpp"

namespace aureole {

/// Takes a table's numbers in order, each with the form that it has in a file.
class Cells {
 public:
  virtual ~Cells() = default;
  virtual void general(double value) = 0;                 ///< %.10g
  virtual void fixed(double value) = 0;                   ///< %.2f
  virtual void scientific(double value, int digits) = 0;  ///< %.*E
  virtual void spelt(double value, std::string_view text) = 0;
  virtual void end_row() = 0;
};

struct Rows {
  std::string name;     ///< Of the file.
  std::string heading;  ///< The columns' names, with blanks between.
  Index count;
  std::function<void(Range, Cells&)> produce;  ///< Threads may ask for different rows at once.
};

/// Mueller and amplitude matrices, the spectrum and the listed orientations.
std::vector<Rows> tables_of(const Result& result);
/// For this rank's voxels.
Rows voxel_table(VoxelQuantity quantity, Polarization polarization, std::span<const double> values,
                 const Particle& particle);
Rows near_field_table(Polarization polarization, std::span<const Vec3> points, std::span<const NearField> fields);
Rows spectrum_table(std::span<const SweepRow> rows);

}  // namespace aureole
