#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "engine/bitset.h"
#include "engine/selector.h"

namespace berth::engine {

// One label's value on every row, interned. Rows with the same id form a topology domain.
class LabelColumn {
 public:
  using Id = uint32_t;
  static constexpr Id kAbsent = 0;

  Id operator[](Slot slot) const { return slot < ids_.size() ? ids_[slot] : kAbsent; }
  const std::string* Value(Id id) const { return id == kAbsent ? nullptr : &values_[id].text; }
  // Every id is below this.
  size_t IdLimit() const { return values_.size(); }
  bool Empty() const { return ids_by_text_.empty(); }

  void Set(Slot slot, const std::string& value);
  void Clear(Slot slot);

 private:
  struct Interned {
    std::string text;
    size_t uses = 0;
  };

  std::vector<Id> ids_;
  std::vector<Interned> values_{1};
  std::vector<Id> unused_;
  absl::flat_hash_map<std::string, Id> ids_by_text_;
};

// The labels of a table's rows, a column for each key.
class LabelColumns {
 public:
  const LabelColumn& operator[](const std::string& key) const;

  StringMap Of(Slot slot) const;
  size_t KeyCount() const { return columns_.size(); }

  void Add(Slot slot, const StringMap& labels);
  void Remove(Slot slot, const StringMap& labels);

  // Judges each distinct value once, however many rows have it.
  void Narrow(const Requirement& requirement, Bitset& rows) const;

 private:
  absl::flat_hash_map<std::string, LabelColumn> columns_;
};

}  // namespace berth::engine
