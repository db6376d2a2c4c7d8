#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/inventory.pb.h"

namespace berth::addon_agent {

// One run of inventory updates. It remembers what the receiver has, and passes on only changes.
class EntryLog {
 public:
  using Entry = v1::InventoryEntry;

  EntryLog();

  // Returns whether that is news.
  bool Put(const std::string& key, Entry entry);
  // `sort` is an entry with an empty value of the sort.
  void Remove(const std::string& key, Entry sort);
  // Makes `entries` the only ones of their sort.
  void Replace(std::map<std::string, Entry> entries, const Entry& sort);

  // None if the receiver is up to date, unless `even_if_empty`.
  std::vector<v1::InventoryUpdate> Take(bool even_if_empty);

 private:
  std::string run_;
  uint64_t sequence_ = 0;
  std::map<Entry::ValueCase, absl::flat_hash_map<std::string, size_t>> hashes_;
  std::vector<Entry> unsent_;
};

}  // namespace berth::addon_agent
