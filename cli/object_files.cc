#include "cli/object_files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <filesystem>
#include <set>

#include "api/object.h"
#include "api/read_fields.h"
#include "base/file.h"
#include "base/spelling.h"
#include "base/yaml.h"

namespace berth::cli {
namespace {

constexpr size_t kLargestFileMiB = 1024;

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
  explicit Reader(Time now) : created_(now - 1s) {}

  Status ReadPath(const std::string& path) {
    std::error_code not_a_folder;
    std::set<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(path, not_a_folder)) {
      const std::string extension = entry.path().extension();
      if (extension == ".yaml" || extension == ".yml" || extension == ".json")
        files.insert(entry.path());
    }
    if (not_a_folder) files = {path == "-" ? "/dev/stdin" : path};
    for (const std::string& file : files) {
      BERTH_ASSIGN(const std::string text, ReadFileUpTo(file, kLargestFileMiB));
      BERTH_ASSIGN(std::vector<Json> documents, Within(file, ParseYamlDocuments(text)));
      for (Json& document : documents) BERTH_TRY(Within(file, Add(document, "")));
    }
    return {};
  }

  std::vector<InputObject> objects;
  std::set<std::string> skipped;

 private:
  // `implied_kind` is for the items of a list such as PodList, which do not say their own.
  Status Add(Json& object, const std::string& implied_kind) {
    if (object.kind() == Json::Kind::kArray) {
      for (Json& item : object.Items()) BERTH_TRY(Add(item, implied_kind));
      return {};
    }
    const std::string kind = object["kind"].TextOr(implied_kind);
    if (!object.IsObject() || kind.empty())
      return AtLine(object, Invalid("expected a Kubernetes object, with a kind"));
    if (!std::ranges::all_of(kind, absl::ascii_isalnum))
      return AtLine(object["kind"], Invalid("\"{}\" is not a kind", kind));
    if (kind.ends_with("List"))
      return object["items"].IsNull() ? Status()
                                      : Add(object.At("items"), kind.substr(0, kind.size() - 4));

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
    // As with kubectl apply, the later of two objects with one name stands.
    const auto [position, added] = positions_.try_emplace({&feed, read.key}, objects.size());
    (added ? objects.emplace_back() : objects[position->second]) = std::move(read);
    return {};
  }

  Time created_;
  std::map<std::pair<const api::Feed*, std::string>, size_t> positions_;
};

}  // namespace

Result<std::vector<InputObject>> ReadObjectFiles(const std::vector<std::string>& paths, Time now) {
  Reader reader(now);
  for (const std::string& path : paths) BERTH_TRY(reader.ReadPath(path));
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
