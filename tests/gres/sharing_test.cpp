// The gate and the broker's time share, together, against a simulated board and clock.
#include "gres/broker/image_claims.hpp"
#include "gres/broker/region_loans.hpp"
#include "gres/layer/gate.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <functional>
#include <map>

using namespace fathom::vfpga;
using namespace std::chrono_literals;

namespace {

// Enqueues `depth` kernels in order, waits for them, pauses, and starts again.
struct Habit {
    unsigned slots = 1;
    Duration kernel = 1ms;
    unsigned depth = 1;
    Duration pause = 30us;
};

// A board that runs one kernel at a time, first come, first served. Messages take 40 us.
class Simulation {
public:
    struct Tenant {
        Tenant(pid_t process, const Habit& its) : id(process), habit(its) {}

        pid_t id;
        Habit habit;
        Accounts accounts{"", slot_range(0, habit.slots), 8};
        Gate gate{Gate::Kind::shared, accounts};
        std::shared_ptr<Lane> lane = std::make_shared<Lane>();
        std::deque<Run> queue;
        bool head_is_on_board = false;
        bool stopped = false;
        Instant looks_at;
        Instant round_began;
        Duration busy{};
        Duration longest_round{};
    };

    Tenant& add(const Habit& habit) {
        Tenant& tenant = tenants_.emplace_back(tenants_.size(), habit);
        broker_.join(tenant.id, tenant.id, habit.slots);
        referee();
        after(0s, tenant, [&] { begin_round(tenant); });
        return tenant;
    }

    void run_for(Duration time) {
        for (Tenant& tenant : tenants_) {
            tenant.busy = tenant.longest_round = {};
        }
        const Instant end = now_ + time;
        while (!events_.empty() && events_.begin()->first < end) {
            auto event = events_.extract(events_.begin());
            now_ = event.key();
            event.mapped()();
        }
        now_ = end;
    }

private:
    void after(Duration delay, Tenant& tenant, const std::function<void()>& change) {
        events_.emplace(now_ + delay, [this, &tenant, change] {
            if (!tenant.stopped) {
                change();
                follow_gate(tenant);
            }
        });
    }

    void begin_round(Tenant& tenant) {
        tenant.round_began = now_;
        for (unsigned count = 0; count < tenant.habit.depth; ++count) {
            tenant.queue.push_back({tenant.lane, 1});
            tenant.gate.place(tenant.queue.back(), false, now_);
        }
        reach_head(tenant);
    }

    void reach_head(Tenant& tenant) {
        if (tenant.queue.front().needs_latch) {
            tenant.gate.ready(tenant.lane, tenant.queue.front().batch, now_);
        }
    }

    void end_kernel(Tenant& tenant) {
        tenant.gate.finish(tenant.queue.front(), true, now_);
        tenant.queue.pop_front();
        tenant.head_is_on_board = false;
        tenant.busy += tenant.habit.kernel;
        if (!tenant.queue.empty()) {
            follow_gate(tenant);
            reach_head(tenant);
            return;
        }
        tenant.longest_round = std::max(tenant.longest_round, now_ - tenant.round_began);
        after(tenant.habit.pause, tenant, [&] { begin_round(tenant); });
    }

    void follow_gate(Tenant& tenant) {
        const GateOrders orders = tenant.gate.advance(now_);
        for (const Message& message : orders.messages) {
            events_.emplace(now_ + 40us, [this, &tenant, message] {
                broker_.hear(tenant.id, message);
                referee();
            });
        }
        if (orders.next_look != Instant::max() &&
            std::exchange(tenant.looks_at, orders.next_look) != orders.next_look) {
            after(orders.next_look - now_, tenant, [] {});
        }
        const Run* head = tenant.queue.empty() ? nullptr : &tenant.queue.front();
        if (head != nullptr && (!head->batch || head->batch->state == Batch::State::admitted) &&
            !std::exchange(tenant.head_is_on_board, true)) {
            board_free_ = std::max(board_free_, now_) + tenant.habit.kernel;
            after(board_free_ - now_, tenant, [&] { end_kernel(tenant); });
        }
    }

    void referee() {
        std::vector<Letter> letters;
        const Instant next = broker_.advance(now_, letters);
        for (const Letter& letter : letters) {
            Tenant& tenant = tenants_.at(letter.to);
            after(40us, tenant, [this, &tenant, letter] {
                tenant.gate.hear_turn(letter.message.turn, letter.message.serial, now_);
            });
        }
        if (next != Instant::max() && std::exchange(broker_looks_at_, next) != next) {
            events_.emplace(next, [this] { referee(); });
        }
    }

    Instant now_{1000s};
    Instant board_free_;
    Instant broker_looks_at_;
    std::multimap<Instant, std::function<void()>> events_;
    std::deque<Tenant> tenants_;
    TimeShare broker_;
};

double part_of(Duration part, Duration whole) {
    return std::chrono::duration<double>(part) / whole;
}

std::vector<pid_t> let_in(ImageClaims& claims, Duration when) {
    std::vector<Letter> letters;
    claims.advance(Instant(when), letters);
    std::vector<pid_t> processes(letters.size());
    std::ranges::transform(letters, processes.begin(), [](const Letter& letter) {
        return letter.message.flag != 0 ? -letter.to : letter.to;
    });
    return processes;
}

} // namespace

