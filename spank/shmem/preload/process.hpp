// What the preload needs to know of the process that it runs in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace fathom::shmem {

// A variable of the environment, or ""; followed by a zero either way.
std::string_view value_of(const char* variable);

// Takes the digits from the front of `text`; 0 if there are none, or too many.
std::uint64_t take_number(std::string_view& text);

std::size_t open_descriptors();
std::size_t thread_count();

bool node_has_rdma();

// Whether the process has a device open that pins registered pages, or lends them to peers.
bool holds_pinning_device();

// The pages of the program's own writable data.
std::span<char> static_data_pages();

} // namespace fathom::shmem
