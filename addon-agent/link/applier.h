#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "addon-agent/link/object_watch.h"
#include "addon-agent/link/object_writer.h"
#include "addon-agent/link/once_gate.h"
#include "addon-agent/link/remover.h"
#include "api/fleet.pb.h"

namespace berth::addon_agent {

// Makes the cluster match a work, and says how its objects stand. It reads again only the objects
// that have changed. For use by one thread.
class Applier {
 public:
  // `wake` is called, on other threads, with the name of a work whose objects have changed.
  Applier(kube::Client& client, Ledger& ledger, Remover& remover,
          std::function<void(const std::string&)> wake)
      : client_(client),
        ledger_(ledger),
        remover_(remover),
        discovery_(client),
        watch_(client, std::move(wake)) {}

  struct Pass {
    v1::WorkReport report;
    Duration revisit{};
  };
  // Applies each manifest and, if all went well, removes what earlier versions delivered besides.
  Pass Apply(const v1::Work& work);

  // Stops following a work's objects.
  void Forget(const std::string& work);

 private:
  // The last look at one object.
  struct Sighting {
    v1::ManifestReport report;
    std::optional<std::string> version;  // Set if nothing is to be done until that changes.
    std::string content_hash;            // Of the object, less its status, when last applied.
    std::optional<Stopwatch::time_point> repaired;
  };
  struct Memory {
    std::string work_version;
    Stopwatch::time_point since;
    std::map<ObjectId, Sighting> sightings;
  };
  struct Context {
    const v1::Work& work;
    Deliveries& deliveries;
    ObjectWriter& writer;
    OnceGate& gate;
  };

  Memory& MemoryOf(const v1::Work& work);
  void Visit(const Target& target, const Context& context, Sighting& sighting);
  // Leaves in `live` the object as the work may report on it, or null.
  static Status Converge(const Target& target, const Context& context, Sighting& sighting,
                         Json& live);
  void Observe(const Target& target, const Context& context, const Json& live,
               v1::ManifestReport& report);

  kube::Client& client_;
  Ledger& ledger_;
  Remover& remover_;
  kube::Discovery discovery_;
  std::map<std::string, Memory> memories_;
  ObjectWatch watch_;
};

}  // namespace berth::addon_agent
