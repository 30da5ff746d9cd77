// variance-encode NAME: the kernel's events for a name, whether or not this machine can count them.
#include "spank/variance/counters/encoding.hpp"

#include <cinttypes>
#include <cstdio>

int main(int count, char** words) {
    for (const auto& event : fathom::variance::encode_event(count > 1 ? words[1] : "", 1)) {
        std::printf("%+d type %u config %#" PRIx64 "\n", event.weight, event.type, event.config[0]);
    }
}
