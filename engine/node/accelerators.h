// Which of a node's resources are whole GPUs or TPUs, and of what model.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/node/node.h"

namespace berth::engine {

struct AcceleratorType {
  enum class Kind : uint8_t { kGpu, kTpu };

  // A label that shows the resource to be slices or replicas of cards, rather than whole ones.
  struct FractionSign {
    std::string label;
    std::string contains;
    std::vector<std::string> except;
    // The sign does not count on a node that offers its fractions under this other name.
    std::string unless_resource;
  };

  // Whether the node's units of this resource are whole cards.
  bool IsWholeOn(const Node& node) const;
  // Empty if no label says.
  std::string ModelOn(const Node& node) const;

  std::string resource;
  Kind kind = Kind::kGpu;
  std::vector<std::string> model_labels;
  std::vector<FractionSign> fraction_signs;
  // Labels that list the cards, separated by dots. More units than cards means replicas.
  std::vector<std::string> card_list_labels;
};

using AcceleratorCatalog = std::vector<AcceleratorType>;

std::vector<std::string> ResourcesOf(const AcceleratorCatalog& catalog);

}  // namespace berth::engine
