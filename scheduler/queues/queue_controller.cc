#include "scheduler/queues/queue_controller.h"

#include <absl/strings/str_join.h>

#include "base/spelling.h"
#include "scheduler/queues/queue_rules.h"

namespace berth::scheduler::queues {
namespace {

constexpr const char* kClosedByParent = "volcano.sh/closed-by-parent";

bool IsOpen(const Json& queue) { return queue["status"]["state"].TextOr("Open") == "Open"; }

// Null if there is nothing to say.
Json MessageFor(const Json& queue, const Queues& all) {
  const Json& spec = queue["spec"];
  std::vector<std::string> parts{FaultOf(all, api::Name(queue))};
  if (spec["dequeueStrategy"].Text() == "fifo")
    parts.emplace_back("Berth does not act on spec.dequeueStrategy");
  for (const char* field : {"type", "extendClusters"}) {
    if (!spec[field].Empty()) parts.push_back(fmt::format("Berth does not act on spec.{}", field));
  }
  std::erase(parts, "");
  return parts.empty() ? Json() : Json(absl::StrJoin(parts, "; "));
}

}  // namespace

QueueController::QueueController(kube::Client& client, ClusterWatch& watch, Commands& commands)
    : client_(client), watch_(watch), commands_(commands) {
  commands.OnChange(api::kQueue, [this](const std::string& name) { Wake(name); });
  watch.of(api::kQueue).OnChange([this](const auto& before, const auto& after) {
    const auto spec = [](const ClusterWatch::Record& record) {
      return std::tie(record.As<engine::Queue>(), record.status_holder["metadata"]["generation"]);
    };
    if (!running_ || (before && after && spec(*before) == spec(*after))) return;
    const std::string& name = (after ? after : before)->key;
    Wake(name);
    for (const auto& version : {before, after}) {
      if (version) Wake(version->template As<engine::Queue>().parent);
    }
    for (const auto& [other, queue] : Snapshot(watch_)) {
      if (queue->parent == name) Wake(other);
    }
  });
}

void QueueController::Wake(const std::string& name) {
  if (running_ && !name.empty()) queue_.Add(name);
}

void QueueController::SetRunning(bool running) {
  running_ = running;
  if (!running) return workers_.reset();
  for (const std::string& name : commands_.Targets(api::kQueue)) Wake(name);
  for (const auto& [name, queue] : Snapshot(watch_)) Wake(name);
  workers_.emplace("Queue", 1, queue_,
                   [this](const std::string& name) { return kube::Finished(Reconcile(name)); });
}

// Queues seldom change, so it reads them from the server, which is never behind.
Status QueueController::Reconcile(const std::string& name) {
  const Json command = commands_.OldestFor(api::kQueue, name);
  BERTH_ASSIGN(Json queue, client_.Find({api::kQueue, "", name}));
  const std::string& target = command["target"]["uid"].Text();
  if (!command.IsNull() && (queue.IsNull() || (!target.empty() && target != api::Uid(queue))))
    return Refuse(client_, api::kQueue, Json(), command, "its queue does not exist");
  if (queue.IsNull()) return {};

  Json parent;
  if (const std::string& named = queue["spec"]["parent"].Text(); !named.empty() && named != name) {
    BERTH_ASSIGN(parent, client_.Find({api::kQueue, "", named}));
  }
  if (!command.IsNull()) BERTH_TRY(Obey(queue, !IsOpen(parent), command));
  BERTH_TRY(FollowParent(queue, !IsOpen(parent)));
  return client_.PatchStatus(api::kQueue, queue,
                             {{"message", MessageFor(queue, Snapshot(watch_))}});
}

Status QueueController::Obey(Json& queue, bool parent_closed, const Json& command) {
  const auto refuse = [&](const std::string& why) {
    return Refuse(client_, api::kQueue, queue, command, why);
  };
  const std::string& action = command["action"].Text();
  const bool open = action == "OpenQueue";
  // Whoever may suspend their own Jobs may create Commands in their own namespace.
  if (api::Namespace(command) != "default" && api::Namespace(command) != api::kSystemNamespace)
    return refuse("queues obey only Commands in the namespaces default and berth-system");
  if (!open && action != "CloseQueue")
    return refuse(Message(Unknown("action", action, {"OpenQueue", "CloseQueue"})));
  if (!open && api::Name(queue) == engine::kRootQueue) return refuse("the root cannot be closed");
  if (open && parent_closed) return refuse("its parent is closed");
  BERTH_TRY(SetClosedByParent(queue, false));
  BERTH_TRY(SetOpen(queue, open));
  return client_.Delete(api::kCommand, command);
}

// The mark comes before closing and goes after opening, so a crash in between is mended.
Status QueueController::FollowParent(Json& queue, bool parent_closed) {
  if (parent_closed && IsOpen(queue)) {
    BERTH_TRY(SetClosedByParent(queue, true));
    return SetOpen(queue, false);
  }
  if (parent_closed || api::Annotation(queue, kClosedByParent) != "true") return {};
  BERTH_TRY(SetOpen(queue, true));
  return SetClosedByParent(queue, false);
}

Status QueueController::SetOpen(Json& queue, bool open) {
  if (IsOpen(queue) == open) return {};
  const Json patch{{"status", {{"state", open ? "Open" : "Closing"}}}};
  BERTH_ASSIGN(queue, client_.PatchUnchanged(api::kQueue, queue, patch, "status"));
  return {};
}

Status QueueController::SetClosedByParent(Json& queue, bool by_parent) {
  if ((api::Annotation(queue, kClosedByParent) == "true") == by_parent) return {};
  const Json annotations{{kClosedByParent, by_parent ? Json("true") : Json()}};
  BERTH_ASSIGN(queue, client_.PatchUnchanged(api::kQueue, queue,
                                             {{"metadata", {{"annotations", annotations}}}}));
  return {};
}

}  // namespace berth::scheduler::queues
