#pragma once

#include <map>
#include <string>

#include "api/inventory.h"
#include "hub/assembly.h"
#include "kube/score_publisher.h"

namespace berth::hub {

// Every cluster's nodes as its agent last reported them, and the scores that follow. Thread-safe.
class Inventories {
 public:
  explicit Inventories(Assembly& hub);

  Status Record(const std::string& cluster, const v1::InventoryUpdate& update);

 private:
  const Cache& clusters_;
  Dispatch& dispatch_;
  std::map<std::string, api::Inventory> inventories_;  // Only within Dispatch::With.
  kube::ScorePublisher publisher_;
};

}  // namespace berth::hub
