// Volcano's Commands, and the Events that tell users what became of them.
#pragma once

#include <functional>
#include <string>

#include "kube/informer.h"

namespace berth::scheduler {

// Finds Commands by their target's key. Thread-safe.
class Commands {
 public:
  explicit Commands(kube::Client& client)
      : informer_(client, {.kind = api::kCommand, .optional = true}) {}

  kube::InformerBase* informer() { return &informer_; }
  // Call before the informer runs.
  void OnChange(const api::Kind& target, std::function<void(const std::string& key)> listener);

  std::vector<std::string> Targets(const api::Kind& target) const;
  // Null if there is none.
  Json OldestFor(const api::Kind& target, const std::string& key) const;

 private:
  kube::Informer<Json> informer_;
};

// Records a Warning about the object, if the server lets it: nothing depends on Events.
void Warn(kube::Client& client, const api::Kind& kind, const Json& object,
          const std::string& reason, const std::string& message);

// Deletes a Command that cannot be carried out, and says why on its target.
Status Refuse(kube::Client& client, const api::Kind& kind, const Json& target, const Json& command,
              const std::string& why);

}  // namespace berth::scheduler
