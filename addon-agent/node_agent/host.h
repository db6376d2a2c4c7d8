#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "addon-agent/node_agent/settings.h"

namespace berth::addon_agent {

// The kernel's counts for the machine or for one cgroup.
struct Reading {
  int64_t cpu_nanoseconds = 0;  // Since it began.
  int64_t memory = 0;
};

// Reads /proc and the cgroups, of version 1 or 2. A cgroup's path starts with a slash.
class Host {
 public:
  Host(std::string proc_root, std::string cgroup_root);

  // Fails if the roots are not what they should be.
  Status Check() const;

  Result<Reading> ReadMachine(PageCache page_cache) const;
  Result<Reading> ReadCgroup(const std::string& path, PageCache page_cache) const;

  // Each pod's cgroup by its UID, under either driver and wherever the kubelet keeps them.
  std::map<std::string, std::string> FindPodCgroups() const;
  std::string CgroupOf(const HostApplication& application) const;

 private:
  void FindPodsIn(const std::string& path, int depth,
                  std::map<std::string, std::string>& found) const;

  std::string proc_root_;
  bool unified_;
  std::string cpu_root_;
  std::string memory_root_;
};

}  // namespace berth::addon_agent
