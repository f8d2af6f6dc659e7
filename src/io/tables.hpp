// A Dataset's arrays as the rows of text files, for those files and for programs that call the library. The rows refer
// to the dataset.
#pragma once

#include <functional>

#include "results/dataset.hpp"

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

/// Mueller and amplitude matrices with their errors, the table of a sweep, and the listed orientations.
std::vector<Rows> tables_of(const Dataset& results);
/// A row for each point that is done.
Rows spectrum_table(const Dataset& results);
/// Its chief columns, aligned for the terminal; of a long sweep, the first and last rows.
std::string spectrum_summary(const Dataset& results);
/// Likewise the chief columns of elevations.csv, for a run that is no sweep.
std::string elevation_summary(const Dataset& results);

// These are for one polarization, such as "_Y", of a run that is neither a sweep nor an average.
/// For this rank's voxels.
std::vector<Rows> voxel_tables(const Dataset& results, const std::string& ending);
/// The near field and, if the grid was refined, its errors.
std::vector<Rows> near_field_tables(const Dataset& results, const std::string& ending);

/// "-Y" for "_Y".
std::string file_ending(const std::string& ending);

}  // namespace aureole
