#pragma once

#include "core/output_file.hpp"
#include "ddscat/schedule.hpp"
#include "jobs/simulation.hpp"
#include "observables/lattice_map.hpp"

namespace aureole::ddscat {

/// The .E1 and .E2 files, or .EB1 and .EB2, which ddpostprocess reads: a plain stream in single precision and the
/// machine's byte order. They cover a box round the target, on its lattice.
class NearFieldFiles {
 public:
  NearFieldFiles(const Schedule& schedule, const Simulation& first);

  /// For each polarization of a view, from its dipole moments.
  void write(const std::string& stem, const Point& point, const View& view, const Dataset& results);

 private:
  /// One incident wave, in the target's frame.
  struct Wave {
    const Point& point;
    Vec3 direction;
    CVec3 polarization;
  };

  /// Keeps the last one if it still serves.
  void prepare_map(const Point& point, const View& view);
  /// A site's place in the file's arrays.
  Index number_of(const Site& site) const;
  void write_header(OutputFile& file, const Wave& wave) const;
  void write_materials(OutputFile& file) const;
  /// `at` gives a vector for each site of the target, by its place in the list. The other cells get `around`, if that
  /// is not empty, or else zero.
  void write_vectors(OutputFile& file, LatticeMap::Field around, const std::function<CVec3(Index)>& at);
  CVec3 macroscopic_field(const Wave& wave, const Site& site, const CVec3& of_others) const;

  const Schedule& schedule_;
  const Target& target_;
  bool has_magnetic_field_;
  SiteBox box_;
  InteractionModel interaction_;
  InstructionSet instruction_set_;
  Threads threads_;
  std::optional<PeriodicCell> cell_;
  Region cells_;  // of that box, in the library's numbering
  std::unique_ptr<LatticeMap> map_;
  double map_k_ = 0;
  std::vector<std::complex<float>> buffer_;
};

}  // namespace aureole::ddscat
