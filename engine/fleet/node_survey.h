#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/fleet/free_room.h"
#include "engine/interner.h"
#include "engine/label_columns.h"
#include "engine/node/pod.h"

namespace berth::engine {

// What many nodes have in common.
struct NodeKind {
  bool operator==(const NodeKind&) const = default;

  Node node;  // Without a name or labels.
  // The resources that are whole accelerators.
  std::vector<std::string> gpus;
  std::vector<std::string> tpus;
  std::string model;
};

// What a node's pods hold besides amounts.
struct Occupancy {
  bool operator==(const Occupancy&) const = default;

  std::vector<HostPort> ports;
  std::map<std::string, std::vector<CardUse>> cards;  // By device, which they do not name.
  // The requests of each pod that uses a device without having named its cards.
  std::vector<Resources> cardless;
};

struct NodeLoad {
  Resources used;
  Resources lasting;  // The part that belongs to pods which never leave.
  Occupancy occupancy;
};

// Another cluster's nodes, in a few hundred bytes each. A Mirror makes real ones of them.
class NodeSurvey {
 public:
  using Version = uint32_t;
  // By resource, then slot.
  using Amounts = std::map<std::string, std::vector<int64_t>, std::less<>>;

  struct Row {
    std::string name;
    std::shared_ptr<const NodeKind> kind;  // Null in a vacant slot.
    std::shared_ptr<const Occupancy> occupancy;
    Version node_changed = 0;
    Version load_changed = 0;
  };

  struct Tainted {
    Taint taint;
    Bitset nodes;
  };

  // A node that is new or has changed is empty until its load is set.
  void SetNode(const std::string& name, const StringMap& labels, NodeKind kind);
  // Returns whether that gave up any room.
  bool SetLoad(const std::string& name, NodeLoad load);
  void Remove(const std::string& name);

  std::optional<Slot> Find(const std::string& name) const;
  const std::vector<Row>& rows() const { return rows_; }
  const Bitset& live() const { return live_; }
  const LabelColumns& labels() const { return labels_; }
  // The slots in name order, from the first name after this one.
  std::span<const Slot> After(const std::string& name) const;
  const std::map<std::string, Tainted>& taints() const { return taints_; }
  // The nodes that have a whole accelerator free.
  const Bitset& idle_accelerators() const { return idle_accelerators_; }
  Version version() const { return version_; }
  // How many amounts and labels it has space for.
  size_t Cells() const {
    return rows_.size() * (labels_.KeyCount() + 4 * free_.size() + taints_.size() / 32);
  }

  const Amounts& free() const { return free_; }
  // What would be free once every pod that can leave has left.
  const Amounts& lasting_free() const { return lasting_free_; }

  Node NodeAt(Slot slot) const;
  // How much of the node's allocatable `free` leaves out.
  Resources UsedAt(Slot slot, const Amounts& free) const;
  // All zero on a node that takes no pods.
  FreeRoom RoomAt(Slot slot) const;
  FreeRoom SizeAt(Slot slot) const;
  ScoreReport Scores() const;

 private:
  std::vector<Row> rows_;
  std::vector<Slot> by_name_;
  std::vector<Slot> vacant_;
  Bitset live_;
  LabelColumns labels_;
  std::map<std::string, Tainted> taints_;
  Bitset idle_accelerators_;
  Amounts free_;
  Amounts lasting_free_;
  Interner<NodeKind> kinds_;
  Interner<Occupancy> occupancies_;
  Version version_ = 0;
};

}  // namespace berth::engine
