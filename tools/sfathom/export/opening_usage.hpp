// What each association had used when the window began. Slurm keeps only what it has used by now.
#pragma once

#include "tools/sfathom/export/parts.hpp"

#include <array>

namespace fathom::snapshot {

// If little has decayed since, it is sshare's less what the jobs have added. Otherwise that would
// magnify every error, and it is the sum of what the jobs before the window used.
class OpeningUsage {
public:
    // The snapshot must have its accounts.
    explicit OpeningUsage(Survey& survey);

    // The time of which it needs all the jobs.
    [[nodiscard]] Timestamp from() const { return from_; }
    [[nodiscard]] Timestamp until() const { return until_; }

    void add(const Record& job, Timestamp start, Timestamp end);

    // As sshare prints it. Empty if nobody had used anything.
    [[nodiscard]] std::string table() const;

private:
    using Key = std::array<std::string, 3>; // account, user and partition

    // What a CPU-second at that time weighs when the window begins.
    [[nodiscard]] double weight_at(Timestamp time) const;
    double* usage_of(const Record& record);

    Timestamp begin_;
    Timestamp from_;
    Timestamp until_;
    Seconds half_life_{}; // 0: no decay
    std::map<Key, double> usage_;
    std::map<std::string, double, std::less<>> factors_; // of each QOS
};

} // namespace fathom::snapshot
