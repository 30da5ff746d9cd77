#include "select/traces/accounts.hpp"

#include "select/site/inventory.hpp"

namespace fathom::select {

Accounts::Accounts(Site& site) : site_(site) {
    find_or_add("root", "", none);
}

std::uint32_t Accounts::find_or_add(std::string_view account, std::string_view user,
                                    std::uint32_t parent) {
    key_.assign(account).append(1, '\n').append(user);
    const auto [known, is_new] = associations_.try_emplace(key_, site_.associations.size());
    if (is_new) {
        site_.associations.push_back({std::string(account), std::string(user), parent});
    }
    return known->second;
}

std::uint32_t Accounts::association_of(std::string_view account, std::string_view user) {
    user = user.empty() ? "(unknown)" : user;
    account = account.empty() ? user : account;
    return find_or_add(account, user, find_or_add(account, "", 0));
}

std::uint32_t Accounts::qos_named(std::string_view name) {
    if (!name.empty() && position_of(site_.qos, name) == none) {
        site_.qos.push_back({std::string(name)});
    }
    return position_of(site_.qos, name);
}

} // namespace fathom::select
