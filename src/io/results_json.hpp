// results.json; its format is in doc/files.md.
#pragma once

#include <filesystem>

#include "jobs/simulation.hpp"

namespace aureole {

struct RunRecord {
  std::vector<std::string> command, files, warnings;
  std::string status = "running";
};

std::string final_status(const Simulation& simulation, const Result& result);

/// `result` is null until the run has one.
std::string results_json(const Simulation& simulation, const RunRecord& record, const Result* result);

/// The files that the results.json in this folder lists; none if it is absent or not ours.
std::vector<std::string> recorded_files(const std::filesystem::path& folder);

}  // namespace aureole
