#include "addon-agent/link/object_watch.h"

#include <thread>
#include <unordered_map>

#include "api/object.h"
#include "kube/list_watch.h"

namespace berth::addon_agent {
namespace {

std::string CollectionOf(const kube::Ref& ref) { return kube::Ref{ref.kind, ref.ns}.Path(); }

}  // namespace

class ObjectWatch::Collection : kube::ObjectSink {
 public:
  Collection(ObjectWatch& owner, const kube::Ref& ref)
      : owner_(owner), path_(CollectionOf(ref)), thread_([this, ref](const std::stop_token& stop) {
          ListAndWatch(owner_.client_, {.kind = ref.kind, .ns = ref.ns, .optional = true}, *this,
                       stop);
        }) {}

  // Call with the owner's mutex held.
  std::optional<std::string> VersionOf(const std::string& name) const {
    if (!listed_) return {};
    const auto found = versions_.find(name);
    return found == versions_.end() ? "" : found->second;
  }

 private:
  void BeginList() override {
    const std::lock_guard lock(owner_.mutex_);
    listed_ = false;
    versions_.clear();
  }

  void EndList() override {
    const std::lock_guard lock(owner_.mutex_);
    listed_ = true;
    const auto interests = owner_.interests_.find(path_);
    if (interests == owner_.interests_.end()) return;
    for (const auto& [name, interest] : interests->second) Wake(interest);
  }

  void Put(Json object) override {
    const std::lock_guard lock(owner_.mutex_);
    versions_[api::Name(object)] = object["metadata"]["resourceVersion"].Text();
    if (const Interest* interest = InterestIn(object); interest != nullptr && listed_) {
      Wake(*interest);
    }
  }

  void Remove(const Json& object) override {
    const std::lock_guard lock(owner_.mutex_);
    versions_.erase(api::Name(object));
    if (Interest* interest = InterestIn(object)) {
      interest->last_state = object;
      Wake(*interest);
    }
  }

  Interest* InterestIn(const Json& object) {
    const auto interests = owner_.interests_.find(path_);
    if (interests == owner_.interests_.end()) return nullptr;
    const auto found = interests->second.find(api::Name(object));
    return found == interests->second.end() ? nullptr : &found->second;
  }

  void Wake(const Interest& interest) const {
    for (const std::string& work : interest.works) owner_.wake_(work);
  }

  ObjectWatch& owner_;
  const std::string path_;
  bool listed_ = false;
  std::unordered_map<std::string, std::string> versions_;
  std::jthread thread_;
};

ObjectWatch::ObjectWatch(kube::Client& client, std::function<void(const std::string&)> wake)
    : client_(client), wake_(std::move(wake)) {}

ObjectWatch::~ObjectWatch() = default;

void ObjectWatch::Follow(const std::string& work, const std::vector<kube::Ref>& objects) {
  const std::vector<kube::Ref> before = std::exchange(followed_[work], objects);
  if (objects.empty()) followed_.erase(work);

  // Their threads are joined after the mutex, which they may be waiting for, is released.
  std::vector<std::unique_ptr<Collection>> ended;
  const std::lock_guard lock(mutex_);
  for (const kube::Ref& ref : before) interests_[CollectionOf(ref)][ref.name].works.erase(work);
  for (const kube::Ref& ref : objects) {
    const std::string path = CollectionOf(ref);
    interests_[path][ref.name].works.insert(work);
    if (!collections_[path]) collections_[path] = std::make_unique<Collection>(*this, ref);
  }
  for (const kube::Ref& ref : before) {
    const auto interests = interests_.find(CollectionOf(ref));
    if (interests == interests_.end()) continue;
    if (interests->second[ref.name].works.empty()) interests->second.erase(ref.name);
    if (!interests->second.empty()) continue;
    ended.push_back(std::move(collections_.extract(interests->first).mapped()));
    interests_.erase(interests);
  }
}

std::optional<std::string> ObjectWatch::VersionOf(const kube::Ref& ref) const {
  const std::lock_guard lock(mutex_);
  return collections_.at(CollectionOf(ref))->VersionOf(ref.name);
}

Json ObjectWatch::LastStateOf(const kube::Ref& ref) const {
  const std::lock_guard lock(mutex_);
  return interests_.at(CollectionOf(ref)).at(ref.name).last_state;
}

}  // namespace berth::addon_agent
