// Whom a job preempts, and what becomes of them.
#include "select/simulation/controller.hpp"

namespace fathom::simulation {
namespace {

// Slurm looks again twice, with those first that were most in the way.
constexpr std::size_t most_searches = 3;

struct Candidate {
    Job* job = nullptr;
    std::size_t shared = 0; // of the nodes that were found last
};

std::size_t shared_nodes(const Parts& one, const Parts& other) {
    return std::ranges::count_if(one, [&](Part part) {
        return std::ranges::find(other, part.node, &Part::node) != other.end();
    });
}

} // namespace

void Controller::preempt(Job& victim) {
    history_.preemptions.push_back({victim.id(), victim.start, now_});
    if (victim.request.when_preempted == select::PreemptMode::requeue) {
        requeues_.emplace(now_ + requeue_delay, victim.id());
    }
    endings_.emplace(now_, victim.id());
    stop(victim, false);
}

void Controller::preempt_for(Job& job, const NodeSet& usable) {
    const Request& request = job.request;
    // No job is preempted for its licenses. Without nodes, though, the pools are the machine.
    const bool frees_pools = site().nodes.empty();
    if (!frees_pools &&
        (!select::fits(request.pooled, free_) || nodes_.select(request, usable, job.parts))) {
        return;
    }
    std::vector<Candidate> candidates;
    for (const select::RunningJob& running : running_) {
        Job* other = by_id_[running.job->id];
        const auto is_usable = [&](Part part) { return usable.contains(part.node); };
        if ((other->request.prey & request.victims) != 0 &&
            (frees_pools || std::ranges::any_of(other->parts, is_usable))) {
            candidates.push_back({other});
        }
    }
    std::ranges::sort(candidates, {}, [&](Candidate candidate) {
        const Job& other = *candidate.job;
        const auto youth = -other.start.time_since_epoch().count();
        return site().preemption.youngest_first
                   ? std::tuple(youth, std::size_t{0}, other.id())
                   : std::tuple(std::int64_t{other.request.worth}, other.parts.size(), other.id());
    });

    const std::size_t searches = std::min(most_searches, candidates.size());
    for (std::size_t search = 0; search < searches; ++search) {
        Nodes nodes = nodes_;
        select::Amounts free = free_;
        const auto last = std::ranges::find_if(candidates, [&](Candidate candidate) {
            nodes.release(candidate.job->request.piece, candidate.job->parts);
            select::release(candidate.job->request.pooled, free);
            return select::fits(request.pooled, free) && nodes.select(request, usable, job.parts);
        });
        if (last == candidates.end()) {
            return;
        }
        const std::span removed(candidates.begin(), last + 1);
        for (Candidate& candidate : removed) {
            candidate.shared = frees_pools ? 1 : shared_nodes(candidate.job->parts, job.parts);
        }
        if (search + 1 < searches) {
            last->shared = SIZE_MAX;
            std::ranges::stable_sort(removed, std::greater(), &Candidate::shared);
            continue;
        }
        // All of those that are on its nodes go, even if the job would fit beside some.
        for (const Candidate& candidate : removed) {
            if (candidate.shared > 0) {
                preempt(*candidate.job);
            }
        }
    }
}

} // namespace fathom::simulation
