// Finds each job's association and QOS, and adds those that the site lacks.
#pragma once

#include "select/site/site.hpp"

#include <string_view>
#include <unordered_map>

namespace fathom::select {

class Accounts {
public:
    // The site must outlive it.
    explicit Accounts(Site& site);

    // Without an account, a user has the default one, or else is an account of its own.
    std::uint32_t association_of(std::string_view account, std::string_view user,
                                 std::string_view partition);

    // Without a name, the association's default. None past the limit of QOS.
    std::uint32_t qos_of(std::string_view name, std::uint32_t association);

    // Whether dumps should have described it, and did not.
    [[nodiscard]] bool lacked_association(std::uint32_t association) const;
    [[nodiscard]] bool lacked_qos(std::uint32_t qos) const;

private:
    const std::string& key_of(std::string_view account, std::string_view user,
                              std::string_view partition);
    std::uint32_t find_or_add(std::string_view account, std::string_view user,
                              std::uint32_t parent);
    std::uint32_t resolve(std::string_view account, std::string_view user,
                          std::string_view partition);

    using Positions = std::unordered_map<std::string, std::uint32_t>;

    Site& site_;
    std::size_t described_associations_;
    std::size_t described_qos_;
    Positions associations_; // by their names in small letters, since Slurm ignores case
    Positions defaults_;     // of each user
    Positions resolved_;     // by the names as the trace spells them
    Positions qos_;
    std::uint32_t normal_;
    std::string key_;
};

} // namespace fathom::select
