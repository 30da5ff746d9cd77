// What a job of `sacct -P` held, from the first of its columns that tells.
#pragma once

#include "select/text/table.hpp"
#include "select/traces/builder.hpp"

#include <array>

namespace fathom::select {

// Whether this is what sacct prints where it has no value.
bool is_sacct_blank(std::string_view text);

class SacctResources {
public:
    SacctResources(const Header& header, TraceBuilder& builder);

    [[nodiscard]] bool has_columns() const;

    // Returns whether the row tells of any resource.
    Result<bool> read(const Fields& fields, Entry& entry);

private:
    // What a TRES stands for. It is looked up once.
    struct Meaning {
        std::string spelling;
        std::string name;
        std::optional<ResourceId> id;
        bool is_tally = false;
    };

    const Meaning& meaning_of(std::string_view spelling);
    Result<bool> read_tres(const Fields& fields, Column column, Entry& entry);
    Result<Amount> first_count(const Fields& fields, std::span<const Column> columns) const;
    Result<bool> read_plain_columns(const Fields& fields, Entry& entry);

    const Header& header_;
    TraceBuilder& builder_;
    std::vector<Meaning> meanings_;

    std::array<Column, 2> tres_{header_.find({"alloctres"}), header_.find({"reqtres"})};
    std::array<Column, 3> cpus_{header_.find({"alloccpus"}), header_.find({"ncpus"}),
                                header_.find({"reqcpus"})};
    std::array<Column, 3> nodes_{header_.find({"allocnodes"}), header_.find({"nnodes"}),
                                 header_.find({"reqnodes"})};
    Column memory_ = header_.find({"reqmem"});
};

} // namespace fathom::select
