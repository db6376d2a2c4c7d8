#include "engine/batch/quota.h"

#include "engine/batch/fair_division.h"

namespace berth::engine {

using Shares = QuotaSettings::Shares;

constexpr int64_t kUnlimited = INT64_MAX;

Quota::Quota(const QuotaSettings& settings, const ClusterState& state)
    : settings_(settings), state_(state) {
  Renew();
}

void Quota::Renew() {
  Totals total = state_.nodes().capacity();
  total.Add(state_.UsageOf("").allocated, -1);
  const Resources before = std::exchange(total_, total.ToResources());
  const bool requeued =
      std::exchange(queues_version_, state_.queues().version()) != state_.queues().version();
  if (requeued) ReadQueues();
  // Stated shares do not follow demand.
  if (requeued || before != total_ || settings_.shares == Shares::kByWeight) Divide();
}

void Quota::ReadQueues() {
  entries_.clear();
  entries_[kDefaultQueue] = {kDefaultQueue, state_.FindQueue(kDefaultQueue)};
  for (const auto& [name, queue] : state_.queues().all()) entries_[name] = {name, queue.get()};
  std::map<const Entry*, Totals> guaranteed_below;
  const auto parent_of = [](const Entry& entry) -> const Entry* {
    // The root's children are siblings of the queues that have no root object to hang from.
    return entry.chain.size() > 1 && entry.chain[1]->name != kRootQueue ? entry.chain[1] : nullptr;
  };
  for (auto& [name, entry] : entries_) {
    Link(entry);
    if (name != kRootQueue) guaranteed_below[parent_of(entry)].Add(entry.spec->guarantee);
  }
  for (auto& [name, entry] : entries_) {
    Totals others = name == kRootQueue ? Totals() : guaranteed_below[parent_of(entry)];
    others.Add(entry.spec->guarantee, -1);
    entry.reserved_by_others = others.ToResources();
  }
}

void Quota::Divide() {
  if (settings_.shares == Shares::kByWeight) DivideByWeight();
  if (settings_.shares != Shares::kStated) return;
  for (auto& [name, entry] : entries_) {
    entry.deserved.clear();
    for (const auto& [resource, amount] : entry.spec->deserved) {
      entry.deserved[resource] =
          settings_.hierarchical ? amount : std::min(amount, Limit(entry, resource));
    }
    for (const auto& [resource, amount] : entry.spec->guarantee)
      entry.deserved[resource] = std::max(entry.deserved[resource], amount);
  }
}

void Quota::Link(Entry& entry) {
  entry.chain = {&entry};
  while (settings_.hierarchical && entry.chain.back()->name != kRootQueue) {
    const std::string& named = entry.chain.back()->spec->parent;
    const std::string parent = named.empty() ? kRootQueue : named;
    const auto found = entries_.find(parent);
    if (found == entries_.end() && parent == kRootQueue) break;
    if (found == entries_.end() || std::ranges::count(entry.chain, &found->second) > 0) {
      entry.problem =
          fmt::format("queue {} is below {}, which {}", entry.name, parent,
                      found == entries_.end() ? "does not exist" : "is its own ancestor");
      entry.chain = {&entry};
      break;
    }
    entry.chain.push_back(&found->second);
  }
  for (Entry* level : entry.chain) level->members.push_back(entry.name);
}

void Quota::DivideByWeight() {
  struct Active {
    Entry* entry;
    const ClusterState::QueueUsage* usage;
    Resources::iterator share;  // Of the resource in hand.
  };
  std::vector<Active> active;
  for (auto& [name, entry] : entries_) {
    const ClusterState::QueueUsage& usage = state_.UsageOf(name);
    if (usage.jobs.empty()) {
      entry.deserved.clear();
      continue;
    }
    constexpr auto kName = &Resources::value_type::first;
    if (!std::ranges::equal(entry.deserved, total_, {}, kName, kName)) entry.deserved = total_;
    active.push_back({&entry, &usage, entry.deserved.begin()});
  }
  std::vector<FairClaim> claims;
  for (const auto& [resource, amount] : total_) {
    claims.clear();
    for (const auto& [entry, usage, share] : active) {
      const int64_t demand = SaturatingAdd(usage->allocated[resource], usage->pending[resource]);
      claims.push_back({entry->spec->weight, AmountOf(entry->spec->guarantee, resource),
                        std::min(demand, Limit(*entry, resource))});
    }
    const std::vector<int64_t> shares = DivideFairly(amount, claims);
    for (size_t i = 0; i < active.size(); ++i) (active[i].share++)->second = shares[i];
  }
}

std::string Quota::Problem(const std::string& queue) const {
  if (settings_.shares == Shares::kNone && entries_.contains(queue)) return "";
  const auto entry = entries_.find(queue);
  if (entry == entries_.end()) return fmt::format("queue {} does not exist", queue);
  if (!entry->second.spec->obstacle.empty()) return entry->second.spec->obstacle;
  if (entry->second.members.size() > 1)
    return fmt::format("queue {} has queues below it, and only leaves run jobs", queue);
  const auto& chain = entry->second.chain;
  const auto closed =
      std::ranges::find_if(chain, [](const Entry* level) { return level->spec->closed; });
  if (closed != chain.end() && !state_.BesideVolcano())
    return fmt::format("queue {} is closed", (*closed)->name);
  return entry->second.problem;
}

int64_t Quota::Allocated(const Entry& entry, const std::string& resource) const {
  int64_t sum = 0;
  for (const std::string& member : entry.members)
    sum = SaturatingAdd(sum, state_.UsageOf(member).allocated[resource]);
  return sum;
}

// What is left for the queue once others' guarantees are set aside. Where there are none, the size
// of the cluster is no limit: a job that is too large for it lacks nodes, not quota.
int64_t Quota::Ceiling(const Entry& entry, const std::string& resource) const {
  const int64_t reserved = AmountOf(entry.reserved_by_others, resource);
  if (reserved == 0) return kUnlimited;
  int64_t above = AmountOf(total_, resource);
  for (size_t level = 1; level < entry.chain.size(); ++level)
    above = std::min(above, Limit(*entry.chain[level], resource));
  return std::max(above - reserved, AmountOf(entry.spec->guarantee, resource));
}

int64_t Quota::Limit(const Entry& entry, const std::string& resource) const {
  const auto stated = entry.spec->capability.find(resource);
  return std::min(Ceiling(entry, resource),
                  stated == entry.spec->capability.end() ? kUnlimited : stated->second);
}

std::optional<Wait> Quota::Refusal(const std::string& queue, const Resources& need,
                                   const Usage& usage) const {
  if (settings_.shares == Shares::kNone) return std::nullopt;
  for (const Entry* level : entries_.at(queue).chain) {
    for (const auto& [resource, amount] : need) {
      const int64_t limit = Limit(*level, resource);
      if (limit == kUnlimited) continue;
      int64_t left = limit;
      for (const std::string& member : level->members)
        left -= std::min(left, usage(member, resource));
      if (amount <= left) continue;
      // More nodes raise a ceiling, but not a capability.
      const bool stated = level->spec->capability.contains(resource) &&
                          level->spec->capability.at(resource) == limit;
      return Wait{
          nullptr, stated ? Wait::Cause::kQuota : Wait::Cause::kNoRoom,
          fmt::format("queue {} is short of {} (wants {}, {} free of {} {})", level->name, resource,
                      FormatAmount(resource, amount), FormatAmount(resource, left),
                      FormatAmount(resource, limit),
                      stated ? "in its capability" : "that other queues' guarantees leave")};
    }
  }
  return std::nullopt;
}

bool Quota::CouldEverAllow(const std::string& queue, const Resources& need) const {
  return !settings_.limits_allocation ||
         !Refusal(queue, need, [](const std::string&, const std::string&) { return 0; });
}

Quota::Verdict Quota::Judge(const std::string& queue, const Resources& need,
                            const Totals& held) const {
  if (settings_.shares == Shares::kNone || !settings_.limits_allocation) return {};
  Verdict verdict{Refusal(queue, need, [&](const std::string& member, const std::string& resource) {
    return SaturatingAdd(state_.UsageOf(member).allocated[resource],
                         member == queue ? held[resource] : 0);
  })};
  const auto& chain = entries_.at(queue).chain;
  for (size_t level = 0;
       level < chain.size() && std::cmp_less_equal(level, settings_.reclaim_levels); ++level) {
    verdict.borrowing |=
        chain[level]->name != kRootQueue && !WithinShare(*chain[level], need, held);
  }
  return verdict;
}

bool Quota::WithinShare(const Entry& entry, const Resources& need, const Totals& held) const {
  bool deserves_any = need.size() == need.count(kPods);
  for (const auto& [resource, amount] : need) {
    const auto deserved = entry.deserved.find(resource);
    if (resource == kPods || deserved == entry.deserved.end()) continue;
    if (SaturatingAdd(SaturatingAdd(Allocated(entry, resource), held[resource]), amount) >
        deserved->second)
      return false;
    deserves_any = true;
  }
  return deserves_any;
}

Totals Quota::AllocatedBelow(const std::string& queue) const {
  Totals allocated;
  for (const std::string& member : entries_.at(queue).members)
    allocated.Add(state_.UsageOf(member).allocated);
  return allocated;
}

void Quota::Rank(const std::string& queue, OrderKey& key) const {
  const Entry& leaf = entries_.at(queue);
  key.push_back(-static_cast<double>(leaf.spec->priority));
  for (auto level = leaf.chain.rbegin(); level != leaf.chain.rend(); ++level) {
    if ((*level)->name == kRootQueue) continue;

    const Entry& entry = **level;
    if (entry.deserved.empty()) {
      key.push_back(1);
    } else if (entry.members.size() == 1) {
      key.push_back(DominantShare(state_.UsageOf(entry.name).allocated, entry.deserved));
    } else {
      key.push_back(DominantShare(AllocatedBelow(entry.name), entry.deserved));
    }
  }
}

bool Quota::IsOverShare(const std::string& queue) const {
  const auto entry = entries_.find(queue);
  if (entry == entries_.end() || !entry->second.spec->reclaimable) return false;
  return std::ranges::any_of(state_.UsageOf(queue).allocated.ToResources(), [&](const auto& used) {
    return used.first != kPods && used.second > AmountOf(entry->second.deserved, used.first);
  });
}

bool Quota::MayReclaim(const std::string& claimant, const Resources& need,
                       const std::string& victim, const Totals& freed) const {
  const auto& chain = entries_.at(victim).chain;
  const auto& shared = entries_.at(claimant).chain;
  for (size_t depth = 0; depth < chain.size() && std::ranges::count(shared, chain[depth]) == 0;
       ++depth) {
    const Entry& level = *chain[depth];
    for (const auto& [resource, floor] : level.spec->guarantee) {
      if (freed[resource] > 0 && Allocated(level, resource) - freed[resource] < floor) return false;
    }
    if (std::cmp_greater(depth, settings_.reclaim_levels)) continue;
    const bool deserves_none = std::ranges::none_of(
        level.deserved, [&](const auto& entry) { return freed[entry.first] > 0; });
    const auto in_excess = [&](const auto& entry) {
      const std::string& resource = entry.first;
      return resource != kPods && freed[resource] > 0 &&
             (deserves_none || (level.deserved.contains(resource) &&
                                Allocated(level, resource) > level.deserved.at(resource)));
    };
    if (std::ranges::none_of(need, in_excess)) return false;
  }
  return true;
}

std::string Quota::ParentOf(const std::string& queue) const {
  const auto& chain = entries_.at(queue).chain;
  return chain.size() > 1 ? chain[1]->name : "";
}

size_t Quota::Distance(const std::string& a, const std::string& b) const {
  const auto& chain = entries_.at(a).chain;
  return std::ranges::find_first_of(chain, entries_.at(b).chain) - chain.begin();
}

}  // namespace berth::engine
