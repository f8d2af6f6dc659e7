// Reads checkpoints of format 1. They knew a problem by its options' text, and kept each task as a row of numbers.
#pragma once

#include "io/checkpoint_file.hpp"
#include "jobs/job.hpp"

namespace aureole {

/// The options' text that went into such an identity.
struct Version1Options {
  std::string system, average;
};

/// From the arguments of each option that was given. None if one of them came after that format.
std::optional<Version1Options> version1_options(const std::map<std::string, std::vector<std::string>>& given);

/// Empty for a job that format 1 could not describe. Collective.
std::string version1_identity(const Job& job, const std::optional<Version1Options>& given);

/// The finished tasks of this name, as today's results. Empty if the rows lack a result that the job wants.
DatasetPack version1_pack(const CheckpointFile& file, const std::string& name, const Job& job);

}  // namespace aureole
