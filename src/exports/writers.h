#pragma once

#include <span>

#include "exports/changes.h"
#include "exports/file_edits.h"

// The forms that `export` writes. Each keeps what an earlier export wrote and this one does not
// change, and says in `SizeChange::left` what it could not write.
namespace na::exports {

/// A kustomize component for each workload, in `folder`/NAMESPACE/KIND-NAME.
Result<> write_components(const std::filesystem::path& folder, std::span<WorkloadChanges> workloads,
                          FileEdits& edits);

/// Where a chart takes one container's `resources` from.
struct ValuesKey {
  model::WorkloadName workload;
  std::string container;  ///< Empty if it has only one.
  std::vector<std::string> keys;
};
/// From "deploy/api:app=api.resources".
Result<ValuesKey> parse_values_key(std::string_view text);

/// Without `keys`, there must be one container, and its key is `resources`.
Result<> write_helm_values(const std::filesystem::path& file, std::vector<ValuesKey> keys,
                           std::span<WorkloadChanges> workloads, FileEdits& edits);

/// Edits the manifests in these files and folders. Returns a warning for each file that it could
/// not read.
Result<std::vector<std::string>> edit_manifests(std::span<const std::string> paths,
                                                std::span<WorkloadChanges> workloads,
                                                FileEdits& edits);

}  // namespace na::exports
