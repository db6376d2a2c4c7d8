#include "engine/label_columns.h"

#include <optional>
#include <utility>

#include "engine/grow.h"

namespace berth::engine {

void LabelColumn::Set(Slot slot, const std::string& value) {
  Id& id = ids_by_text_[value];
  if (id == kAbsent) {
    if (unused_.empty()) {
      unused_.push_back(values_.size());
      GrowTo(values_, values_.size() + 1);
    }
    id = unused_.back();
    unused_.pop_back();
    values_[id].text = value;
  }
  ++values_[id].uses;
  if (slot >= ids_.size()) GrowTo(ids_, slot + 1);
  ids_[slot] = id;
}

void LabelColumn::Clear(Slot slot) {
  const Id id = std::exchange(ids_[slot], kAbsent);
  if (--values_[id].uses > 0) return;
  ids_by_text_.erase(values_[id].text);
  unused_.push_back(id);
}

const LabelColumn& LabelColumns::operator[](const std::string& key) const {
  static const LabelColumn kNowhere;
  const auto found = columns_.find(key);
  return found == columns_.end() ? kNowhere : found->second;
}

StringMap LabelColumns::Of(Slot slot) const {
  StringMap labels;
  for (const auto& [key, column] : columns_) {
    if (const std::string* value = column.Value(column[slot])) labels.emplace(key, *value);
  }
  return labels;
}

void LabelColumns::Add(Slot slot, const StringMap& labels) {
  for (const auto& [key, value] : labels) columns_[key].Set(slot, value);
}

void LabelColumns::Remove(Slot slot, const StringMap& labels) {
  for (const auto& [key, value] : labels) {
    const auto column = columns_.find(key);
    column->second.Clear(slot);
    if (column->second.Empty()) columns_.erase(column);
  }
}

void LabelColumns::Narrow(const Requirement& requirement, Bitset& rows) const {
  const LabelColumn& column = (*this)[requirement.key];
  std::vector<std::optional<bool>> verdicts(column.IdLimit());
  rows.KeepIf([&](Slot slot) {
    std::optional<bool>& verdict = verdicts[column[slot]];
    if (!verdict) verdict = requirement.Accepts(column.Value(column[slot]));
    return *verdict;
  });
}

}  // namespace berth::engine
