#include "addon-agent/agent/entry_log.h"

#include "base/crypto.h"

namespace berth::addon_agent {

EntryLog::EntryLog() : run_(RandomHex(8)) {}

bool EntryLog::Put(const std::string& key, Entry entry) {
  entry.set_key(key);
  const size_t hash = std::hash<std::string>()(entry.SerializeAsString());
  if (std::exchange(hashes_[entry.value_case()][key], hash) == hash) return false;
  unsent_.push_back(std::move(entry));
  return true;
}

void EntryLog::Remove(const std::string& key, Entry sort) {
  if (hashes_[sort.value_case()].erase(key) == 0) return;
  sort.set_key(key);
  sort.set_gone(true);
  unsent_.push_back(std::move(sort));
}

void EntryLog::Replace(std::map<std::string, Entry> entries, const Entry& sort) {
  std::vector<std::string> gone;
  for (const auto& [key, hash] : hashes_[sort.value_case()]) {
    if (!entries.contains(key)) gone.push_back(key);
  }
  for (const std::string& key : gone) Remove(key, sort);
  while (!entries.empty()) {
    auto next = entries.extract(entries.begin());
    Put(next.key(), std::move(next.mapped()));
  }
}

std::vector<v1::InventoryUpdate> EntryLog::Take(bool even_if_empty) {
  // Keeps each message far below gRPC's limit of 4 MiB.
  constexpr size_t kBytesPerUpdate = 1 << 20;
  if (unsent_.empty() && !even_if_empty && sequence_ > 0) return {};
  std::vector<v1::InventoryUpdate> updates(1);
  size_t bytes = 0;
  for (Entry& entry : std::exchange(unsent_, {})) {
    if (bytes > kBytesPerUpdate) {
      updates.back().set_partial(true);
      updates.emplace_back();
      bytes = 0;
    }
    bytes += entry.ByteSizeLong();
    *updates.back().add_entries() = std::move(entry);
  }
  for (v1::InventoryUpdate& update : updates) {
    update.set_run(run_);
    update.set_sequence(sequence_++);
  }
  return updates;
}

}  // namespace berth::addon_agent
