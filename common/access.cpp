// Lets one more account at a file, through an access control list.
#include "common/access.hpp"

#include <arpa/inet.h>
#include <linux/limits.h>
#include <linux/nfs4.h>
#include <sys/acl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace fathom {
namespace {

constexpr const char* posix_attribute = "system.posix_acl_access";
constexpr const char* nfs4_attribute = "system.nfs4_acl";

using AccessList = std::unique_ptr<std::remove_pointer_t<acl_t>, int (*)(void*)>;

AccessList access_list(const std::string& text) {
    return {::acl_from_text(text.c_str()), ::acl_free};
}

// NFSv4 has lists of its own, which Linux shows as they travel (RFC 7530, 6.2.1): big-endian words,
// of which the first counts the entries. This puts one in front of those that the mode gave.
bool add_nfs4_reader(const Descriptor& file, uid_t user) {
    std::vector<std::uint32_t> list(XATTR_SIZE_MAX / sizeof(std::uint32_t));
    const ssize_t size = ::fgetxattr(file.get(), nfs4_attribute, list.data(), XATTR_SIZE_MAX);
    if (size <= 0) {
        return false;
    }
    list.resize(size / sizeof(std::uint32_t));
    const std::string who = std::to_string(user);
    const std::uint32_t rights =
        NFS4_ACE_READ_DATA | NFS4_ACE_READ_ATTRIBUTES | NFS4_ACE_READ_ACL | NFS4_ACE_SYNCHRONIZE;
    std::vector<std::uint32_t> entry{htonl(NFS4_ACE_ACCESS_ALLOWED_ACE_TYPE), 0, htonl(rights),
                                     htonl(who.size())};
    const std::size_t fixed_words = entry.size();
    entry.resize(fixed_words + (who.size() + 3) / 4);
    std::memcpy(&entry[fixed_words], who.data(), who.size());
    list.front() = htonl(ntohl(list.front()) + 1);
    list.insert(list.begin() + 1, entry.begin(), entry.end());
    return ::fsetxattr(file.get(), nfs4_attribute, list.data(), std::span(list).size_bytes(), 0) ==
           0;
}

bool supports(const Path& path, const char* attribute) {
    return ::getxattr(path.c_str(), attribute, nullptr, 0) >= 0 || errno != EOPNOTSUPP;
}

} // namespace

Status let_user_read(const Descriptor& file, uid_t user, const Path& name) {
    const auto list = access_list(fmt::format("u::rw,u:{}:r,g::r,m::r,o::-", user));
    if (::acl_set_fd(file.get(), list.get()) == 0 ||
        (errno == EOPNOTSUPP && ::fchmod(file.get(), 0640) == 0 && add_nfs4_reader(file, user))) {
        return {};
    }
    return fail_errno("cannot set an ACL on {}", name.native());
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

bool has_posix_acls(const Path& path) {
    return supports(path, posix_attribute);
}

bool has_nfs4_acls(const Path& path) {
    return supports(path, nfs4_attribute);
}

} // namespace fathom