TEST_CASE("time goes by slots, whatever the length of the kernels and the depth of the queues") {
    const auto [kernel, depth] = GENERATE(table<Duration, unsigned>(
        {{2ms, 1}, {2ms, 500}, {40ms, 1}, {40ms, 3}, {700ms, 1}, {700ms, 4}}));
    CAPTURE(kernel.count(), depth);
    Simulation board;
    const auto& one = board.add({1, kernel, depth});
    const auto& two = board.add({2, kernel * 3 / 2, 1});
    const auto& five = board.add({5, kernel, depth});
    const Duration time = kernel * 1500;
    board.run_for(time);
    CHECK(part_of(one.busy, time) == Approx(1 / 8.0).epsilon(0.05));
    CHECK(part_of(two.busy, time) == Approx(2 / 8.0).epsilon(0.05));
    CHECK(part_of(five.busy, time) == Approx(5 / 8.0).epsilon(0.05));
}

TEST_CASE("a light tenant waits for one kernel of a flood, which gets the rest of the time") {
    Simulation board;
    const auto& flood = board.add({1, 2ms, 1000});
    board.run_for(1s);
    const auto& light = board.add({1, 500us, 1, 20ms});
    board.run_for(100ms);
    board.run_for(1s);
    CHECK(light.longest_round < 25ms);
    board.run_for(1s);
    CHECK(light.longest_round < 3ms);
    CHECK(part_of(flood.busy + light.busy, 1s) > 0.98);
    CHECK(part_of(Duration(flood.accounts.page().borrowed), 3100ms) == Approx(0.85).margin(0.03));
}

TEST_CASE("a stopped holder loses the board at the deadline") {
    Simulation board;
    auto& holder = board.add({7, 1ms, 10});
    board.run_for(100ms);
    holder.stopped = true;
    const auto& other = board.add({});
    board.run_for(1s);
    CHECK(other.longest_round < TimeShare::deadline + 5ms);
    CHECK(other.busy > 700ms);
}

TEST_CASE("a kernel that never ends holds the board for the longest overtime, once") {
    Accounts accounts("", 1, 4);
    Gate gate(Gate::Kind::shared, accounts);
    const auto gives_back = [&](Duration when) {
        return std::ranges::count(gate.advance(Instant(when)).messages, Say::give_back,
                                  &Message::say) == 1;
    };
    Run endless{std::make_shared<Lane>(), 1};
    gate.hear_turn(Turn::held, 1, Instant(1s));
    gate.place(endless, false, Instant(1s));
    gate.hear_turn(Turn::none, 1, Instant(1s));
    CHECK((!gives_back(longest_overtime) && gives_back(longest_overtime + 1s)));
    gate.hear_turn(Turn::none, 2, Instant(60s));
    CHECK(gives_back(60s));
}

TEST_CASE("without a turn, a kernel is let in only when those that run make no progress") {
    Accounts accounts("", 1, 4);
    Gate gate(Gate::Kind::shared, accounts);
    const Instant start(1s);
    Run reader{std::make_shared<Lane>(), 1};
    Run writer{std::make_shared<Lane>(), 2};
    gate.hear_turn(Turn::contested, 1, start);
    gate.place(reader, false, start);
    gate.hear_turn(Turn::none, 1, start);
    gate.place(writer, false, start);
    gate.ready(writer.lane, writer.batch, start);
    const GateOrders at_once = gate.advance(start);
    CHECK((!reader.needs_latch && at_once.latches.empty() && at_once.next_look < start + 5ms));
    CHECK(gate.advance(at_once.next_look).latches.size() == 1);
}

// let_in() gives a process that has to reload as a negative number.
TEST_CASE("claims to the loaded image pass the first in line, until its patience is over") {
    ImageClaims claims(BoardMode::shared_image);
    claims.ask({1, 1, "a"});
    claims.ask({2, 2, "b"});
    claims.ask({3, 3, "a"});
    CHECK(let_in(claims, 1s) == std::vector{-1, 3});
    claims.ask({4, 4, "a"});
    claims.ask({5, 3, "a"});
    CHECK(let_in(claims, ImageClaims::patience) == std::vector{5});
    claims.drop(1);
    claims.drop(3);
    CHECK(let_in(claims, 10s).empty());
    claims.drop(5);
    CHECK(let_in(claims, 10s) == std::vector{-2});
}

TEST_CASE("idle regions go to the busy neighbours, and never to two") {
    CHECK(widen(0b0010, 0b0010, 4) == 0b1111);
    CHECK(widen(0b0001, 0b1001, 4) == 0b0011);
    for (Slots busy = 1; busy < 64; ++busy) {
        Slots covered = 0;
        for (Slots left = busy; left != 0; left &= left - 1) {
            const Slots wide = widen(left & -left, busy, 6);
            REQUIRE((wide & covered) == 0);
            covered |= wide;
        }
        REQUIRE(covered == 63);
    }
}
