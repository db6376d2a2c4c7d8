#include "engine/node/accelerators.h"

#include <algorithm>

namespace berth::engine {
namespace {

const std::string* FirstLabel(const Node& node, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    if (const auto found = node.labels.find(key); found != node.labels.end()) return &found->second;
  }
  return nullptr;
}

}  // namespace

bool AcceleratorType::IsWholeOn(const Node& node) const {
  if (const std::string* cards = FirstLabel(node, card_list_labels)) {
    if (AmountOf(node.allocatable, resource) > 1 + std::ranges::count(*cards, '.')) return false;
  }
  return std::ranges::none_of(fraction_signs, [&](const FractionSign& sign) {
    const auto label = node.labels.find(sign.label);
    return label != node.labels.end() && label->second.find(sign.contains) != std::string::npos &&
           std::ranges::find(sign.except, label->second) == sign.except.end() &&
           !node.allocatable.contains(sign.unless_resource);
  });
}

std::vector<std::string> ResourcesOf(const AcceleratorCatalog& catalog) {
  std::vector<std::string> resources;
  for (const AcceleratorType& type : catalog) resources.push_back(type.resource);
  return resources;
}

std::string AcceleratorType::ModelOn(const Node& node) const {
  const std::string* model = FirstLabel(node, model_labels);
  return model ? *model : "";
}

}  // namespace berth::engine
