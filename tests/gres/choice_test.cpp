// The controller's choice of boards.
#include "gres/choice.hpp"
#include "tests/gres/fixtures.hpp"
#include "tests/support/catch.hpp"

using namespace fathom;
using namespace fathom::vfpga;
using namespace std::chrono_literals;

namespace {

// One node with boards of four slots in these modes.
class Controller {
public:
    explicit Controller(std::initializer_list<const char*> modes) {
        std::string lines;
        for (const char* mode : modes) {
            lines += fmt::format("Name=vfpga File=/dev/x[0-3] Flags=mode:{}\n", mode);
        }
        chooser.configure(DeclaredBoards::read(test::Scratch().write("gres.conf", lines)).value(),
                          {BoardSharing::user, 600s, 30s});
    }

    SlotRequest& submit(unsigned slots, const std::string& image = "", std::uint32_t uid = 0) {
        const auto id = static_cast<std::uint32_t>(jobs.size() + 1);
        return (jobs[id] = {{id, 10, {uid}, slots, "", {image}}, true}).request;
    }

    // The job's slots; none if it has to wait.
    std::vector<unsigned> start(const SlotRequest& request) {
        NodeSlots node{0, "n1"};
        std::vector<SlotJob> all;
        for (const auto& entry : jobs) {
            all.push_back(entry.second);
            for (const auto& place : entry.second.held) {
                node.taken.push_back(place.second);
            }
        }
        chooser.set_jobs(all);
        const Prospect prospect = chooser.judge(request, node, time);
        if (prospect.kind == Prospect::Kind::conflict) {
            chooser.pass_over(request, std::array<const NodeSlots*, 1>{&node}, 1, time);
        } else if (prospect.kind == Prospect::Kind::open) {
            chooser.commit(request, node, prospect.offer, time);
            jobs[request.job].is_waiting = false;
            for (const unsigned slot : prospect.offer.slots) {
                jobs[request.job].held.emplace_back(0, slot);
            }
        }
        return prospect.offer.slots;
    }

    void end(std::uint32_t job) { jobs[job].held.clear(); }

    BoardChooser chooser;
    std::map<std::uint32_t, SlotJob> jobs;
    Timestamp time{1000s};
};

using Numbers = std::vector<unsigned>;

} // namespace

TEST_CASE("regions adjoin, and come from the shortest gap") {
    Controller slurm({"regions"});
    for (int job = 0; job < 4; ++job) {
        slurm.start(slurm.submit(1, std::to_string(job + 1)));
    }
    slurm.end(1);
    slurm.end(2);
    slurm.end(4);
    CHECK(slurm.start(slurm.submit(3)).empty());
    CHECK(slurm.start(slurm.submit(1)) == Numbers{3});
}

TEST_CASE("differing images take turns only where no board is empty") {
    Controller slurm({"turns", "shared-image"});
    CHECK(slurm.start(slurm.submit(1, "a")) == Numbers{0});
    CHECK(slurm.start(slurm.submit(1, "b")) == Numbers{4});
    CHECK(slurm.start(slurm.submit(1, "c")) == Numbers{1});
}

TEST_CASE("an empty board waits a while for a pending job with its image") {
    Controller slurm({"shared-image"});
    slurm.start(slurm.submit(1, "a"));
    slurm.end(1);
    const SlotRequest& other = slurm.submit(1, "b");
    slurm.submit(1, "a");
    CHECK(slurm.start(other).empty());
    slurm.time += 30s;
    CHECK(slurm.start(other) == Numbers{0});
}

TEST_CASE("a job that has been passed over for long closes a board, but not to its betters") {
    Controller slurm({"shared-image"});
    slurm.start(slurm.submit(1));
    const SlotRequest& stranger = slurm.submit(1, "", 7);
    CHECK(slurm.start(stranger).empty());
    CHECK(slurm.start(slurm.submit(1)) == Numbers{1});
    slurm.time += 600s;
    CHECK(slurm.start(stranger).empty());
    SlotRequest& late = slurm.submit(1);
    CHECK(slurm.start(late).empty());
    late.priority = 11;
    CHECK(slurm.start(late) == Numbers{2});
}

TEST_CASE("a board that has drained for a job is kept for it a while, whoever Slurm tries first") {
    Controller slurm({"shared-image"});
    slurm.start(slurm.submit(1, "a"));
    const SlotRequest& overdue = slurm.submit(1, "b");
    CHECK(slurm.start(overdue).empty());
    slurm.time += 600s;
    slurm.end(1);
    const SlotRequest& late = slurm.submit(1, "a");
    CHECK(slurm.start(late).empty());
    SECTION("the job takes it") {
        CHECK(slurm.start(overdue) == Numbers{0});
    }
    SECTION("the job does not come") {
        slurm.time += 30s;
        CHECK(slurm.start(late) == Numbers{0});
    }
}

TEST_CASE("no run of starts and ends joins jobs that cannot share, or uses a failed board") {
    Controller slurm({"shared-image", "shared-image", "shared-image"});
    slurm.chooser.set_failed({{"n1", "fpga1"}});
    std::mt19937 random(3);
    std::map<unsigned, std::uint32_t> holders;
    for (int round = 0; round < 150; ++round) {
        const SlotRequest& request =
            slurm.submit(1 + random() % 3, random() % 2 != 0 ? "a" : "b", random() % 2);
        const Numbers slots = slurm.start(request);
        slurm.jobs[request.job].is_waiting = false;
        for (const unsigned slot : slots) {
            REQUIRE((slot / 4 != 1 && slot / 4 == slots[0] / 4 && !holders.contains(slot)));
            for (const auto& [other_slot, job] : holders) {
                const SlotRequest& other = slurm.jobs[job].request;
                REQUIRE((other_slot / 4 != slot / 4 || (other.owner.uid == request.owner.uid &&
                                                        other.image.id == request.image.id)));
            }
            holders[slot] = request.job;
        }
        if (const auto ending = holders.find(random() % 12); ending != holders.end()) {
            const std::uint32_t job = ending->second;
            slurm.end(job);
            std::erase_if(holders, [&](const auto& entry) { return entry.second == job; });
        }
    }
}
