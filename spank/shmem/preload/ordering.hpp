// Quiet and fence for a context whose operations are spread over lanes and direct stores.
#pragma once

#include "spank/shmem/preload/lane.hpp"

namespace fathom::shmem {

// The default context is one for the whole PE, so these cover the lanes of all threads.
void quiet(Context context);
void fence(Context context);

// Before a collective call. It runs on the library's default context, and so would have come
// after whatever the threads had sent there.
void drain_pool();

// A fence orders each lane in itself and costs no round trip. This pays for the rest, when an
// operation is about to reach `peer` by another way than an earlier one: by `lane`, or directly.
void honour_fences(Context context, Peers peer, const Lane* lane);

} // namespace fathom::shmem
