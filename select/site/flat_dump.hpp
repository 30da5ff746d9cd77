// The lines of `sacctmgr dump`, such as: User - 'name':Key=Value:Key='Value'.
#pragma once

#include "common/slurm_conf.hpp"

namespace fathom::select {

// Their order gives the tree, so one of these reads all the lines of a file.
class FlatDump {
public:
    struct Record {
        bool is_qos = false;
        std::vector<std::pair<std::string, std::string>> pairs; // none for a line "Parent - "
    };

    // None if the line is of another kind.
    std::optional<Record> take(std::string_view line);

private:
    std::string cluster_;
    std::string parent_ = "root";
};

} // namespace fathom::select
