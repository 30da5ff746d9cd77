// The lanes' lock keeps its favourite and all others apart.
#include "spank/shmem/preload/biased_lock.hpp"
#include "tests/support/catch.hpp"

#include <array>
#include <thread>
#include <vector>

namespace fathom::shmem {
namespace {

TEST_CASE("nobody gets the lock while its favourite is inside, and trying ends the favour") {
    BiasedLock::enable_favours();
    BiasedLock lock;
    Presence favourite = nullptr;
    CHECK_FALSE(lock.try_pass(favourite));
    lock.lock(&favourite);
    lock.favour(favourite);
    lock.unlock();
    {
        REQUIRE(lock.try_pass(favourite));
        const BiasedLock::Passage passage{favourite};
        CHECK_FALSE(lock.try_lock(&favourite));
        CHECK_FALSE(lock.try_lock(nullptr));
        CHECK_FALSE(lock.try_lock(nullptr));
    }
    CHECK_FALSE(lock.try_pass(favourite));
    CHECK(lock.try_lock(nullptr));
}

TEST_CASE("threads that keep taking the favour from each other lose no update") {
    constexpr long updates = 500000;
    BiasedLock::enable_favours();
    BiasedLock lock;
    std::array<Presence, 3> presences{};
    long count = 0;
    const auto update = [&](Presence& mine) {
        for (long done = 0; done < updates; ++done) {
            if (lock.try_pass(mine)) {
                const BiasedLock::Passage passage{mine};
                ++count;
                continue;
            }
            lock.lock(&mine);
            ++count;
            if (done % 16 == 0) {
                lock.favour(mine);
            }
            lock.unlock();
        }
    };
    {
        std::vector<std::jthread> threads;
        threads.reserve(presences.size());
        for (Presence& presence : presences) {
            threads.emplace_back(update, std::ref(presence));
        }
    }
    CHECK(count == updates * static_cast<long>(presences.size()));
}

} // namespace
} // namespace fathom::shmem
