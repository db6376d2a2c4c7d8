#pragma once

#include <map>
#include <mutex>
#include <string>

#include "kube/client.h"

namespace berth::hub {

// Asks the API server who a caller is, and whether they may query a namespace. Thread-safe.
class Gate {
 public:
  // A verdict is trusted for this long.
  static constexpr auto kMemory = 10s;

  explicit Gate(kube::Client& client) : client_(client) {}

  // `authorization` is the header: "Bearer TOKEN".
  Status Admit(const std::string& authorization, const std::string& ns);

 private:
  Status Review(const std::string& token, const std::string& ns);

  kube::Client& client_;
  std::mutex mutex_;
  std::map<std::string, Status> verdicts_;  // By the hash of the token and the namespace.
  Stopwatch::time_point forget_at_;
  int reviews_ = 0;  // Under way.
};

}  // namespace berth::hub
