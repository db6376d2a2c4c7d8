#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "kube/list_watch.h"

namespace berth::addon_agent {

// Names an object, whatever version it is read in.
struct ObjectId {
  static ObjectId Of(const kube::Ref& ref) {
    return {ref.kind.group, ref.kind.name, ref.ns, ref.name};
  }
  bool Is(const api::Kind& other) const { return group == other.group && kind == other.name; }

  auto operator<=>(const ObjectId&) const = default;

  std::string group;
  std::string kind;
  std::string ns;
  std::string name;
};

// What the link knows of one object that a work delivers.
struct Delivery {
  // Holds `mark` on the object, which tells a creation that was cut short from someone else's.
  static constexpr const char* kMarkAnnotation = "berth.sh/created-by-link";

  bool Created(const Json& live) const;
  bool operator==(const Delivery&) const = default;

  std::string mark;  // Recorded before the link creates the object. Empty if it never did.
  std::string uid;   // Recorded afterwards.
  bool orphan = false;
  // The UID of the work for which the object is never to be written again, because it was created
  // once or has completed.
  std::string settled_for;
  bool once = false;
  bool complete = false;
  Json feedback;             // The last values read from a settled object.
  std::string applied_hash;  // Of the manifest last applied, if it has ignoreFields.
  bool read_only = false;
};

using Deliveries = std::map<ObjectId, Delivery>;

// The durable record of what each work has delivered: a ConfigMap for each, in berth-system. It
// sees only the records of one membership, so what an earlier hub delivered is left running.
class Ledger {
 public:
  Ledger(kube::Client& client, std::string membership)
      : client_(client), membership_(std::move(membership)) {}

  // The ConfigMaps of every membership.
  static kube::Subscription Records();

  Status Load(const std::stop_token& stop);

  Deliveries Of(const std::string& work) const;
  // Writes only if there is a change. Empty deliveries remove the record.
  Status Save(const std::string& work, const Deliveries& deliveries);

  std::vector<std::string> Works() const;

  // Another work that delivers this object, and can take it over. Empty if there is none.
  std::string Sharer(const std::string& work, const ObjectId& id) const;

 private:
  kube::Client& client_;
  const std::string membership_;
  std::map<std::string, Deliveries> records_;
};

}  // namespace berth::addon_agent
