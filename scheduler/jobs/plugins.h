// What a Job's plugins add to its pods.
#pragma once

#include <string>
#include <vector>

#include "api/volcano_job.h"

namespace berth::scheduler::jobs {

// The names under which the task's pods resolve, with the svc plugin.
std::vector<std::string> HostsOf(const api::VolcanoJob& job, const api::JobTask& task);

// VC_<TASK>_<suffix>
std::string HostsVariable(const api::JobTask& task, const std::string& suffix);

Json PodWithPlugins(const api::VolcanoJob& job, const api::JobTask& task, int64_t index);

}  // namespace berth::scheduler::jobs
