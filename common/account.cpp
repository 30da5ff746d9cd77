// Accounts of the operating system.
#include "common/account.hpp"

#include <pwd.h>

#include <array>

namespace fathom {
namespace {

template <typename Key, typename Lookup>
Result<Account> look_up(Lookup lookup, Key key) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 16384> strings{};
    lookup(key, &entry, strings.data(), strings.size(), &found);
    if (found == nullptr) {
        return fail("there is no account '{}' on this host", key);
    }
    return Account{entry.pw_name, entry.pw_uid, entry.pw_gid};
}

} // namespace

Result<Account> find_account(const std::string& name) {
    return look_up(::getpwnam_r, name.c_str());
}

Result<Account> find_account(uid_t uid) {
    return look_up(::getpwuid_r, uid);
}

} // namespace fathom
