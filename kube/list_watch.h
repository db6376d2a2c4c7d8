#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "kube/client.h"

namespace berth::kube {

// Which objects of one kind to follow.
struct Subscription {
  api::Kind kind;
  std::string ns;
  std::string field_selector;
  std::string label_selector;
  // A kind whose CRD is absent reads as empty, until the CRD appears.
  bool optional = false;
};

// Receives a kind's objects. Whatever was not put between BeginList and EndList is gone.
class ObjectSink {
 public:
  virtual ~ObjectSink() = default;
  virtual void BeginList() = 0;
  virtual void EndList() = 0;
  virtual void Put(Json object) = 0;
  virtual void Remove(const Json& object) = 0;
};

// Hands over every object, a page at a time, and returns the list's resource version.
Result<std::string> List(Client& client, const Subscription& subscription,
                         const std::stop_token& stop, const std::function<void(Json)>& receive);

// Lists, then watches until `stop`. A broken watch resumes where it ended; the kind is listed again
// only when the server no longer has that point.
void ListAndWatch(Client& client, const Subscription& subscription, ObjectSink& sink,
                  const std::stop_token& stop);

}  // namespace berth::kube
