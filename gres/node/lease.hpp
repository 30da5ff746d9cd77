// A lease: slurmstepd's word that a step holds slots of a board. It is a file, locked while the
// step lives, so the node admits and knows its tenants whether or not the broker is running.
#pragma once

#include "common/record/record.hpp"
#include "gres/node/folders.hpp"
#include "gres/page.hpp"
#include "gres/tenant.hpp"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace fathom::vfpga {

using WallTime = std::chrono::system_clock::time_point;

struct Lease {
    std::string node;
    RunKey job;
    std::uint32_t step_id = 0;
    std::string account;
    pid_t session = 0;  // slurmstepd's, which its tasks inherit
    std::string cgroup; // the name of the job's, if slurmstepd is in it
    Board board;
    Slots slots = 0;
    std::string image; // the user's hint
    WallTime began;

    // Known only from reading the file.
    Path path;
    std::optional<WallTime> ended;
    std::string bypassed_by; // the program that opened the device around the layer
};

// Steps that run, and those that have ended but are not yet in a record.
std::vector<Lease> read_leases(const Folders& folders);

// slurmstepd's end of a lease.
class HeldLease {
public:
    static Result<HeldLease> create(const Folders& folders, const Lease& lease);

    void note_bypass(std::string_view program) const;
    void note_end() const;

private:
    Descriptor file_;
};

// A job on a node: the leases of its steps there.
struct Tenancy {
    std::vector<Lease> leases;

    [[nodiscard]] const Lease& first() const { return leases.front(); }
    [[nodiscard]] Slots slots() const;
    [[nodiscard]] bool has_ended() const;
};

std::vector<Tenancy> read_tenancies(const Folders& folders);

Path page_path(const Folders& folders, const Lease& lease);

// Creates the job's page if need be, and adds the lease's slots to it.
Status prepare_page(const Folders& folders, const Lease& lease);

// As root. A spool of release 0.1 has the pages of unrecorded tenants beside their leases.
Status migrate_pages(const Folders& folders);

// Whatever the job has left there. Read, not mapped: the job can cut the file short.
Page read_page(const Folders& folders, const Lease& lease);

void remove_tenancy(const Folders& folders, const Tenancy& tenancy);

} // namespace fathom::vfpga
