#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "api/object.h"
#include "kube/list_watch.h"

namespace berth::kube {

// The part of an informer that does not depend on what it stores.
class InformerBase : protected ObjectSink {
 public:
  InformerBase(Client& client, Subscription subscription)
      : client_(client), subscription_(std::move(subscription)) {}

 protected:
  std::atomic<bool> synced_ = false;

 private:
  friend class RunningInformers;

  Client& client_;
  const Subscription subscription_;
};

// A live copy of a kind's objects, keyed "namespace/name", or "name" without a namespace. `T` is
// whatever of an object its readers need. Reading is thread-safe.
template <class T>
class Informer : public InformerBase {
 public:
  using Pointer = std::shared_ptr<const T>;
  // `before` is null for a new object, and `after` for a deleted one.
  using Listener = std::function<void(const Pointer& before, const Pointer& after)>;
  using Decoder = std::function<T(Json&&)>;

  Informer(Client& client, Subscription subscription, Decoder decode = std::identity())
      : InformerBase(client, std::move(subscription)), decode_(std::move(decode)) {}

  // Call before the informer runs. Listeners run on its thread, after the store has changed.
  void OnChange(Listener listener) { listeners_.push_back(std::move(listener)); }

  // As OnChange, for a listener that only needs to know which object it was.
  void OnTouch(std::function<void(const T&)> listener) {
    OnChange([listener = std::move(listener)](const Pointer& before, const Pointer& after) {
      listener(after ? *after : *before);
    });
  }

  Pointer Get(const std::string& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = store_.find(key);
    return found == store_.end() ? nullptr : found->second.object;
  }

  // The objects whose keys start with `prefix`, in key order.
  std::vector<Pointer> List(const std::string& prefix = "") const {
    const std::lock_guard lock(mutex_);
    std::vector<Pointer> objects;
    for (auto it = store_.lower_bound(prefix); it != store_.end() && it->first.starts_with(prefix);
         ++it) {
      objects.push_back(it->second.object);
    }
    return objects;
  }

 private:
  struct Entry {
    Pointer object;
    uint64_t listing = 0;
  };

  void BeginList() override { ++listing_; }

  void EndList() override {
    std::vector<std::string> gone;
    for (const auto& [key, entry] : store_) {
      if (entry.listing != listing_) gone.push_back(key);
    }
    for (const std::string& key : gone) Store(key, nullptr);
    synced_ = true;
  }

  void Put(Json object) override {
    const std::string key = api::Key(object);
    Store(key, std::make_shared<const T>(decode_(std::move(object))));
  }

  void Remove(const Json& object) override { Store(api::Key(object), nullptr); }

  void Store(const std::string& key, const Pointer& after) {
    Pointer before;
    {
      const std::lock_guard lock(mutex_);
      const auto entry = store_.try_emplace(key).first;
      before = std::exchange(entry->second, {after, listing_}).object;
      if (!after) store_.erase(entry);
    }
    if (!before && !after) return;
    for (const Listener& listener : listeners_) listener(before, after);
  }

  const Decoder decode_;
  std::vector<Listener> listeners_;
  uint64_t listing_ = 0;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> store_;
};

// Runs informers for as long as it lives. Declare it after whatever their listeners touch.
class RunningInformers {
 public:
  explicit RunningInformers(std::vector<InformerBase*> informers);

  // Waits until each has listed its kind once. Returns false if `stop` came first.
  bool AwaitSync(const std::stop_token& stop) const;

 private:
  std::vector<InformerBase*> informers_;
  std::vector<std::jthread> threads_;
};

}  // namespace berth::kube
