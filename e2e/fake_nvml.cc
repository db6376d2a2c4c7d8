// Stands in for NVIDIA's library: a busy card, one split by MIG, and one that has been lost.
#include <cstdio>

namespace {

constexpr int kNotSupported = 3;
constexpr int kLost = 15;
int cards[] = {0, 1, 2};

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 3;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, int** card) {
  *card = &cards[index];
  return 0;
}

int nvmlDeviceGetUUID(const int* card, char* id, unsigned size) {
  std::snprintf(id, size, "GPU-%d", *card);
  return 0;
}

int nvmlDeviceGetMinorNumber(const int* card, unsigned* minor) {
  *minor = 7 - *card;
  return 0;
}

int nvmlDeviceGetUtilizationRates(const int* card, unsigned* gpu_and_memory) {
  if (*card > 0) return *card == 1 ? kNotSupported : kLost;
  gpu_and_memory[0] = 35;
  gpu_and_memory[1] = 99;
  return 0;
}

int nvmlDeviceGetMemoryInfo(const int* card, unsigned long long* total_free_and_used) {
  if (*card == 2) return kLost;
  total_free_and_used[0] = 80ULL << 30;
  total_free_and_used[1] = 60ULL << 30;
  total_free_and_used[2] = 20ULL << 30;
  return 0;
}
}
