// The changes to a pending job that its owner could make.
#include "common/text.hpp"
#include "select/forecast/advice.hpp"
#include "select/simulation/replay.hpp"

namespace fathom::forecast {
namespace {

using namespace std::chrono_literals;
using live::Change;

// A limit is advised with a quarter and this much to spare, in multiples of it.
constexpr Seconds limit_step = 5min;

constexpr std::size_t most_partitions = 3;

// What the user's jobs of the same name, or of the same limit and size, have needed.
struct Likes {
    std::uint32_t ended = 0;
    Seconds longest{};
};

Likes likes_of(const Scene& scene, const select::Job& job) {
    Likes likes;
    const auto note = [&](std::uint64_t kind, select::Amount size, Seconds limit, Seconds runtime) {
        const bool is_like =
            (kind != 0 && kind == job.kind) || (limit == job.limit && size == job.size);
        if (is_like) {
            // It would have run longer on fewer CPUs. One that timed out needed who knows how much.
            const Seconds needed = runtime * std::max(size, job.size) / std::max(job.size, 1L);
            likes.longest = std::max(likes.longest, runtime < limit ? needed : job.limit);
        }
        return is_like;
    };
    const auto& owners = scene.experience.history().owners();
    if (const auto owner = owners.find(job.user); owner != owners.end()) {
        for (const select::History::Run& run : owner->second.runs) {
            likes.ended +=
                note(run.kind, run.size, Seconds(run.limit_s), Seconds(run.runtime_s)) ? 1 : 0;
        }
    }
    for (const live::JobView& other : scene.running.jobs) {
        if (other.user == job.user) {
            note(other.name_hash, live::total_of(scene.running.uses_of(other), live::cpu_kind),
                 other.limit, scene.now - other.start);
        }
    }
    return likes;
}

Seconds with_spare(Seconds runtime) {
    return (runtime * 5 / 4 + 2 * limit_step - 1s) / limit_step * limit_step;
}

bool lets_in(const std::vector<std::string>& allowed, const std::vector<std::string>& denied,
             const std::string& name) {
    return std::ranges::count(allowed.empty() ? denied : allowed, name) > 0 ? !allowed.empty()
                                                                            : allowed.empty();
}

class OptionList {
public:
    OptionList(const Stage& stage, std::size_t role)
        : scene_(stage.scene()), site_(stage.workload().site), index_(role),
          role_(stage.roles()[role]), likes_(likes_of(scene_, role_.job.job)) {
        add_limits();
        add_memory();
        add_nodes();
        add_partitions();
    }

    std::vector<Option> options;

private:
    Option& add(Change change, std::string setting, std::int64_t amount) {
        return options.emplace_back(Option{{.role = index_, .job = role_.job},
                                           {.change = change,
                                            .setting = std::move(setting),
                                            .amount = amount,
                                            .like_jobs = likes_.ended,
                                            .longest_like = likes_.longest}});
    }

    void add_limits() {
        const Seconds limit = role_.job.job.limit;
        const Seconds least = std::max(with_spare(likes_.longest), role_.view->terms.least_limit);
        // Each with the time up to which it holds.
        std::map<Seconds, std::optional<Timestamp>, std::greater<>> limits;
        if (likes_.ended >= likes_for_a_limit) {
            limits[std::min(limit / 2 / limit_step * limit_step, 4 * least)];
            limits[least];
        }
        for (const std::uint32_t barrier : role_.barriers) {
            const Timestamp start = site_.reservations[barrier].start;
            const Seconds gap = start - scene_.now;
            if (gap > 0s) {
                const Seconds fitting = (gap - limit_step / 2) / limit_step * limit_step;
                limits[fitting] = start - fitting;
                break;
            }
        }
        for (const auto& [shorter, until] : limits) {
            if (shorter >= least && shorter < limit) {
                Option& option =
                    add(Change::limit, "TimeLimit=" + format_duration(shorter), shorter.count());
                option.variant.job.job.limit = shorter;
                option.advice.until = until;
            }
        }
    }

    void add_memory() {
        const live::Terms& terms = role_.view->terms;
        const select::Amount all = select::amount_in(role_.job.job.demand, live::memory_kind);
        const select::Amount pieces = std::max(role_.job.nodes, role_.job.tasks);
        for (const int quarters : {3, 2}) {
            const std::int64_t less = std::int64_t{terms.memory} * quarters / 4;
            if (less > 0 && all > 0) {
                const bool each_cpu = terms.is_memory_per_cpu;
                Option& option =
                    add(each_cpu ? Change::memory_per_cpu : Change::memory,
                        fmt::format("MinMemory{}={}", each_cpu ? "CPU" : "Node", less), less);
                select::add_need(option.variant.job.job.demand, live::memory_kind,
                                 all * quarters / 4 / pieces * pieces - all);
            }
        }
    }

