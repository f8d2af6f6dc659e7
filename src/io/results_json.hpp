// results.json; its format is in doc/files.md.
#pragma once

#include <filesystem>

#include "jobs/simulation.hpp"

namespace aureole {

struct RunRecord {
  std::vector<std::string> command, files, warnings;
  std::string status = "running";
  std::string resumed_from = {};  ///< A checkpoint's path.
};

std::string final_status(const Simulation& simulation, const Dataset& results);

/// `results` is null until the run has them.
std::string results_json(const Simulation& simulation, const RunRecord& record, const Dataset* results);

/// For results that were made from stored ones, and so have no inputs and no back end.
std::string results_json(const RunRecord& record, const Dataset& results);

/// What results.nc says of the run.
std::map<std::string, std::string> netcdf_attributes(const RunRecord& record);

/// The files that the results.json in this folder lists; none if it is absent or not ours.
std::vector<std::string> recorded_files(const std::filesystem::path& folder);

}  // namespace aureole
