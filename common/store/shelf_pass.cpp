// One pass of the merger over one file of a user's open runs.
#include "common/store/shelf_pass.hpp"

#include "common/account.hpp"
#include "common/record/merge.hpp"
#include "common/record/runs.hpp"
#include "common/store/details.hpp"
#include "common/store/shelf.hpp"
#include "common/store/step_profiles.hpp"

#include <unistd.h>

#include <map>

namespace fathom {
namespace {

struct Run {
    JobRecord record;
    std::set<std::string> segments; // where it is shelved as ended; two, after a kill in mid-move
    bool is_open = false;
    bool changed = false;
    std::vector<const NodeStep*> new_profiles;
    std::set<std::uint32_t> new_reports; // by step
};

class ShelfPass {
public:
    ShelfPass(const Merger& merger, uid_t user, std::uint32_t part)
        : merger_(merger), store_(merger.store), user_(user),
          open_shelf_(store_.open() / Store::open_name(user, part)) {}

    Status run(std::span<const Piece> pieces, Timestamp time) {
        if (auto loaded = load(pieces); !loaded) {
            return loaded;
        }
        for (const Piece& piece : pieces) {
            merge(piece);
        }
        for (auto& [name, run] : runs_) {
            if (auto analysed = analyse(run); !analysed) {
                return analysed;
            }
        }
        return save(time);
    }

private:
    Run& keep(JobRecord&& record) {
        const auto [place, is_new] = runs_.try_emplace(record.name);
        Run& run = place->second;
        if (is_new) {
            run.record = std::move(record);
            by_job_id_[run.record.facts.key.job_id].push_back(&run.record);
        }
        return run;
    }

    // The open runs, and the ended ones that a late piece may belong to.
    Status load(std::span<const Piece> pieces) {
        const auto take_open = [&](JobRecord&& record) { keep(std::move(record)).is_open = true; };
        Status read =
            read_shelf(open_shelf_, nullptr, take_open, store_.keeping(open_shelf_, merger_.warn));
        WantedIds wanted{.families = false};
        for (const Piece& piece : pieces) {
            wanted.ids.insert(piece.job.job_id);
        }
        const auto segments = segments_with(store_, wanted, merger_.warn);
        if (!segments) {
            return failure_of(segments);
        }
        for (const std::string& segment : *segments) {
            const auto take = [&](JobRecord&& record) {
                keep(std::move(record)).segments.insert(segment);
            };
            read = read.and_then([&] {
                return read_shelf(store_.ended() / segment / std::to_string(user_), &wanted, take,
                                  merger_.warn);
            });
        }
        return read;
    }

    Run& reopen(const JobRecord& record) {
        Run& run = runs_.at(record.name);
        run.is_open = true;
        run.changed = true;
        return run;
    }

    // Looked up here, since slurmctld must not wait for a directory service.
    const std::string& user_name() {
        if (user_name_.empty()) {
            user_name_ = find_account(user_).value_or(Account{std::to_string(user_)}).name;
        }
        return user_name_;
    }

    void merge(const Piece& piece) {
        const auto& runs = by_job_id_[piece.job.job_id];
        if (const JobRecord* before = piece.facts ? mark_requeued(*piece.facts, runs) : nullptr) {
            reopen(*before);
        }
        const JobRecord* known = run_of(piece, runs);
        Run& run = reopen(known != nullptr ? *known : keep(new_run(piece)).record);
        merge_piece(run.record, piece);
        if (run.record.facts.user.empty()) {
            run.record.facts.user = user_name();
        }
        if (piece.node_step && piece.node_step->profile) {
            run.new_profiles.push_back(&*piece.node_step);
        }
        if (piece.results && merge_results(run.record, *piece.results)) {
            run.new_reports.insert(piece.results->step_id);
        }
    }

    Status analyse(Run& run) {
        std::map<std::uint32_t, std::vector<const NodeStep*>> by_report;
        for (const NodeStep* told : run.new_profiles) {
            if (!step_of(run.record, told->facts.step_id).progress.has_all_profiles) {
                by_report[reporting_step(run.record, told->facts.step_id)].push_back(told);
            }
        }
        NewDetails details(run.record);
        for (const auto& [step_id, news] : by_report) {
            const auto spent = add_profiles(merger_, run.record, step_id, news);
            if (!spent) {
                return failure_of(spent);
            }
            if (*spent) {
                spent_files_.push_back(**spent);
            }
            details.take_from(step_id);
        }
        for (const std::uint32_t step_id : run.new_reports) {
            details.take_from(step_id);
        }
        mark_cut_short(run.record);
        return details.save(store_, merger_.warn);
    }

    Status save(Timestamp time) {
        std::vector<JobRecord> open;
        std::map<std::string, std::vector<JobRecord>> settled; // by segment
        bool changed = false;
        for (auto& [name, run] : runs_) {
            changed = changed || run.changed;
            const bool settles = run.is_open && is_settled(run.record, time);
            if (settles) {
                close_run(run.record);
            }
            // A run that was shelved before goes straight back.
            if (!run.record.facts.end || (!settles && run.segments.empty())) {
                open.push_back(run.record);
                continue;
            }
            const std::string segment = Segment::of(run.record.facts).name();
            run.segments.erase(segment);
            if (run.is_open) {
                settled[segment].push_back(run.record);
            }
        }
        Status saved;
        for (const auto& [segment, records] : settled) {
            saved = saved.and_then([&] { return shelve_ended(store_, records); });
        }
        if (saved && (changed || !settled.empty())) {
            saved = replace_shelf(store_, open_shelf_, user_, open);
        }
        for (const auto& [name, run] : runs_) {
            for (const std::string& stale : run.segments) {
                saved = saved ? strike_off(store_, stale, run.record) : saved;
            }
        }
        return saved.map([&] { finish(); });
    }

    void finish() {
        for (const Path& path : spent_files_) {
            ::unlink(path.c_str());
        }
        for (const auto& [name, run] : runs_) {
            if (run.changed && merger_.changed) {
                merger_.changed(run.record);
            }
        }
    }

    const Merger& merger_;
    const Store& store_;
    uid_t user_;
    Path open_shelf_;
    std::string user_name_;
    std::map<std::string, Run> runs_;
    std::map<std::uint32_t, std::vector<JobRecord*>> by_job_id_;
    std::vector<Path> spent_files_;
};

} // namespace

Status merge_into_shelf(const Merger& merger, uid_t user, std::uint32_t part,
                        std::span<const Piece> pieces, Timestamp time) {
    return ShelfPass(merger, user, part).run(pieces, time);
}

} // namespace fathom
