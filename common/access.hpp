// Lets one more account at a file, through an access control list. That takes no privilege, so it
// works where root is squashed.
#pragma once

#include "common/files.hpp"

namespace fathom {

// Leaves the file writable by its owner, and readable by its group and by this user. The list is
// a POSIX one, or else NFSv4's.
Status let_user_read(const Descriptor& file, uid_t user, const Path& name);

// Lets a user create files in a folder, and the folder's owner read them. Nobody else gets in.
Status let_user_write_in(const Path& folder, uid_t user, uid_t owner);

// Whether the file system has each kind. True where that cannot be told.
bool has_posix_acls(const Path& path);
bool has_nfs4_acls(const Path& path);

} // namespace fathom
