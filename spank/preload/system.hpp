// Files and memory by system call. libc's functions are wrapped by other tools, are cancellation
// points, and in the case of stat are missing from older releases.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>

namespace fathom::preload {

using PathBuffer = std::array<char, PATH_MAX>;

class RawFile {
public:
    RawFile(const char* path, int flags)
        : number_(static_cast<int>(
              ::syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NONBLOCK, 0))) {
        // So that fathomd can read it, whatever the umask.
        if (number_ >= 0 && (flags & O_CREAT) != 0) {
            ::fchmod(number_, S_IRUSR | S_IWUSR | S_IRGRP);
        }
    }
    RawFile(const RawFile&) = delete;
    RawFile& operator=(const RawFile&) = delete;
    ~RawFile() {
        if (number_ >= 0) {
            ::syscall(SYS_close, number_);
        }
    }

    [[nodiscard]] int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

    // The number of bytes read, or -1.
    long read(void* bytes, std::size_t size, std::size_t offset = 0) const {
        return ::syscall(SYS_pread64, number_, bytes, size, offset);
    }

private:
    int number_;
};

inline bool status_of(const char* path, struct stat& status) {
    return ::syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0;
}

inline bool status_of(int file, struct stat& status) {
    return ::syscall(SYS_fstat, file, &status) == 0;
}

// Zeroes that take memory page by page; null if there is no room.
inline void* map_memory(std::size_t size) {
    const long memory = ::syscall(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    if (memory == -1) {
        return nullptr;
    }
    ::syscall(SYS_madvise, memory, size, MADV_NOHUGEPAGE);
    return reinterpret_cast<void*>(memory);
}

inline void unmap_memory(void* memory, std::size_t size) {
    ::syscall(SYS_munmap, memory, size);
}

// An old glibc's getpid remembers the parent's.
inline pid_t process_id() {
    return static_cast<pid_t>(::syscall(SYS_getpid));
}

// The program must find errno as its own last call left it.
class KeepErrno {
public:
    KeepErrno() = default;
    KeepErrno(const KeepErrno&) = delete;
    KeepErrno& operator=(const KeepErrno&) = delete;
    ~KeepErrno() { errno = saved_; }

private:
    int saved_ = errno;
};

} // namespace fathom::preload
