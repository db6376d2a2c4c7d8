#include "cli/object_files.h"

#include <absl/strings/str_join.h>

#include <set>

#include "api/object.h"
#include "api/read_fields.h"
#include "base/spelling.h"
#include "cli/documents.h"

namespace berth::cli {
namespace {

// A node typed by hand has no kubelet to report it ready, or to give its limits.
void CompleteNode(Json& node) {
  Json& status = node.At("status");
  if (status["allocatable"].IsNull()) status.At("allocatable") = Json(status["capacity"]);
  if (!status["conditions"].Empty()) return;
  status.At("conditions").Push({{"type", "Ready"}, {"status", "True"}});
  if (status["allocatable"]["pods"].IsNull()) status.At("allocatable").At("pods") = 110;
  const std::string name = api::Name(node);
  Json& hostname = node.At("metadata").At("labels").At("kubernetes.io/hostname");
  if (hostname.IsNull()) hostname = name;
}

// An API server refuses a pod whose class does not exist.
Status CheckPriorityClasses(const std::vector<InputObject>& objects) {
  std::set<std::string> classes{"", "system-cluster-critical", "system-node-critical"};
  for (const InputObject& object : objects) {
    if (&object.feed->kind == &api::kPriorityClass) classes.insert(object.key);
  }
  for (const InputObject& object : objects) {
    const engine::PodPointer pod = object.AsPod();
    if (!pod || pod->priority || classes.contains(pod->priority_class)) continue;
    return Invalid("Pod {}: spec.priorityClassName: the files have no PriorityClass {}", object.key,
                   pod->priority_class);
  }
  return {};
}

class Reader {
 public:
  Reader(Time now, const ObjectVisitor& also) : created_(now - 1s), also_(also) {}

  std::vector<InputObject> objects;
  std::set<std::string> skipped;

  Status Add(Json& object) {
    const std::string kind = object["kind"].Text();
    const std::string& api_version = object["apiVersion"].Text();
    for (const api::Feed& feed : api::Feeds()) {
      if (!api_version.empty() && api::SplitApiVersion(api_version).first != feed.kind.group)
        continue;
      if (kind == feed.kind.name)
        return Within(kind + " " + api::Name(object), AddKnown(feed, object));
      if (EditDistance(kind, feed.kind.name) <= 1)
        return AtLine(object["kind"], Unknown("kind", kind, {feed.kind.name}));
    }
    skipped.insert(api_version.empty() ? kind : fmt::format("{} ({})", kind, api_version));
    return {};
  }

 private:
  Status AddKnown(const api::Feed& feed, Json& object) {
    BERTH_TRY(api::CheckReadFields(feed.kind, object));
    if (api::Name(object).empty()) return AtLine(object, Invalid("metadata.name is missing"));
    if (&feed.kind == &api::kPod && object["spec"]["containers"].Empty())
      return AtLine(object, Invalid("spec.containers is missing"));
    if (&feed.kind == &api::kPodDisruptionBudget &&
        object["status"]["disruptionsAllowed"].IsNull()) {
      return AtLine(object, Invalid("status.disruptionsAllowed is missing, and there is no "
                                    "controller here to work it out"));
    }
    if (&feed.kind == &api::kNode) CompleteNode(object);
    Json& metadata = object.At("metadata");
    metadata.At("namespace") = feed.namespaced ? metadata["namespace"].TextOr("default") : "";
    // Objects without an age get one by their order.
    if (metadata["creationTimestamp"].IsNull())
      metadata.At("creationTimestamp") = FormatMicroTime(created_ += 1us);

    Status problem;
    InputObject read{&feed, api::Key(object), feed.decode(object, problem)};
    BERTH_TRY(problem);
    if (also_) also_(feed, object);
    // As with kubectl apply, the later of two objects with one name stands.
    const auto [position, added] = positions_.try_emplace({&feed, read.key}, objects.size());
    (added ? objects.emplace_back() : objects[position->second]) = std::move(read);
    return {};
  }

  Time created_;
  const ObjectVisitor& also_;
  std::map<std::pair<const api::Feed*, std::string>, size_t> positions_;
};

}  // namespace

Result<std::vector<InputObject>> ReadObjectFiles(const std::vector<std::string>& paths, Time now,
                                                 const ObjectVisitor& also) {
  Reader reader(now, also);
  BERTH_TRY(ReadDocuments(paths, [&](Json& object) { return reader.Add(object); }));
  if (!reader.skipped.empty()) {
    fmt::print(stderr, "skipped, since the scheduler does not read them: {}\n",
               absl::StrJoin(reader.skipped, ", "));
  }
  if (reader.objects.empty())
    return Invalid("there are no nodes or pods in {}", absl::StrJoin(paths, ", "));
  BERTH_TRY(CheckPriorityClasses(reader.objects));
  return std::move(reader.objects);
}

}  // namespace berth::cli
