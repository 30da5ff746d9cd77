// Why each job has waited so far, for the scheduler's section of its record. The planner writes
// here, and the thread that spools records reads.
#pragma once

#include "common/files.hpp"
#include "select/live/overtaking.hpp"

#include <mutex>
#include <unordered_map>

namespace fathom::live {

// The reason for a time in which no planner was watching.
inline constexpr std::string_view unknown_reason = "Unknown";

// The wait of one run of a job.
struct Wait {
    std::uint32_t id = 0;
    Timestamp submit; // a requeued job has a new one, and so has a later job with the same id
    std::vector<WaitSpell> spells;
    std::string reason; // of the spell that is going on
    Timestamp since;
    std::optional<Seconds> predicted_runtime;
    std::optional<Timestamp> advised_start;
    std::optional<Timestamp> expected_start;
    std::optional<Timestamp> expected_from;
    std::optional<Timestamp> expected_by;
    Passes passes;
    Timestamp seen; // the end of time while it runs

    void end_spell(Timestamp end);
};

// What outlasts a slurmctld.
struct SavedWaits {
    Timestamp observed;
    bool is_final = false; // no note was taken after this
    std::vector<Wait> pending;
    std::vector<Wait> started;
};

Path waits_path(const Path& state_folder);
Status write_waits(const Path& state_folder, const SavedWaits& waits);
// Empty if there is no file.
Result<SavedWaits> read_waits(const Path& state_folder);

class Waits {
public:
    // What one pass found of a pending job.
    struct Sighting {
        const JobView* job = nullptr;
        std::string_view reason;
        std::optional<Seconds> predicted_runtime;
        bool chosen = false;
    };

    // For every view, with its changes, and all the jobs that are pending.
    void observe(const View& view, std::span<const Sighting> pending,
                 const Overtaking& overtaking = {});

    // A job keeps the first forecast that it is given.
    void expect(std::uint32_t job_id, Timestamp submit, Timestamp from, Timestamp start,
                Timestamp by);

    // The note of a run that has ended, without its mode and policy. It is then forgotten.
    ScheduleNote take(std::uint32_t job_id, std::uint32_t array_id, Timestamp submit,
                      Timestamp waited_until);

    [[nodiscard]] SavedWaits save();
    // Forgets all else.
    void resume(SavedWaits saved, Timestamp now);
    // Of a run that had ended by then: whether its note is here, and none better has been taken.
    [[nodiscard]] bool owes(std::uint32_t job_id, Timestamp submit, Timestamp end);

private:
    using Table = std::unordered_map<std::uint32_t, Wait>;

    static Wait* find(Table& table, std::uint32_t job_id, Timestamp submit);
    Wait first_wait(const JobView& job);
    void note_start(const JobView& job);

    std::mutex mutex_;
    // Apart, since a requeued job may wait again before the record of its last run is spooled.
    Table pending_;
    Table started_;
    Timestamp observed_;
    Timestamp resumed_;
    bool was_final_ = false;
    Timestamp tidied_;
};

} // namespace fathom::live
