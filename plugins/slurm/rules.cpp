// Copies what the site has configured, for forecasts.
#include "plugins/slurm/rules.hpp"

#include "common/text.hpp"
#include "plugins/slurm/factors.hpp"
#include "select/site/conf.hpp"

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

using forecast::Rules;
using select::none;

constexpr int most_read_each_time = 250;
constexpr Seconds between_readings{30};

std::optional<select::PreemptMode> preempt_mode_of(unsigned mode, unsigned unset) {
    if (mode == unset) {
        return std::nullopt;
    }
    // A suspended job gives way as one that is requeued does.
    if ((mode & (PREEMPT_MODE_REQUEUE | PREEMPT_MODE_SUSPEND)) != 0) {
        return select::PreemptMode::requeue;
    }
    return (mode & PREEMPT_MODE_CANCEL) != 0 ? select::PreemptMode::cancel
                                             : select::PreemptMode::off;
}

std::vector<std::string> names_in(const char* list) {
    const std::string text = lowercase(text_of(list));
    const auto names = split(text, ",");
    return {names.begin(), names.end()};
}

template <typename Partition>
std::optional<std::vector<std::uint32_t>> users_of(const Partition& partition) {
    if (partition.allow_groups == nullptr) {
        return std::nullopt;
    }
    std::vector<std::uint32_t> users;
    if constexpr (requires { partition.allow_uids_cnt; }) {
        users.assign(partition.allow_uids, partition.allow_uids + partition.allow_uids_cnt);
    } else {
        for (const uid_t* user = partition.allow_uids; user != nullptr && *user != 0; ++user) {
            users.push_back(*user);
        }
    }
    std::ranges::sort(users);
    return users;
}

class RulesCopy {
public:
    RulesCopy(const live::Machine& machine, Rules& rules)
        : machine_(machine), rules_(rules), site_(rules.site) {
        for (int position = 0; position < slurmctld_tres_cnt; ++position) {
            const slurmdb_tres_rec_t& tres = *assoc_mgr_tres_array[position];
            const std::string name =
                tres.type + (text_of(tres.name).empty() ? "" : "/" + text_of(tres.name));
            const auto kind = std::ranges::find(machine.kinds, name);
            kinds_.push_back(kind != machine.kinds.end() ? kind - machine.kinds.begin() : none);
        }
    }

    void read() {
        read_settings();
        read_qos();
        for_each<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list,
                                      [&](const auto& association) { position_of(&association); });
        site_.partitions.resize(machine_.partitions.size());
        rules_.entrances.resize(machine_.partitions.size());
        for_each<part_record_t>(part_list, [&](const auto& partition) { add(partition); });
        for_each<slurmctld_resv_t>(resv_list, [&](const auto& reservation) { add(reservation); });
        rules_.is_down.assign(node_record_count, true);
        for_each_bit(avail_node_bitmap,
                     [&](live::NodeIndex node) { rules_.is_down[node] = false; });
    }

