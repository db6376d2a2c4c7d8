#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <typeindex>

namespace berth::engine {

// The objects of one kind, keyed "namespace/name", or "name" without a namespace.
template <class T>
class Store {
 public:
  using Pointer = std::shared_ptr<const T>;

  const T* Find(const std::string& key) const {
    const auto found = objects_.find(key);
    return found == objects_.end() ? nullptr : found->second.get();
  }

  template <class Visitor>
  void ForEachIn(const std::string& ns, const Visitor& visit) const {
    const std::string prefix = ns + "/";
    for (auto it = objects_.lower_bound(prefix);
         it != objects_.end() && it->first.starts_with(prefix); ++it) {
      visit(*it->second);
    }
  }

  const std::map<std::string, Pointer>& all() const { return objects_; }
  uint64_t version() const { return version_; }

  // Null removes. Returns whether anything changed.
  bool Set(const std::string& key, Pointer object) {
    const T* old = Find(key);
    if (old && object ? *old == *object : !old && !object) return false;
    if (object) {
      objects_[key] = std::move(object);
    } else {
      objects_.erase(key);
    }
    ++version_;
    return true;
  }

 private:
  std::map<std::string, Pointer> objects_;
  uint64_t version_ = 1;
};

// The kinds that plugins read. Subscribing is the only way to get a store, and the scheduler fills
// exactly the stores that exist, so no plugin can read one that nobody fills.
class Stores {
 public:
  // For plugins, while they are being made.
  template <class T>
  const Store<T>& Subscribe() {
    std::shared_ptr<void>& store = stores_[typeid(T)];
    if (!store) store = std::make_shared<Store<T>>();
    return *static_cast<const Store<T>*>(store.get());
  }

  // For whoever fills them. Null if no plugin reads this kind.
  template <class T>
  Store<T>* Subscribed() const {
    const auto found = stores_.find(typeid(T));
    return found == stores_.end() ? nullptr : static_cast<Store<T>*>(found->second.get());
  }

 private:
  std::map<std::type_index, std::shared_ptr<void>> stores_;
};

}  // namespace berth::engine
