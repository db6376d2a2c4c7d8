#include "addon-agent/node_agent/residency.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <span>

namespace berth::addon_agent {
namespace {

// Only what the loader never wrote to can be read from its file again.
bool HasPatchedCode(const dl_phdr_info& library, const ElfW(Phdr) & segment) {
  if (segment.p_type != PT_DYNAMIC) return false;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
  const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(library.dlpi_addr + segment.p_vaddr);
  for (; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_TEXTREL) return true;
    if (entry->d_tag == DT_FLAGS && (entry->d_un.d_val & DF_TEXTREL) != 0) return true;
  }
  return false;
}

int Release(dl_phdr_info* library, size_t /*size*/, void* /*data*/) {
  const std::span segments(library->dlpi_phdr, library->dlpi_phnum);
  for (const auto& segment : segments) {
    if (HasPatchedCode(*library, segment)) return 0;
  }
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  for (const auto& segment : segments) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
    // Rounded inwards, since a page at either end may be shared with writable data.
    const uintptr_t start = library->dlpi_addr + segment.p_vaddr;
    const uintptr_t first = (start + page - 1) / page * page;
    const uintptr_t last = (start + segment.p_filesz) / page * page;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
  }
  return 0;
}

}  // namespace

void ReleaseStartupCode() { dl_iterate_phdr(Release, nullptr); }

}  // namespace berth::addon_agent
