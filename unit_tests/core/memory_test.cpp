#include <gtest/gtest.h>

#include <cmath>
#include <nonzero/core/detail/memory.hpp>

#include "support/files.hpp"

namespace test {
namespace {

/// Under a root that holds just these files.
double limit_with(const std::map<std::string, std::string>& files) {
  const Scratch root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    root.write(name, text);
  }
  return nonzero::detail::control_group_limit(root.path(""));
}

TEST(ControlGroups, LimitASlurmJobInVersion1) {
  const std::string groups = "5:cpu,cpuacct:/other\n4:hugetlb,memory:/slurm/uid_7/job_9/step_0\n0::/\n";
  const std::string job = "sys/fs/cgroup/memory/slurm/uid_7/job_9/", none = "9223372036854771712\n";
  EXPECT_EQ(limit_with({{"proc/self/cgroup", groups},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", none},
                        {"sys/fs/cgroup/memory/other/memory.limit_in_bytes", "5\n"},
                        {job + "memory.limit_in_bytes", "4000\n"},
                        {job + "step_0/memory.limit_in_bytes", none}}),
            4000);
}

TEST(ControlGroups, LimitAContainerThatSeesOnlyItsOwnGroup) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "4:memory:/docker/abc\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "300\n"}}),
            300);
}

TEST(ControlGroups, LimitInVersion2OrNotAtAll) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "0::/a/b:c\n"},
                        {"sys/fs/cgroup/a/memory.max", "max\n"},
                        {"sys/fs/cgroup/a/b:c/memory.max", "20\n"}}),
            20);
  EXPECT_TRUE(std::isinf(limit_with({})));
}

}  // namespace
}  // namespace test