    // The job is taken to run longer in proportion, and its owner cannot raise its limit.
    void add_nodes() {
        const select::Amount nodes = role_.job.nodes;
        if (!role_.view->terms.is_resizable || likes_.ended < likes_for_fewer_nodes ||
            role_.job.partition >= scene_.rules->entrances.size()) {
            return;
        }
        const select::Amount least = scene_.rules->entrances[role_.job.partition].min_nodes;
        select::Amount last = nodes;
        for (const select::Amount fewer : {nodes * 3 / 4, nodes / 2}) {
            if (std::exchange(last, fewer) == fewer || fewer < std::max(least, 1L) ||
                with_spare(likes_.longest * nodes / fewer) > role_.job.job.limit) {
                continue;
            }
            Option& option = add(Change::nodes, fmt::format("NumNodes={0}-{0}", fewer), fewer);
            option.variant.stretch = static_cast<double>(nodes) / static_cast<double>(fewer);
            select::PastJob& job = option.variant.job;
            job.nodes = fewer;
            job.job.size = job.job.size / nodes * fewer;
            for (select::Need& need : job.job.demand) {
                const bool is_pooled = !scene_.machine.kinds[need.resource].starts_with("gres/") &&
                                       need.resource > live::memory_kind;
                need.amount = is_pooled ? need.amount : need.amount / nodes * fewer;
            }
        }
    }

    [[nodiscard]] bool may_enter(const Entrance& entrance, const Entrance& own) const {
        const select::PastJob& job = role_.job;
        const bool has_account = job.association != select::none;
        // Newer releases of Slurm deny an account together with all those below it.
        for (auto above = job.association; above != select::none;
             above = site_.associations[above].parent) {
            if (!site_.associations[above].partition.empty() ||
                !lets_in({}, entrance.denied_accounts, site_.associations[above].account)) {
                return false;
            }
        }
        const std::uint32_t nodes = std::max(job.nodes, 1U);
        return entrance.is_open && job.job.limit <= entrance.max_time &&
               nodes >= entrance.min_nodes && std::max(nodes, job.tasks) <= entrance.max_nodes &&
               (entrance.max_memory == 0 || entrance.max_memory == own.max_memory) &&
               (!entrance.users || std::ranges::binary_search(*entrance.users, job.job.user)) &&
               lets_in(entrance.allowed_accounts, entrance.denied_accounts,
                       has_account ? site_.associations[job.association].account : "") &&
               lets_in(entrance.allowed_qos, entrance.denied_qos,
                       job.qos != select::none ? site_.qos[job.qos].name : "");
    }

    // Not to one where it could be preempted, which is no small change.
    [[nodiscard]] bool is_safe(const select::Partition& partition) const {
        const auto preempts_it = [&](const select::Partition& other) {
            return other.tier > partition.tier &&
                   std::ranges::any_of(partition.nodes, [&](select::NodeIndex node) {
                       return std::ranges::binary_search(other.nodes, node);
                   });
        };
        return site_.preemption.type != select::PreemptType::partition ||
               partition.preempt_mode.value_or(site_.preemption.mode) == select::PreemptMode::off ||
               std::ranges::none_of(site_.partitions, preempts_it);
    }

    void add_partitions() {
        const std::vector<Entrance>& entrances = scene_.rules->entrances;
        const std::uint32_t own = role_.job.partition;
        const std::size_t count = std::min(entrances.size(), scene_.machine.partitions.size());
        for (std::uint32_t other = 0; own < count && other < count; ++other) {
            const select::Partition& partition = site_.partitions[other];
            if (other == own || !may_enter(entrances[other], entrances[own]) ||
                !is_safe(partition)) {
                continue;
            }
            Option& option = add(Change::partition, "Partition=" + partition.name, 0);
            option.variant.job.partition = other;
            option.variant.more_standing = entrances[other].standing - entrances[own].standing;
        }
    }

    const Scene& scene_;
    const select::Site& site_;
    std::size_t index_;
    const Role& role_;
    Likes likes_;
};

} // namespace

std::vector<Option> options_for(const Stage& stage, std::size_t role) {
    const live::JobView& view = *stage.roles()[role].view;
    if (!stage.roles()[role].place || !view.obstacle.empty() || view.het_id != 0) {
        return {};
    }
    std::vector<Option> options = OptionList(stage, role).options;
    const auto objection_to = simulation::make_admission(stage.workload());
    std::size_t partitions = 0;
    std::erase_if(options, [&](const Option& option) {
        return !objection_to(option.variant.job).empty() ||
               (option.advice.change == Change::partition && ++partitions > most_partitions);
    });
    return options;
}

} // namespace fathom::forecast
