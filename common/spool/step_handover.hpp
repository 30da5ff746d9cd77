// How a step's folder passes from slurmstepd to the job, and from the job to fathomd.
#pragma once

#include "common/spool/spool.hpp"
#include "common/spool/step_folder.hpp"

namespace fathom {

// What a report calls the program that the step's tasks start with.
std::string program_of(const StepFacts& step);

// slurmstepd's hold on a folder. If slurmstepd dies, fathomd sees the lock go.
class LentFolder {
public:
    static Result<LentFolder> create(const Spool& spool, const NodeStep& step);

    [[nodiscard]] const Path& path() const { return path_; }

    // Shuts the user out, and tells fathomd that the step has ended.
    [[nodiscard]] Status hand_over(const NodeStep& step) const;

private:
    Path path_;
    Descriptor folder_;
    Descriptor lock_;
};

struct WaitingFolder {
    NodeStep step;
    StepFolder folder;
};

// The folders of this host's steps, running or ended.
Result<std::vector<WaitingFolder>> waiting_folders(const Spool& spool, const Warn& warn);

void remove_step_folder(const Path& folder);

} // namespace fathom
