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

// A fence waits for nothing. This completes what came before one, when an operation could otherwise
// overtake that on its way to `peer`: by `lane`, or directly. Tells whether there was any such.
bool honour_fences(Context context, Peers peer, const Lane* lane);

} // namespace fathom::shmem
