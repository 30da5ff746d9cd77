// Accounts of the operating system.
#pragma once

#include "common/error.hpp"

#include <sys/types.h>

#include <string>

namespace fathom {

struct Account {
    std::string name;
    uid_t uid = 0;
    gid_t gid = 0;
};

Result<Account> find_account(const std::string& name);
Result<Account> find_account(uid_t uid);

} // namespace fathom
