#include "scheduler/commands.h"

#include "base/log.h"

namespace berth::scheduler {
namespace {

// Empty if it aims at another kind.
std::string TargetKey(const Json& command, const api::Kind& kind) {
  const Json& target = command["target"];
  if (target["kind"].Text() != kind.name ||
      api::SplitApiVersion(target["apiVersion"].Text()).first != kind.group)
    return "";
  const std::string& name = target["name"].Text();
  return &kind == &api::kQueue || name.empty() ? name : api::Namespace(command) + "/" + name;
}

// Creation times are whole seconds, and a script suspends and resumes within one.
std::pair<Time, int64_t> AgeOf(const Json& command) {
  return {api::Created(command), command["metadata"]["resourceVersion"].Integer().value_or(0)};
}

}  // namespace

void Commands::OnChange(const api::Kind& target,
                        std::function<void(const std::string& key)> listener) {
  informer_.OnTouch([&target, listener = std::move(listener)](const Json& command) {
    if (const std::string key = TargetKey(command, target); !key.empty()) listener(key);
  });
}

std::vector<std::string> Commands::Targets(const api::Kind& target) const {
  std::vector<std::string> keys;
  for (const auto& command : informer_.List()) keys.push_back(TargetKey(*command, target));
  std::erase(keys, "");
  return keys;
}

Json Commands::OldestFor(const api::Kind& target, const std::string& key) const {
  const std::string ns = &target == &api::kQueue ? "" : api::SplitKey(key).first + "/";
  std::shared_ptr<const Json> oldest;
  for (const auto& command : informer_.List(ns)) {
    if (TargetKey(*command, target) == key && !api::IsDeleting(*command) &&
        (!oldest || AgeOf(*command) < AgeOf(*oldest)))
      oldest = command;
  }
  return oldest ? *oldest : Json();
}

void Warn(kube::Client& client, const api::Kind& kind, const Json& object,
          const std::string& reason, const std::string& message) {
  const std::string& ns = api::Namespace(object);
  const std::string now = FormatTime(Now());
  const Json event{{"metadata",
                    {{"namespace", ns.empty() ? "default" : ns},
                     {"generateName", api::Name(object).substr(0, 50) + "-"}}},
                   {"involvedObject",
                    {{"apiVersion", kind.ApiVersion()},
                     {"kind", kind.name},
                     {"namespace", ns},
                     {"name", api::Name(object)},
                     {"uid", api::Uid(object)}}},
                   {"type", "Warning"},
                   {"reason", reason},
                   {"message", message},
                   {"source", {{"component", "berth-scheduler"}}},
                   {"count", 1},
                   {"firstTimestamp", now},
                   {"lastTimestamp", now}};
  if (const Status status = client.Create(api::kEvent, event).status(); !status.ok())
    log::Warn("an Event for {} {}: {}", kind.name, api::Key(object), Message(status));
}

Status Refuse(kube::Client& client, const api::Kind& kind, const Json& target, const Json& command,
              const std::string& why) {
  const std::string message = fmt::format("Command {} is dropped: {}", api::Key(command), why);
  log::Warn("{}", message);
  if (!target.IsNull()) Warn(client, kind, target, "CommandRefused", message);
  return client.Delete(api::kCommand, command);
}

}  // namespace berth::scheduler
