// Lets one more account at a file, through a POSIX access control list.
#include "common/record/access.hpp"

#include <sys/acl.h>

#include <memory>

namespace fathom {
namespace {

using AccessList = std::unique_ptr<std::remove_pointer_t<acl_t>, int (*)(void*)>;

AccessList access_list(const std::string& text) {
    return {::acl_from_text(text.c_str()), ::acl_free};
}

} // namespace

Status let_user_read(const Descriptor& file, uid_t user, const Path& name) {
    const auto list = access_list(fmt::format("u::rw,u:{}:r,g::r,m::r,o::-", user));
    if (::acl_set_fd(file.get(), list.get()) != 0) {
        return fail_errno("cannot set an ACL on {}", name.native());
    }
    return {};
}

Status let_user_write_in(const Path& folder, uid_t user, uid_t owner) {
    const auto with = [](uid_t uid) {
        return access_list(fmt::format("u::rwx,u:{}:rwx,g::-,m::rwx,o::-", uid));
    };
    if (::acl_set_file(folder.c_str(), ACL_TYPE_DEFAULT, with(owner).get()) != 0 ||
        ::acl_set_file(folder.c_str(), ACL_TYPE_ACCESS, with(user).get()) != 0) {
        return fail_errno("cannot set an ACL on {}", folder.native());
    }
    return {};
}

} // namespace fathom
