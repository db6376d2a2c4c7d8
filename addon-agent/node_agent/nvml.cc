#include "addon-agent/node_agent/nvml.h"

#include <dlfcn.h>

#include <array>

namespace berth::addon_agent {
namespace {

// The few parts of NVML's interface that are used. Each function returns one of these codes.
constexpr int kSuccess = 0;
constexpr int kNotSupported = 3;
constexpr int kNoPermission = 4;
constexpr int kFunctionNotFound = 13;
using Device = void*;
struct Utilization {
  unsigned int gpu;
  unsigned int memory;
};
struct Memory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

class LoadedNvml : public Nvml {
 public:
  explicit LoadedNvml(void* library) : library_(library), start_code_(Call("nvmlInit_v2")) {}
  LoadedNvml(const LoadedNvml&) = delete;
  LoadedNvml& operator=(const LoadedNvml&) = delete;
  ~LoadedNvml() override {
    if (start_code_ == kSuccess) Call("nvmlShutdown");
    dlclose(library_);
  }

  int start_code() const { return start_code_; }

  std::vector<CardReading> Read() override {
    unsigned int count = 0;
    if (Call("nvmlDeviceGetCount_v2", &count) != kSuccess) count = cards_.size();
    cards_.resize(count);
    for (unsigned int index = 0; index < count; ++index) Update(index, cards_[index]);
    return cards_;
  }

 private:
  template <class... Arguments>
  int Call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
    return function ? function(arguments...) : kFunctionNotFound;
  }

  // A card that has fallen off the bus answers nothing, and keeps the identity that it had.
  void Update(unsigned int index, CardReading& card) const {
    card = {card.id, card.id.empty() ? index : card.minor};
    Device device = nullptr;
    if (Call("nvmlDeviceGetHandleByIndex_v2", index, &device) != kSuccess) return;
    constexpr unsigned int kIdSize = 96;
    if (std::array<char, kIdSize + 1> id{};
        Call("nvmlDeviceGetUUID", device, id.data(), kIdSize) == kSuccess)
      card.id = id.data();
    if (unsigned int minor = 0; Call("nvmlDeviceGetMinorNumber", device, &minor) == kSuccess)
      card.minor = minor;

    Utilization use{};
    Memory memory{};
    const int use_code = Call("nvmlDeviceGetUtilizationRates", device, &use);
    const int memory_code = Call("nvmlDeviceGetMemoryInfo", device, &memory);
    const auto answered = [](int code) {
      return code == kSuccess || code == kNotSupported || code == kNoPermission;
    };
    card.healthy = answered(use_code) && answered(memory_code);
    if (use_code == kSuccess) card.busy_percent = use.gpu;
    if (memory_code != kSuccess) return;
    card.memory_used = static_cast<int64_t>(memory.used);
    card.memory_total = static_cast<int64_t>(memory.total);
  }

  void* library_;
  int start_code_;
  std::vector<CardReading> cards_;
};

}  // namespace

Result<std::unique_ptr<Nvml>> Nvml::Load(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!handle) return Error(Code::kNotFound, "{}", dlerror());
  auto nvml = std::make_unique<LoadedNvml>(handle);
  if (nvml->start_code() != kSuccess)
    return Error(Code::kUnavailable, "{} did not start: error {}", library, nvml->start_code());
  return nvml;
}

}  // namespace berth::addon_agent
