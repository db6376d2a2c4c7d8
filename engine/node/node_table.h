#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <typeindex>
#include <unordered_map>
#include <vector>

#include "engine/node/pod.h"
#include "engine/node/pod_index.h"
#include "engine/table.h"

namespace berth::engine {

// A cluster's nodes and the pods on them: the one ledger of what is in use.
class NodeTable : public Table<Node> {
 public:
  // One resource on every node, indexed by slot.
  struct Column {
    std::vector<int64_t> allocatable;
    std::vector<int64_t> free;  // Zero on a node that is oversold.
    size_t offering = 0;        // Nodes that have any.
  };

  // An `emptied` table leaves out the pods that may go. They may also come, so it does not rule a
  // node out for lack of neighbours.
  explicit NodeTable(bool emptied = false) : emptied_(emptied) {}
  bool emptied() const { return emptied_; }

  void SetNode(std::shared_ptr<const Node> node);
  void RemoveNode(const std::string& name);

  // Pods may come before their node does, and outlast it.
  void AddPod(PodPointer pod, const std::string& node);
  void RemovePod(const Pod& pod, const std::string& node);

  // As Table's, in constant time.
  std::optional<Slot> Find(const std::string& name) const;

  // All zeros for a resource that no node has.
  const Column& column(std::string_view resource) const;
  std::span<const PodPointer> PodsOn(Slot slot) const { return slot_loads_[slot]->pods; }
  const PodIndex& pods() const { return index_; }

  // What the usable nodes have in all.
  const Totals& capacity() const { return capacity_; }
  size_t NodesWithImage(size_t image) const;

  // Where a plugin, which serves many tables, keeps what it has worked out about this one. There is
  // one T for each `owner`, made from `arguments` when it is first asked for.
  template <class T, class... Arguments>
  T& Memo(const void* owner, const Arguments&... arguments) const {
    std::shared_ptr<void>& memo = memos_[{owner, typeid(T)}];
    if (!memo) memo = std::make_shared<T>(arguments...);
    return *static_cast<T*>(memo.get());
  }

 private:
  struct Load {
    std::optional<Slot> slot;
    std::vector<PodPointer> pods;
    Totals used;
  };
  using Loads = absl::node_hash_map<std::string, Load>;

  void Charge(Load& load, const Resources& requests, int sign);
  static void SetFree(Column& column, const Load& load, const std::string& resource);
  void ClearColumns(Slot slot);
  void DropIfUnused(Loads::iterator load);

  bool emptied_;
  Loads loads_;
  std::vector<const Load*> slot_loads_;
  absl::node_hash_map<std::string, Column> columns_;
  Column zeros_;
  PodIndex index_;
  Totals capacity_;
  std::unordered_map<size_t, size_t> image_counts_;
  mutable std::map<std::pair<const void*, std::type_index>, std::shared_ptr<void>> memos_;
};

}  // namespace berth::engine
