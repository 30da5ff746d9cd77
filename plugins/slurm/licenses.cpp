// The licenses that the cluster has, and those that a job wants or holds.
#include "plugins/slurm/licenses.hpp"

#include <memory>
#include <span>
#include <stdexcept>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

void visit_list(xlist* licenses, const LicenseVisitor& visit) {
    for_each<licenses_t>(licenses,
                         [&](const licenses_t& license) { visit(license.name, license.total); });
}

} // namespace

#if FATHOM_SLURM_SINCE(25, 5)

// The list is private, and Slurm's copy of it has no names. The reply to scontrol has them.
void for_each_cluster_license(const LicenseVisitor& visit) {
    const std::unique_ptr<buf_t, decltype(&free_buf)> packed(
        get_all_license_info(SLURM_PROTOCOL_VERSION), free_buf);
    set_buf_offset(packed.get(), 0);
    slurm_msg_t reply;
    slurm_msg_t_init(&reply);
    reply.msg_type = RESPONSE_LICENSE_INFO;
    reply.protocol_version = SLURM_PROTOCOL_VERSION;
    if (unpack_msg(&reply, packed.get()) != SLURM_SUCCESS) {
        throw std::runtime_error("cannot read slurmctld's licenses");
    }
    const std::unique_ptr<license_info_msg_t, decltype(&slurm_free_license_info_msg)> licenses(
        static_cast<license_info_msg_t*>(reply.data), slurm_free_license_info_msg);
    for (const slurm_license_info_t& license : std::span(licenses->lic_array, licenses->num_lic)) {
        if (license.mode == HRES_MODE_OFF) {
            visit(license.name, license.total);
        }
    }
}

#else

void for_each_cluster_license(const LicenseVisitor& visit) {
#if FATHOM_SLURM_SINCE(23, 2)
    visit_list(cluster_license_list, visit);
#else
    visit_list(license_list, visit);
#endif
}

#endif

void for_each_license(const job_record& job, const LicenseVisitor& visit) {
    const bool is_undecided = IS_JOB_PENDING((&job)) && xstrchr(job.licenses, '|') != nullptr;
    visit_list(is_undecided ? nullptr : job.license_list, visit);
}

} // namespace fathom::slurm
