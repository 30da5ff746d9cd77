// A temporary folder that lasts as long as a test.
#pragma once

#include "common/files.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace fathom::test {

class Scratch {
public:
    Scratch() {
        std::string name = std::filesystem::temp_directory_path() / "fathom-test.XXXXXX";
        if (::mkdtemp(name.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(), name);
        }
        path_ = name;
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const Path& path() const { return path_; }

    // Writes a file, and the folders above it.
    Path write(const Path& name, std::string_view bytes) const {
        Path file = path_ / name;
        std::filesystem::create_directories(file.parent_path());
        if (const auto written = replace_file(file, bytes, 0644, Durability::survives_kill);
            !written) {
            throw std::runtime_error(written.error().message);
        }
        return file;
    }

private:
    Path path_;
};

} // namespace fathom::test
