#include "select/traces/accounts.hpp"

#include "common/text.hpp"
#include "select/site/inventory.hpp"

namespace fathom::select {

Accounts::Accounts(Site& site)
    : site_(site), described_associations_(site.associations.size()),
      described_qos_(site.qos.size()), normal_(position_of(site.qos, "normal")) {
    for (std::uint32_t index = 0; index < site.associations.size(); ++index) {
        const Association& known = site.associations[index];
        associations_[lowercase(key_of(known.account, known.user, known.partition))] = index;
        if (!known.user.empty()) {
            std::uint32_t& usual =
                defaults_.try_emplace(lowercase(known.user), index).first->second;
            usual = known.is_default ? index : usual;
        }
    }
    for (std::uint32_t index = 0; index < site.qos.size(); ++index) {
        qos_[lowercase(site.qos[index].name)] = index;
    }
    find_or_add("root", "", none);
}

const std::string& Accounts::key_of(std::string_view account, std::string_view user,
                                    std::string_view partition) {
    return key_.assign(account).append(1, '\0').append(user).append(1, '\0').append(partition);
}

std::uint32_t Accounts::find_or_add(std::string_view account, std::string_view user,
                                    std::uint32_t parent) {
    const auto [known, is_new] =
        associations_.try_emplace(lowercase(key_of(account, user, "")), site_.associations.size());
    if (is_new) {
        const Association above = parent != none ? site_.associations[parent] : Association();
        site_.associations.push_back(
            {.account = user.empty() ? std::string(account) : above.account,
             .user = std::string(user),
             .parent = parent,
             .priority = above.priority,
             .own = above.own,
             .each_job = above.each_job,
             .default_qos = above.default_qos});
    }
    return known->second;
}

std::uint32_t Accounts::resolve(std::string_view account, std::string_view user,
                                std::string_view partition) {
    std::string name(account);
    if (name.empty()) {
        const auto usual = defaults_.find(lowercase(user));
        name = usual != defaults_.end() ? site_.associations[usual->second].account : user;
    }
    const auto known = associations_.find(lowercase(key_of(name, user, partition)));
    return known != associations_.end() ? known->second
                                        : find_or_add(name, user, find_or_add(name, "", 0));
}

std::uint32_t Accounts::association_of(std::string_view account, std::string_view user,
                                       std::string_view partition) {
    const auto [known, is_new] = resolved_.try_emplace(key_of(account, user, partition));
    if (is_new) {
        known->second = resolve(account, user.empty() ? "(unknown)" : user, partition);
    }
    return known->second;
}

std::uint32_t Accounts::qos_of(std::string_view name, std::uint32_t association) {
    if (name.empty()) {
        const std::uint32_t usual = site_.associations[association].default_qos;
        return usual != none ? usual : normal_;
    }
    key_ = lowercase(name);
    if (const auto known = qos_.find(key_); known != qos_.end()) {
        return known->second;
    }
    if (site_.qos.size() == most_qos) {
        return none;
    }
    site_.qos.push_back({key_});
    return qos_[key_] = static_cast<std::uint32_t>(site_.qos.size() - 1);
}

bool Accounts::lacked_association(std::uint32_t association) const {
    return described_associations_ > 0 && association >= described_associations_;
}

bool Accounts::lacked_qos(std::uint32_t qos) const {
    const bool matters = described_qos_ > 0 || site_.priority.qos_weight > 0 ||
                         site_.preemption.type == PreemptType::qos;
    return matters && qos != none && qos >= described_qos_;
}

} // namespace fathom::select
