// Job::kind from a job's name, the same live and in replay.
#pragma once

#include <cstdint>
#include <string_view>

namespace fathom::select {

// FNV-1a, which is the same after a restart. Digits are left out: they tell runs of one kind apart.
inline std::uint64_t kind_of(std::string_view job_name) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char letter : job_name) {
        if (letter < '0' || letter > '9') {
            hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
        }
    }
    return job_name.empty() ? 0 : hash;
}

} // namespace fathom::select
