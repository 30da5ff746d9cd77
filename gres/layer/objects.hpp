// The program's OpenCL objects on the board, and what each one holds. The layer counts references
// itself, because XRT refuses destructor callbacks.
#pragma once

#include "gres/layer/layer.hpp"

#include <map>
#include <memory>

namespace fathom::vfpga::layer {

// What it holds is let go when the program has released it and all that was made from it.
struct Object {
    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object();

    template <typename Handle>
    [[nodiscard]] Handle as() const {
        return static_cast<Handle>(handle);
    }

    void* handle = nullptr;
    std::shared_ptr<Object> parent;
    std::uint64_t memory = 0;
    bool has_claim = false;

    // Of a command queue.
    std::shared_ptr<Lane> lane;
    std::map<Slots, cl_command_queue> wider_queues;
};

// Null for what is not on the board.
std::shared_ptr<Object> find_object(const void* handle);

// The program has one more reference to the handle. Nothing happens if it is null.
void adopt(void* handle, const std::shared_ptr<Object>& object);

// One reference fewer. The result keeps the object until the runtime has heard of it too.
[[nodiscard]] std::shared_ptr<Object> let_go(const void* handle);

inline std::shared_ptr<Object> child_of(std::shared_ptr<Object> parent) {
    auto child = std::make_shared<Object>();
    child->parent = std::move(parent);
    return child;
}

} // namespace fathom::vfpga::layer
