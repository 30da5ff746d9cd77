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

    // Without an account, a user is an account of its own.
    std::uint32_t association_of(std::string_view account, std::string_view user);
    std::uint32_t qos_named(std::string_view name);

private:
    std::uint32_t find_or_add(std::string_view account, std::string_view user,
                              std::uint32_t parent);

    Site& site_;
    std::unordered_map<std::string, std::uint32_t> associations_;
    std::string key_;
};

} // namespace fathom::select
