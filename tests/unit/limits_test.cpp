#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "core/memory.hpp"

namespace aureole {
namespace {

void expect_limits(const std::map<std::string, std::string>& files, double bytes, double cores) {
  const auto root =
      std::filesystem::path(testing::TempDir()) / testing::UnitTest::GetInstance()->current_test_info()->name();
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  EXPECT_EQ(control_group_limit(Resource::memory, root), bytes);
  EXPECT_EQ(control_group_limit(Resource::cores, root), cores);
  std::filesystem::remove_all(root);
}

TEST(ControlGroups, Version1TakesTheTightestAncestor) {
  expect_limits({{"proc/self/cgroup", "5:cpuset:/other\n4:memory:/job/step\n3:cpu,cpuacct:/job\n0::/"},
                 {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4000"},
                 {"sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712"},
                 {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                 {"sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "250000"},
                 {"sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000"}},
                4000, 2.5);
}

TEST(ControlGroups, Version2TakesTheTightestAncestor) {
  expect_limits({{"proc/self/cgroup", "0::/job/step"},
                 {"sys/fs/cgroup/job/memory.max", "4000"},
                 {"sys/fs/cgroup/job/step/memory.max", "max"},
                 {"sys/fs/cgroup/job/cpu.max", "max 100000"},
                 {"sys/fs/cgroup/job/step/cpu.max", "300000 100000"}},
                4000, 3);
}

}  // namespace
}  // namespace aureole
