// Plugins made of one function, for those that reach the whole table and need no state besides.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "engine/node/node_table.h"
#include "engine/plugin.h"

namespace berth::engine {

// `narrow` has the parameters of Filter::Narrow.
template <class Function>
std::unique_ptr<Filter<Node>> FilterOf(Function narrow) {
  struct Adapter : Filter<Node> {
    explicit Adapter(Function given) : function(std::move(given)) {}
    Reach reach() const override { return Reach::kWholeTable; }
    void Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
                Explanation* why) const override {
      function(nodes, pod, candidates, why);
    }
    Function function;
  };
  return std::make_unique<Adapter>(std::move(narrow));
}

// `score` has the parameters of Scorer::Score.
template <class Function>
std::unique_ptr<Scorer<Node>> ScorerOf(Function score) {
  struct Adapter : Scorer<Node> {
    explicit Adapter(Function given) : function(std::move(given)) {}
    Reach reach() const override { return Reach::kWholeTable; }
    void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
               std::span<int64_t> scores) const override {
      function(nodes, pod, candidates, scores);
    }
    Function function;
  };
  return std::make_unique<Adapter>(std::move(score));
}

// Keeps the candidates in `allowed`. `cause` completes "3 nodes ...".
inline void KeepOnly(const Bitset& allowed, const char* plugin, const std::string& cause,
                     Bitset& candidates, Explanation* why) {
  if (why) why->Add({plugin, Refusal::Reason::kOther, cause, 0, 0, false, candidates - allowed});
  candidates &= allowed;
}

// The nodes that match any of the selectors, or all if there are none.
inline Bitset NodesMatching(const NodeTable& nodes, std::span<const Selector> selectors) {
  Bitset matching = nodes.live();
  if (!selectors.empty()) nodes.NarrowToAny(selectors, matching);
  return matching;
}

}  // namespace berth::engine
