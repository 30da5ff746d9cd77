// Moves the files of a running step's ended programs out of the job's memory, to the spool's disk.
#pragma once

#include "common/record/frames.hpp"
#include "common/spool/step_folder.hpp"

#include <map>
#include <set>

namespace fathom {

class EndedPrograms {
public:
    // Gives the kind and the bytes of what is worth keeping of a file.
    using Reduce = std::function<KeptFile(const Result<std::string>& contents)>;

    // Goes on with what an earlier fathomd kept in that file.
    explicit EndedPrograms(Path log);

    // Takes the files with that prefix whose programs no longer hold their lock. After an error the
    // rest stay where they are.
    Status take(const StepFolder& folder, std::string_view prefix, std::size_t largest,
                const Reduce& reduce);

    [[nodiscard]] std::vector<KeptFile> kept() const;
    [[nodiscard]] std::uint64_t size() const;

private:
    Status keep(KeptFile file);
    void count_in(const KeptFile& file);

    Path log_;
    std::set<std::string> identities_;
    std::map<std::string, std::uint64_t> size_of_kind_;
};

} // namespace fathom