private:
    void read_settings() {
        const auto has_flag = [](unsigned flag) { return (slurm_conf.priority_flags & flag) != 0; };
        site_.priority = {.is_multifactor = is_multifactor(),
                          .age_weight = static_cast<double>(slurm_conf.priority_weight_age),
                          .fair_share_weight = static_cast<double>(slurm_conf.priority_weight_fs),
                          .size_weight = static_cast<double>(slurm_conf.priority_weight_js),
                          .max_age = Seconds(slurm_conf.priority_max_age),
                          .half_life = Seconds(slurm_conf.priority_decay_hl),
                          .period = Seconds(slurm_conf.priority_calc_period),
                          .dampening = std::max<double>(slurm_conf.fs_dampening_factor, 1),
                          .favors_small = slurm_conf.priority_favor_small != 0,
                          .is_small_relative_to_time = has_flag(PRIORITY_FLAGS_SIZE_RELATIVE),
                          .is_fair_tree = has_flag(PRIORITY_FLAGS_FAIR_TREE),
                          .is_depth_oblivious = has_flag(PRIORITY_FLAGS_DEPTH_OBLIVIOUS),
                          .bills_largest = has_flag(PRIORITY_FLAGS_MAX_TRES)};
        site_.enforces_limits =
            (slurm_conf.accounting_storage_enforce & ACCOUNTING_ENFORCE_LIMITS) != 0;
        rules_.hides_reservations = (slurm_conf.private_data & PRIVATE_DATA_RESERVATIONS) != 0;

        const std::string type = text_of(slurm_conf.preempt_type);
        if (type == "preempt/qos" || type == "preempt/partition_prio") {
            site_.preemption = {
                type == "preempt/qos" ? select::PreemptType::qos : select::PreemptType::partition,
                preempt_mode_of(slurm_conf.preempt_mode, 0).value_or(select::PreemptMode::off)};
        }

        // Slurm's defaults. A parameter that is not understood keeps its own.
        site_.scheduler = {.bf_window = std::chrono::days(1), .bf_licenses = false};
        const std::string scheduler = text_of(slurm_conf.schedtype);
        const std::string parameters = text_of(slurm_conf.sched_params);
        select::Pairs settings;
        settings.add({"SchedulerType", scheduler, "slurm.conf"});
        settings.add({"SchedulerParameters", parameters, "slurm.conf"});
        (void)select::read_schedulers(settings, {}, site_);
    }

    [[nodiscard]] select::Cap cap_of(std::uint32_t jobs, const std::uint64_t* amounts) const {
        select::Cap cap;
        cap.jobs = jobs < NO_VAL ? std::optional<select::Amount>(jobs) : std::nullopt;
        for (std::size_t position = 0; amounts != nullptr && position < kinds_.size(); ++position) {
            const auto amount = static_cast<select::Amount>(amounts[position]);
            if (amount >= 0 && kinds_[position] == live::node_kind) {
                cap.nodes = amount;
            } else if (amount >= 0 && kinds_[position] != none) {
                cap.amounts.push_back({kinds_[position], amount});
            }
        }
        return cap;
    }

    void read_qos() {
        for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const slurmdb_qos_rec_t& qos) {
            rules_.qos.emplace(qos.id, rules_.qos.size());
        });
        for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const slurmdb_qos_rec_t& qos) {
            select::Qos& copy = site_.qos.emplace_back(
                select::Qos{.name = text_of(qos.name),
                            .priority = qos.priority,
                            .usage_factor = qos.usage_factor,
                            .preempt_mode = preempt_mode_of(qos.preempt_mode, 0),
                            .no_reserve = (qos.flags & QOS_FLAG_NO_RESERVE) != 0,
                            .overrides_partition = (qos.flags & QOS_FLAG_OVER_PART_QOS) != 0,
                            .group = cap_of(qos.grp_jobs, qos.grp_tres_ctld),
                            .each_account = cap_of(qos.max_jobs_pa, qos.max_tres_pa_ctld),
                            .each_user = cap_of(qos.max_jobs_pu, qos.max_tres_pu_ctld),
                            .each_job = cap_of(INFINITE, qos.max_tres_pj_ctld)});
            for_each_bit(qos.preempt_bitstr, [&](std::uint32_t prey) {
                if (prey != qos.id && rules_.qos.contains(prey)) {
                    copy.preempts.push_back(rules_.qos[prey]);
                }
            });
        });
    }

    // Gives the association a position, after those of its parents.
    // NOLINTNEXTLINE(misc-no-recursion): as deep as the tree of accounts
    std::uint32_t position_of(const slurmdb_assoc_rec_t* association) {
        if (association == nullptr || association->usage == nullptr) {
            return none;
        }
        if (const auto known = rules_.associations.find(association->id);
            known != rules_.associations.end()) {
            return known->second;
        }
        const std::uint32_t parent = position_of(association->usage->parent_assoc_ptr);
        if ((parent == none) != (association == assoc_mgr_root_assoc)) {
            return none;
        }
        const bool is_its_parent = association->shares_raw == SLURMDB_FS_USE_PARENT;
        site_.associations.push_back(
            {.account = text_of(association->acct),
             .user = text_of(association->user),
             .parent = parent,
             .shares = is_its_parent ? std::nullopt : std::optional(association->shares_raw),
             .usage = static_cast<double>(association->usage->usage_raw),
             .group = cap_of(association->grp_jobs, association->grp_tres_ctld),
             .own = cap_of(association->max_jobs, nullptr),
             .each_job = cap_of(INFINITE, association->max_tres_ctld),
             .partition = text_of(association->partition)});
        return rules_.associations[association->id] = site_.associations.size() - 1;
    }

    void add(const part_record_t& partition) {
        const auto view = std::ranges::find(machine_.partitions, text_of(partition.name),
                                            &live::PartitionView::name);
        if (view == machine_.partitions.end()) {
            return;
        }
        select::Partition& copy = site_.partitions[view - machine_.partitions.begin()];
        const slurmdb_qos_rec_t* qos = partition.qos_ptr;
        copy.preempt_mode = preempt_mode_of(partition.preempt_mode, NO_VAL16);
        copy.is_exclusive = partition.max_share == 0;
        copy.qos = qos != nullptr && rules_.qos.contains(qos->id) ? rules_.qos[qos->id] : none;
        for (std::size_t position = 0;
             partition.billing_weights != nullptr && position < kinds_.size(); ++position) {
            copy.billing.resize(machine_.kinds.size());
            if (kinds_[position] != none) {
                copy.billing[kinds_[position]] = partition.billing_weights[position];
            }
        }

        constexpr unsigned closing = PART_FLAG_HIDDEN | PART_FLAG_ROOT_ONLY | PART_FLAG_REQ_RESV;
        const std::uint32_t minutes =
            std::min(partition.max_time, qos != nullptr ? qos->max_wall_pj : INFINITE);
        const bool is_normalized = (slurm_conf.priority_flags & PRIORITY_FLAGS_NO_NORMAL_PART) == 0;
        rules_.entrances[view - machine_.partitions.begin()] = {
            .is_open = partition.state_up == PARTITION_UP && (partition.flags & closing) == 0 &&
                       partition.allow_alloc_nodes == nullptr &&
                       partition.max_cpus_per_node == INFINITE &&
                       (qos == nullptr || text_of(qos->min_tres_pj).empty()),
            .max_time = std::min<Seconds>(std::chrono::minutes(minutes), select::no_limit),
            .min_nodes = partition.min_nodes,
            .max_nodes = partition.max_nodes,
            .max_memory = partition.max_mem_per_cpu,
            .users = users_of(partition),
            .allowed_accounts = names_in(partition.allow_accounts),
            .denied_accounts = names_in(partition.deny_accounts),
            .allowed_qos = names_in(partition.allow_qos),
            .denied_qos = names_in(partition.deny_qos),
            .standing = slurm_conf.priority_weight_part *
                        (is_normalized ? partition.norm_priority : partition.priority_job_factor)};
    }

    // One of some cores, or of licenses, leaves room beside it.
    void add(const slurmctld_resv_t& reservation) {
        const bool floats = (reservation.flags & RESERVE_FLAG_TIME_FLOAT) != 0;
        if ((reservation.ctld_flags & RESV_CTLD_FULL_NODE) == 0 || floats ||
            Timestamp(Seconds(reservation.end_time)) <= now()) {
            return;
        }
        rules_.reservations.emplace(reservation.resv_id, site_.reservations.size());
        rules_.is_maintenance.push_back((reservation.flags & RESERVE_FLAG_MAINT) != 0);
        select::AdvanceReservation& copy = site_.reservations.emplace_back();
        copy.start = Timestamp(Seconds(reservation.start_time));
        copy.end = Timestamp(Seconds(reservation.end_time));
        for (const auto& [flag, hours] : {std::pair<std::uint64_t, int>(RESERVE_FLAG_HOURLY, 1),
                                          {RESERVE_FLAG_DAILY, 24},
                                          {RESERVE_FLAG_WEEKLY, 7 * 24}}) {
            if ((reservation.flags & flag) != 0) {
                rules_.gaps[site_.reservations.size() - 1] =
                    std::chrono::hours(hours) - (copy.end - copy.start);
            }
        }
        for_each_bit(reservation.node_bitmap, [&](live::NodeIndex node) {
            if (node < machine_.nodes.size()) {
                copy.nodes.push_back(node);
            }
        });
    }

    const live::Machine& machine_;
    Rules& rules_;
    select::Site& site_;
    std::vector<live::Kind> kinds_; // by position in Slurm's arrays of TRES
};

} // namespace

std::shared_ptr<const Rules> RulesReader::read(const live::Machine& machine) {
    const int listed = assoc_mgr_assoc_list != nullptr ? list_count(assoc_mgr_assoc_list) : 0;
    const Timestamp changed(
        Seconds(std::max({slurm_conf.last_update, last_part_update, last_resv_update})));
    if (std::exchange(associations_, listed) != listed || listed <= most_read_each_time ||
        changed >= read_ || std::chrono::abs(now() - read_) >= between_readings ||
        rules_->is_down.size() != machine.nodes.size()) {
        auto rules = std::make_shared<Rules>();
        RulesCopy(machine, *rules).read();
        rules_ = std::move(rules);
        read_ = now();
    }
    return rules_;
}

} // namespace fathom::slurm
