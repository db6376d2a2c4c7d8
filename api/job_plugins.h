// The settings of a Job's plugins.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/json.h"

namespace berth::api {

struct JobPlugins {
  struct Svc {
    bool publish_not_ready_addresses = false;
    bool disable_network_policy = false;
    bool inject_hosts_env = true;
  };

  struct Ssh {
    std::string folder = "/root/.ssh";
    std::string private_key;
    std::string public_key;
    int64_t port = 22;
  };

  struct PyTorch {
    std::string master = "master";
    std::string worker = "worker";
    int64_t port = 23456;
    bool wait_for_master = false;
    int64_t wait_seconds = 300;
    std::string wait_image = "busybox:1.36.1";
  };

  struct Mpi {
    std::string master = "master";
    std::string worker = "worker";
    int64_t port = 22;
  };

  struct TensorFlow {
    // The task that plays each role.
    StringMap tasks{
        {"chief", "chief"}, {"evaluator", "evaluator"}, {"ps", "ps"}, {"worker", "worker"}};
    int64_t port = 2222;
  };

  bool env = false;
  std::optional<Svc> svc;
  std::optional<Ssh> ssh;
  std::optional<PyTorch> pytorch;
  std::optional<Mpi> mpi;
  std::optional<TensorFlow> tensorflow;
};

// From spec.plugins. Adds the plugins that others imply.
Result<JobPlugins> DecodeJobPlugins(const Json& plugins);

}  // namespace berth::api
