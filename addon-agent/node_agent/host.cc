#include "addon-agent/node_agent/host.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <filesystem>

#include "base/file.h"

namespace berth::addon_agent {
namespace {

// A file of the kernel's in which each line is a name and numbers. The first fault is kept.
class CountsFile {
 public:
  explicit CountsFile(std::string path) : path_(std::move(path)) {
    Result<std::string> text = ReadFile(path_);
    status_ = text.status();
    if (text.ok()) text_ = "\n" + *std::move(text);
  }

  int64_t Get(const std::string& name, size_t column = 0) {
    constexpr int64_t kMost = INT64_MAX >> 12;  // So that callers can add and scale.
    int64_t value = 0;
    if (const size_t start = text_.find("\n" + name + " "); start != std::string::npos) {
      const absl::string_view rest = absl::string_view(text_).substr(start + name.size() + 2);
      const std::vector<absl::string_view> words =
          absl::StrSplit(rest.substr(0, rest.find('\n')), ' ', absl::SkipEmpty());
      if (column < words.size() && absl::SimpleAtoi(words[column], &value) && value >= 0)
        return std::min(value, kMost);
    }
    status_.Update(Invalid("{} has no count for {}", path_, name));
    return 0;
  }

  // Of a file that is one number.
  int64_t Whole() {
    int64_t value = 0;
    if (!absl::SimpleAtoi(text_, &value)) status_.Update(Invalid("{} is not a number", path_));
    return value;
  }

  const Status& status() const { return status_; }

 private:
  std::string path_;
  std::string text_;
  Status status_;
};

// Of "pod<UID>", or of "kubepods-burstable-pod<UID>.slice", in which _ stands for -.
std::string PodUid(const std::string& folder) {
  if (folder.starts_with("pod")) return folder.substr(3);
  const size_t start = folder.rfind("-pod");
  if (start == std::string::npos || !folder.ends_with(".slice")) return "";
  return absl::StrReplaceAll(folder.substr(start + 4), {{".slice", ""}, {"_", "-"}});
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

}  // namespace

Host::Host(std::string proc_root, std::string cgroup_root)
    : proc_root_(std::move(proc_root)),
      unified_(Exists(cgroup_root + "/cgroup.controllers")),
      cpu_root_(unified_ ? cgroup_root : cgroup_root + "/cpuacct"),
      memory_root_(unified_ ? std::move(cgroup_root) : cgroup_root + "/memory") {}

Status Host::Check() const {
  if (!Exists(cpu_root_) || !Exists(memory_root_))
    return Invalid("found neither cgroup.controllers nor both {} and {}", cpu_root_, memory_root_);
  return ReadMachine(PageCache::kNone).status();
}

Result<Reading> Host::ReadMachine(PageCache page_cache) const {
  CountsFile cpu(proc_root_ + "/stat");
  int64_t ticks = 0;
  // User, nice, system, irq and softirq. Guests' time is in the first two.
  for (const size_t column : {0, 1, 2, 5, 6}) ticks += cpu.Get("cpu", column);
  BERTH_TRY(cpu.status());

  CountsFile memory(proc_root_ + "/meminfo");
  int64_t kibibytes = memory.Get("MemTotal:") - memory.Get("MemAvailable:");
  if (page_cache != PageCache::kNone) {
    const int64_t with_all = memory.Get("MemTotal:") - memory.Get("MemFree:");
    kibibytes = page_cache == PageCache::kAll
                    ? with_all
                    : std::min(kibibytes + memory.Get("Active(file):"), with_all);
  }
  BERTH_TRY(memory.status());
  // A large machine's count outgrows 64 bits within months. It then starts over, as after a reboot.
  const __int128_t nanoseconds = __int128_t{ticks} * 1'000'000'000 / sysconf(_SC_CLK_TCK);
  return Reading{static_cast<int64_t>(nanoseconds % INT64_MAX), kibibytes * 1024};
}

Result<Reading> Host::ReadCgroup(const std::string& path, PageCache page_cache) const {
  CountsFile cpu(cpu_root_ + path + (unified_ ? "/cpu.stat" : "/cpuacct.usage"));
  Reading reading{unified_ ? cpu.Get("usage_usec") * 1000 : cpu.Whole()};
  BERTH_TRY(cpu.status());

  CountsFile memory(memory_root_ + path + "/memory.stat");
  const auto add = [&](const std::string& name) {
    reading.memory += memory.Get(unified_ ? name : "total_" + name);
  };
  for (const char* name : {"inactive_anon", "active_anon", "unevictable"}) add(name);
  if (page_cache != PageCache::kNone) add("active_file");
  if (page_cache == PageCache::kAll) add("inactive_file");
  BERTH_TRY(memory.status());
  return reading;
}

std::map<std::string, std::string> Host::FindPodCgroups() const {
  std::map<std::string, std::string> found;
  FindPodsIn("", 0, found);
  return found;
}

void Host::FindPodsIn(const std::string& path, int depth,
                      std::map<std::string, std::string>& found) const {
  constexpr int kDeepest = 4;
  const bool in_kubepods = path.find("kubepods") != std::string::npos;
  std::error_code error;  // Cgroups come and go.
  for (std::filesystem::directory_iterator entry(cpu_root_ + path, error), end; entry != end;
       entry.increment(error)) {
    if (!entry->is_directory(error)) continue;
    const std::string name = entry->path().filename();
    const std::string inner = fmt::format("{}/{}", path, name);
    if (const std::string uid = PodUid(name); in_kubepods && !uid.empty()) {
      found[uid] = inner;
    } else if (depth == 0 || (depth < kDeepest && inner.find("kube") != std::string::npos)) {
      FindPodsIn(inner, depth + 1, found);
    }
  }
}

std::string Host::CgroupOf(const HostApplication& application) const {
  static const std::map<std::string, std::pair<std::string, std::string>> kBases{
      {"Kubepods", {"/kubepods", "/kubepods.slice"}},
      {"KubepodsBurstable", {"/kubepods/burstable", "/kubepods.slice/kubepods-burstable.slice"}},
      {"KubepodsBesteffort",
       {"/kubepods/besteffort", "/kubepods.slice/kubepods-besteffort.slice"}}};
  const auto base = kBases.find(application.base);
  if (base == kBases.end()) return application.path;
  const auto& [cgroupfs, systemd] = base->second;
  return (Exists(cpu_root_ + "/kubepods.slice") ? systemd : cgroupfs) + application.path;
}

}  // namespace berth::addon_agent
