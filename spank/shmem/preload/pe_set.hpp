// An exact set of PEs, which costs time by its members and not by the size of the job.
#pragma once

#include <cstdlib>
#include <span>

namespace fathom::shmem {

// Its memory lasts as long as the process, as the lanes do.
class PeSet {
public:
    bool allocate(unsigned pes) {
        members_ = static_cast<unsigned*>(std::calloc(pes, sizeof(unsigned) + sizeof(bool)));
        is_member_ = reinterpret_cast<bool*>(members_ + pes);
        pes_ = members_ != nullptr ? pes : 0;
        return members_ != nullptr;
    }

    void insert(unsigned pe) {
        if (pe < pes_ && !is_member_[pe]) {
            is_member_[pe] = true;
            members_[size_++] = pe;
        }
    }

    void clear() {
        while (size_ > 0) {
            is_member_[members_[--size_]] = false;
        }
    }

    [[nodiscard]] std::span<const unsigned> members() const { return {members_, size_}; }

private:
    unsigned* members_ = nullptr;
    bool* is_member_ = nullptr;
    unsigned pes_ = 0;
    unsigned size_ = 0;
};

} // namespace fathom::shmem
