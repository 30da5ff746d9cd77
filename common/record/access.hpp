// Lets one more account at a file, through a POSIX access control list. That takes no privilege, so
// it works where root is squashed.
#pragma once

#include "common/files.hpp"

namespace fathom {

// Leaves the file writable by its owner, and readable by its group and by this user.
Status let_user_read(const Descriptor& file, uid_t user, const Path& name);

// Lets a user create files in a folder, and the folder's owner read them. Nobody else gets in.
Status let_user_write_in(const Path& folder, uid_t user, uid_t owner);

} // namespace fathom
