// Tells the jobs that could never start, even on the empty machine.
#include "select/simulation/limits.hpp"
#include "select/simulation/nodes.hpp"
#include "select/simulation/replay.hpp"

namespace fathom::simulation {
namespace {

class Admission {
public:
    explicit Admission(const select::Workload& workload)
        : all_(select::capacities(workload.site.resources)), requests_(workload),
          nodes_(workload.site, requests_), limits_(workload.site) {}

    std::string_view objection_to(const select::PastJob& job) {
        if (!select::fits(job.job.demand, all_)) {
            return "larger than the machine";
        }
        requests_.cut(job, false, request_);
        if (!nodes_.select(request_, *request_.eligible, parts_)) {
            return job.constraint == select::none
                       ? "fits on no nodes of its partition"
                       : "fits on no nodes of its partition that meet its constraint";
        }
        const bool is_barred = limits_.has_any() && !limits_.obstacle_of(job).empty();
        return is_barred ? "past a limit of its QOS or association all by itself" : "";
    }

private:
    select::Amounts all_;
    Requests requests_;
    Nodes nodes_;
    Limits limits_;
    Request request_;
    Parts parts_;
};

} // namespace

std::function<std::string_view(const select::PastJob&)>
make_admission(const select::Workload& workload) {
    return std::bind_front(&Admission::objection_to, std::make_shared<Admission>(workload));
}

} // namespace fathom::simulation
