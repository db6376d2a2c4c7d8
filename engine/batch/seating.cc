#include "engine/batch/seating.h"

#include <set>

namespace berth::engine {
namespace {

int64_t PriorityWithinJob(const Pod& pod) {
  const auto stated = pod.annotations.find("volcano.sh/task-priority");
  const int64_t own = pod.priority.value_or(0);
  return stated == pod.annotations.end() ? own : Json(stated->second).Integer().value_or(own);
}

// What is important or hard to place goes first. Where that fails, choosy pods first may succeed,
// and small pods first may still meet a minimum that needs only some of them.
std::vector<Order> Orders(Order tasks, bool by_priority, const std::vector<std::string>& roles) {
  if (tasks.size() == 1) return {std::move(tasks)};
  // By length first, so that worker-2 comes before worker-10.
  std::ranges::stable_sort(tasks, {}, [](const Task* task) { return task->pod->name.size(); });
  const auto rank = [&](const Task* task) {
    const Pod& pod = *task->pod;
    // A pod with affinity comes after those that it may want to be near.
    return std::tuple(pod.affinity.empty(), by_priority ? PriorityWithinJob(pod) : 0,
                      roles.end() - std::ranges::find(roles, pod.role), SizeOf(pod));
  };
  const Task* first = tasks.front();
  if (std::ranges::all_of(tasks, [&](const Task* task) {
        return task->pod->shape == first->pod->shape && rank(task) == rank(first);
      })) {
    return {tasks};
  }
  std::vector<Order> orders(3, tasks);
  std::ranges::stable_sort(orders[0], std::greater(), rank);
  std::ranges::stable_sort(orders[1], std::greater(), [](const Task* task) {
    const Pod& pod = *task->pod;
    return std::tuple(pod.affinity.empty(), !pod.shape.selectors.empty(), SizeOf(pod));
  });
  std::ranges::stable_sort(orders[2], {}, [](const Task* task) {
    return std::tuple(!task->pod->affinity.empty(), SizeOf(*task->pod));
  });
  orders.erase(std::unique(orders.begin(), orders.end()), orders.end());
  return orders;
}

// Offers pods in order until the quorum is met. `take` says whether it took one.
template <class Take>
Quorum Offer(const Order& order, Quorum quorum, const Take& take) {
  std::vector<bool> offered(order.size());
  // Spare pods of one role must not take the room of a role that is still short.
  for (const bool only_short_roles : {true, false}) {
    for (size_t i = 0; i < order.size() && !quorum.Met(); ++i) {
      if (offered[i] || (only_short_roles && !quorum.LacksRole(order[i]->pod->role))) continue;
      offered[i] = true;
      if (take(*order[i])) quorum.Count(*order[i]->pod);
    }
  }
  return quorum;
}

// The party's pod, if it has just one and that meets its quorum.
Task* OnlyTask(const Party& party) {
  if (party.orders.front().size() != 1 || party.quorum.Met()) return nullptr;
  Quorum quorum = party.quorum;
  quorum.Count(*party.orders.front().front()->pod);
  return quorum.Met() ? party.orders.front().front() : nullptr;
}

}  // namespace

std::tuple<int64_t, int64_t, int64_t> SizeOf(const Pod& pod) {
  const Resources& requests = pod.shape.requests;
  int64_t devices = 0;
  for (const auto& [name, amount] : requests) {
    if (name.find('/') != std::string::npos) devices = SaturatingAdd(devices, amount);
  }
  return {devices, AmountOf(requests, kCpu), AmountOf(requests, kMemory)};
}

JobRules RulesFor(const Profile& profile, const ClusterState& state, const Job& job) {
  JobRules rules;
  for (const JobRule& rule : profile.job_rules) rule(state, job, rules);
  return rules;
}

Party::Party(const Profile& profile, const ClusterState& state, const Job& job, const Gang& gang)
    : rules(RulesFor(profile, state, job)),
      orders(Orders(gang.pending, profile.pods_by_priority, rules.role_order)),
      quorum(gang.quorum) {
  const auto interchangeable = [&](const Task* task) {
    return task->pod->shape == gang.pending.front()->pod->shape &&
           StandsAlone(*task->pod, state.nodes());
  };
  if (gang.pending.size() > 1 && !std::ranges::all_of(gang.pending, interchangeable))
    foresight = Foresight::kNone;
}

Resources Party::LeastNeed() const {
  if (const Task* only = OnlyTask(*this)) return only->pod->shape.requests;
  std::optional<Resources> least;
  for (const Order& order : orders) {
    Totals need;
    Offer(order, quorum, [&](const Task& task) {
      need.Add(task.pod->shape.requests);
      return true;
    });
    if (!least) least = need.ToResources();
    for (auto& [resource, amount] : *least) amount = std::min(amount, need[resource]);
  }
  std::erase_if(*least, [](const auto& entry) { return entry.second == 0; });
  return *least;
}

bool Alike(const Pod& a, const Pod& b) {
  return a.shape == b.shape && a.role == b.role && a.affinity == b.affinity &&
         a.anti_affinity == b.anti_affinity && a.spread == b.spread &&
         a.volume_claims == b.volume_claims && a.resource_claims == b.resource_claims;
}

bool StandsAlone(const Pod& pod, const NodeTable& nodes) {
  bool shunned = false;
  nodes.pods().ForEachAverseTo(pod.labels, [&](const Pod&, const std::string&) { shunned = true; });
  return !shunned && pod.affinity.empty() && pod.anti_affinity.empty() && pod.spread.empty() &&
         pod.volume_claims.empty() && pod.resource_claims.empty();
}

bool AreTwins(const Job& a, const Job& b) {
  const auto terms = [](const Job& job) {
    static const PodGroup kNone;
    const PodGroup& group = job.group ? *job.group : kNone;
    return std::tie(job.queue, job.priority, group.min_member, group.role_minima, group.topology,
                    group.annotations);
  };
  const auto same = [](const auto& one, const auto& other) {
    const Pod& x = *one.second.pod;
    const Pod& y = *other.second.pod;
    return Alike(x, y) && x.never_preempts == y.never_preempts &&
           x.priority_class == y.priority_class && PriorityWithinJob(x) == PriorityWithinJob(y);
  };
  return terms(a) == terms(b) && std::ranges::equal(a.tasks, b.tasks, same);
}

Resources NeedOf(const std::vector<Seat>& seats) {
  if (seats.size() == 1) return seats.front().placed->shape.requests;
  Totals need;
  for (const Seat& seat : seats) need.Add(seat.placed->shape.requests);
  return need.ToResources();
}

Quorum Fill(const Order& order, Quorum quorum, Transaction& transaction,
            const std::function<std::optional<Spot>(Task&)>& choose) {
  const Pod* refused = nullptr;
  return Offer(order, std::move(quorum), [&](Task& task) {
    if (refused && Alike(*refused, *task.pod) && refused->labels == task.pod->labels) return false;
    const std::optional<Spot> spot = choose(task);
    refused = spot ? nullptr : task.pod.get();
    if (spot) transaction.Place(task, *spot);
    return spot.has_value();
  });
}

Quorum Seating::Attempt(const Party& party, const Order& order, const Pipeline<Node>& plugins,
                        Transaction& transaction) const {
  return Fill(order, party.quorum, transaction,
              [&](const Task& task) { return picker_.Pick(*task.pod, plugins, party.foresight); });
}

std::vector<Seat> Seating::Find(const Party& party,
                                const std::function<bool(const Resources&)>& affordable) const {
  Task* const only = OnlyTask(party);
  std::vector<Seat> too_dear;
  for (size_t domain = 0; domain < party.rules.domains.size(); ++domain) {
    const Pipeline<Node> plugins = party.rules.PluginsFor(domain);
    for (const Order& order : party.orders) {
      Transaction transaction(picker_.nodes(), profile_, now_);
      if (only) {  // No other pod has to see it there, so it need not enter the table.
        if (const std::optional<Spot> spot = picker_.Pick(*only->pod, plugins, party.foresight))
          return {transaction.SeatFor(*only, *spot)};
        continue;
      }
      if (!Attempt(party, order, plugins, transaction).Met()) continue;
      std::vector<Seat> seats = transaction.RollBack();
      if (party.orders.size() == 1 || !affordable || affordable(NeedOf(seats))) return seats;
      too_dear = std::move(seats);
    }
  }
  return too_dear;
}

std::vector<Seat> Seating::Recheck(const std::vector<Seat>& seats,
                                   const Pipeline<Node>& plugins) const {
  Transaction transaction(picker_.nodes(), profile_, now_);
  for (const Seat& seat : seats) {
    if (!picker_.Fits(*seat.task->pod, seat.slot, plugins)) return {};
    transaction.Place(*seat.task, {seat.slot});
  }
  return transaction.RollBack();
}

std::vector<Wait> Seating::Explain(const Job& job, const Party& party) const {
  const Order& order = party.orders.front();
  size_t nearest = 0;
  for (size_t domain = 0, most = 0;
       party.rules.domains.size() > 1 && domain < party.rules.domains.size(); ++domain) {
    Transaction transaction(picker_.nodes(), profile_, now_);
    Attempt(party, order, party.rules.PluginsFor(domain), transaction);
    if (transaction.seats().size() <= most) continue;
    most = transaction.seats().size();
    nearest = domain;
  }
  const Pipeline<Node> plugins = party.rules.PluginsFor(nearest);
  Transaction transaction(picker_.nodes(), profile_, now_);
  const Quorum missing = Attempt(party, order, plugins, transaction);
  std::set<const Task*> seated;
  for (const Seat& seat : transaction.seats()) seated.insert(seat.task);

  // Each pod without a node is explained with the rest of its gang still in place.
  std::vector<Wait> waits;
  for (const Task* task : order) {
    if (seated.contains(task)) continue;
    const bool same = !waits.empty() && Alike(*waits.back().pod, *task->pod);
    waits.push_back(
        {task->pod, Wait::Cause::kNoRoom,
         same ? waits.back().message : picker_.Explain(*task->pod, plugins).ToString("nodes")});
  }
  if (!job.group || order.size() == 1) return waits;

  const std::string gang =
      fmt::format("PodGroup {} lacks room for {}", job.group->name, missing.Shortfall());
  const std::string others =
      fmt::format("{}. For {}, {}", gang, waits.front().pod->name, waits.front().message);
  for (Wait& wait : waits) wait.message = gang + ". " + wait.message;
  for (const Seat& seat : transaction.seats())
    waits.push_back({seat.task->pod, Wait::Cause::kNoRoom, others});
  return waits;
}

}  // namespace berth::engine
