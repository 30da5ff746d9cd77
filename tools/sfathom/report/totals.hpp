// Jobs added up by user, account or partition.
#pragma once

#include "tools/sfathom/report/sheet.hpp"

#include <map>

namespace fathom::report {

class Totals {
public:
    explicit Totals(const Field& key) : key_(&key) {}

    void add(const JobRecord& record);

    [[nodiscard]] std::vector<Column> columns() const;
    // The largest CPU time first.
    [[nodiscard]] std::vector<std::vector<Value>> rows() const;

private:
    struct Sum {
        std::int64_t jobs = 0;
        std::int64_t failed = 0;
        std::int64_t started = 0;
        std::int64_t profiled = 0;
        Seconds cpu_time{};
        Seconds wait{};
        RealSeconds observed{};
        RealSeconds lost{};
        RealSeconds slot_time{};
    };

    const Field* key_;
    std::map<Value, Sum> sums_;
};

} // namespace fathom::report
