// The licenses that the cluster has, and those that a job wants or holds. Needs a lock.
#pragma once

#include <cstdint>
#include <functional>

struct job_record;

namespace fathom::slurm {

using LicenseVisitor = std::function<void(const char* name, std::uint32_t count)>;

// Leaves out hierarchical resources, which are tied to sets of nodes.
void for_each_cluster_license(const LicenseVisitor& visit);

// Of alternatives (a|b), none counts until the job holds it.
void for_each_license(const job_record& job, const LicenseVisitor& visit);

} // namespace fathom::slurm
