#pragma once

#include <map>
#include <string>
#include <vector>

#include "addon-agent/link/object_writer.h"

namespace berth::addon_agent {

// Holds a work's create-once objects back while one of them cannot be had, so that a job neither
// runs in part nor with someone else's ConfigMap. It serves one pass over the work.
class OnceGate {
 public:
  // `pending` are the work's objects that have yet to be created once.
  OnceGate(ObjectWriter& writer, std::vector<const Target*> pending)
      : writer_(writer), untried_(std::move(pending)) {}

  // Why a pending object must not be created now. kFailedPrecondition means that another is at
  // fault.
  Status Admit(const Target& target);

  // This manifest's object cannot be had.
  void Close(const Json& manifest);

 private:
  ObjectWriter& writer_;
  std::vector<const Target*> untried_;
  std::map<const Target*, Status> trials_;
  std::string culprit_;
};

}  // namespace berth::addon_agent
