#pragma once

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <utility>

namespace berth::engine {

// Lets equal values share one copy, which lasts as long as someone uses it.
template <class T>
class Interner {
 public:
  // Equal values must have equal hashes.
  std::shared_ptr<const T> Intern(T value, size_t hash) {
    for (auto [it, end] = known_.equal_range(hash); it != end; ++it) {
      if (auto known = it->second.lock(); known && *known == value) return known;
    }
    if (known_.size() >= sweep_at_) {
      std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
      sweep_at_ = 2 * known_.size() + 8;
    }
    auto made = std::make_shared<const T>(std::move(value));
    known_.emplace(hash, made);
    return made;
  }

 private:
  std::unordered_multimap<size_t, std::weak_ptr<const T>> known_;
  size_t sweep_at_ = 8;
};

}  // namespace berth::engine
