#include "tuning/time_estimate.hpp"

#include <gtest/gtest.h>

#include <iterator>
#include <sstream>

#include "cli/option.hpp"
#include "jobs/job.hpp"

namespace aureole {
namespace {

bool gpu_is_sooner(const std::string& options, int threads, bool compiled) {
  std::istringstream text("aureole -prognosis -scheme classic " + options);
  Communicator alone;
  PhaseTimer timer;
  Session session{alone, timer};
  const Job job(parse_command_line({std::istream_iterator<std::string>(text), {}}).config, session);
  const Simulation& run = *job.first();
  return gpu_seconds(run.config(), run.plan(), {usual_gpu_speed, false, compiled}, threads) <
         cpu_seconds(run.config(), run.plan(), threads);
}

TEST(TimeEstimate, AGpuMustRepayItsStartAndItsCompiler) {
  EXPECT_FALSE(gpu_is_sooner("-grid 16", 1, true));
  const std::string middling = "-grid 90 -m 1.33 0.01 -prop 1 2 3";
  EXPECT_TRUE(gpu_is_sooner(middling, 16, true));
  EXPECT_FALSE(gpu_is_sooner(middling, 16, false));
  EXPECT_TRUE(gpu_is_sooner(middling, 1, false));
}

TEST(TimeEstimate, ManyTinySolvesStayOnManyCores) {
  EXPECT_FALSE(gpu_is_sooner("-grid 16 -size 1 -lambda_range 1 2 500", 16, true));
  EXPECT_TRUE(gpu_is_sooner("-grid 64 -size 1 -lambda_range 1 2 500", 16, false));
}

}  // namespace
}  // namespace aureole
