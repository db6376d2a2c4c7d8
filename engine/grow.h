#pragma once

#include <vector>

namespace berth::engine {

// Resizes with an eighth to spare, where a vector would double. A hub has millions of rows.
template <class T>
void GrowTo(std::vector<T>& column, size_t size) {
  if (size > column.capacity()) column.reserve(size + size / 8);
  column.resize(size);
}

}  // namespace berth::engine
