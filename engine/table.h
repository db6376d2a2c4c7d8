#pragma once

#include <algorithm>
#include <concepts>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/bitset.h"
#include "engine/label_columns.h"
#include "engine/taint.h"

namespace berth::engine {

// Something that work is placed on: a node, or a cluster.
template <class T>
concept Candidate = requires(const T& candidate) {
  { candidate.name } -> std::convertible_to<std::string>;
  { candidate.labels } -> std::convertible_to<StringMap>;
  { candidate.attributes } -> std::convertible_to<StringMap>;
  { candidate.taints } -> std::convertible_to<std::span<const Taint>>;
};

// The candidates of one level, each in a slot that it keeps while it lives. The table knows which
// slots changed since any earlier version, so that readers redo only those.
template <Candidate Level>
class Table {
 public:
  using Version = uint64_t;

  const Level& operator[](Slot slot) const { return *rows_[slot]; }

  std::optional<Slot> Find(const std::string& name) const {
    const auto found = slots_.find(name);
    return found == slots_.end() ? std::nullopt : std::optional(found->second);
  }

  size_t SlotLimit() const { return rows_.size(); }
  const Bitset& live() const { return live_; }
  const Bitset& tainted() const { return tainted_; }
  const LabelColumns& labels() const { return labels_; }
  const LabelColumns& attributes() const { return attributes_; }

  void Narrow(const Selector& selector, Bitset& rows) const {
    for (const Requirement& requirement : selector.labels) labels_.Narrow(requirement, rows);
    for (const Requirement& requirement : selector.attributes)
      attributes_.Narrow(requirement, rows);
  }

  // Keeps the rows that match at least one selector.
  void NarrowToAny(std::span<const Selector> selectors, Bitset& rows) const {
    if (selectors.size() == 1) return Narrow(selectors.front(), rows);
    Bitset matched;
    for (const Selector& selector : selectors) {
      Bitset rest = rows - matched;
      Narrow(selector, rest);
      matched |= rest;
    }
    rows = std::move(matched);
  }

  // Each slot's position in name order, the key that ends every ordering.
  const std::vector<uint32_t>& NameRanks() const {
    if (name_ranks_.empty()) {
      name_ranks_.resize(rows_.size());
      uint32_t rank = 0;
      for (const auto& [name, slot] : slots_) name_ranks_[slot] = rank++;
    }
    return name_ranks_;
  }

  Version version() const { return version_; }
  // Moves only when a row itself is put or erased, not when what is on it changes.
  Version layout() const { return layout_; }

  // The table's version when this slot last changed.
  Version VersionOf(Slot slot) const { return stamps_[slot].version; }

  // Includes slots that were vacated.
  Bitset ChangedSince(Version seen) const {
    Bitset changed = Bitset::WithRoomFor(rows_.size());
    for (Slot slot = latest_; slot != kNoSlot && VersionOf(slot) > seen; slot = stamps_[slot].older)
      changed.Set(slot);
    return changed;
  }

 protected:
  Slot Put(std::shared_ptr<const Level> row) {
    const auto [entry, added] = slots_.try_emplace(row->name);
    if (added) {
      entry->second = Vacancy();
      name_ranks_.clear();
    }
    const Slot slot = entry->second;
    Replace(slot, std::move(row));
    return slot;
  }

  void Erase(Slot slot) {
    slots_.erase(rows_[slot]->name);
    vacant_.push_back(slot);
    Replace(slot, nullptr);
  }

  void Touch(Slot slot) {
    Stamp& stamp = stamps_[slot];
    stamp.version = ++version_;
    if (slot == latest_) return;
    if (stamp.newer != kNoSlot) stamps_[stamp.newer].older = stamp.older;
    if (stamp.older != kNoSlot) stamps_[stamp.older].newer = stamp.newer;
    if (latest_ != kNoSlot) stamps_[latest_].newer = slot;
    stamp.newer = kNoSlot;
    stamp.older = std::exchange(latest_, slot);
  }

 private:
  // The slots form a list in the order of their last change.
  struct Stamp {
    Version version = 0;
    Slot older = kNoSlot;
    Slot newer = kNoSlot;
  };

  Slot Vacancy() {
    if (vacant_.empty()) {
      rows_.emplace_back();
      stamps_.emplace_back();
      return rows_.size() - 1;
    }
    const Slot slot = vacant_.back();
    vacant_.pop_back();
    return slot;
  }

  void Replace(Slot slot, std::shared_ptr<const Level> row) {
    if (const auto& old = rows_[slot]) {
      labels_.Remove(slot, old->labels);
      attributes_.Remove(slot, old->attributes);
    }
    if (row) {
      labels_.Add(slot, row->labels);
      attributes_.Add(slot, row->attributes);
    }
    live_.Set(slot, row != nullptr);
    tainted_.Set(slot, row && !row->taints.empty());
    rows_[slot] = std::move(row);
    ++layout_;
    Touch(slot);
  }

  std::vector<std::shared_ptr<const Level>> rows_;
  std::map<std::string, Slot> slots_;
  std::vector<Slot> vacant_;
  Bitset live_;
  Bitset tainted_;
  LabelColumns labels_;
  LabelColumns attributes_;
  mutable std::vector<uint32_t> name_ranks_;  // Empty when out of date.

  Version version_ = 0;
  Version layout_ = 0;
  std::vector<Stamp> stamps_;
  Slot latest_ = kNoSlot;
};

}  // namespace berth::engine
