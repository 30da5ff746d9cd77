// File descriptors, and reading and writing whole files.
#pragma once

#include "common/error.hpp"

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace fathom {

using Path = std::filesystem::path;

// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    [[nodiscard]] int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

// open(2), always with O_CLOEXEC.
Result<Descriptor> open_file(const Path& path, int flags, mode_t mode = 0);

// Reads to the end, and fails past `limit` bytes. `name` is for the message.
Result<std::string> read_all(const Descriptor& file, std::size_t limit, const Path& name);
Result<std::string> read_file(const Path& path, std::size_t limit);

Status write_all(const Descriptor& file, std::string_view bytes, const Path& name);

enum class Durability { survives_kill, survives_power_loss };

// Readers see the old file or the whole new one. Meanwhile the bytes lie beside it under a name
// that starts with a dot.
Status replace_file(const Path& path, std::string_view bytes, mode_t mode,
                    Durability durability = Durability::survives_power_loss);

} // namespace fathom
