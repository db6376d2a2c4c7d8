// Flags that several commands share.
#pragma once

#include <string>

#include "base/time.h"
#include "cli/command.h"
#include "engine/node/accelerators.h"
#include "kube/kubeconfig.h"

namespace berth::cli {

// Finds a cluster as kubectl does.
struct ClusterFlags {
  void AddTo(Command command);
  // For commands on namespaced objects.
  void AddWithNamespace(Command command);
  // Its `ns` is the flag's, else the context's.
  Result<kube::Config> Find() const;

  std::string kubeconfig;
  std::string context;
  std::string ns;
};

Option AddAddress(Command command, const std::string& flag, std::string& value,
                  const std::string& purpose);
Option AddClusterName(Command command, std::string& name);

// The variable keeps the text, which is known to be a duration from 1s to a year.
Option AddDuration(Command command, const std::string& flag, std::string& text,
                   const std::string& purpose);
Duration DurationOf(const std::string& checked_text);

void AddAccelerators(Command command, std::string& file);
Result<engine::AcceleratorCatalog> LoadAccelerators(const std::string& file);

// -o json|yaml. Empty asks for what is easiest to read.
void AddOutput(Command command, std::string& format);
void Print(const Json& json, const std::string& format);
// Prints the table, unless a format is asked for.
void Show(const Json& json, const std::string& format, const std::string& table);

}  // namespace berth::cli
