// Why each job has waited so far, for the scheduler's section of its record. The planner writes
// here, and the thread that spools records reads.
#pragma once

#include "common/record/schedule_note.hpp"
#include "select/live/view.hpp"

#include <mutex>
#include <unordered_map>

namespace fathom::live {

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
    void observe(const View& view, std::span<const Sighting> pending);

    // The note of a run that has ended, without its mode and policy. It is then forgotten.
    ScheduleNote take(std::uint32_t job_id, std::uint32_t array_id, Timestamp waited_until);

private:
    struct Wait {
        ScheduleNote note;
        std::string reason; // of the spell that is going on
        Timestamp since;
        Timestamp seen; // the end of time while it runs

        void end_spell(Timestamp end);
    };

    void note_start(const JobView& job);

    std::mutex mutex_;
    // Apart, since a requeued job may wait again before the record of its last run is spooled.
    std::unordered_map<std::uint32_t, Wait> pending_;
    std::unordered_map<std::uint32_t, Wait> started_;
    Timestamp tidied_;
};

} // namespace fathom::live
