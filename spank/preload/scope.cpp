// The objects that the program started with.
#include "spank/preload/scope.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace fathom::preload {
namespace {

std::size_t startup_count = 0;
constinit Object program;
constinit Object libc;
constinit Object own;
constinit std::array<Object, 3> preloads_ahead;

// An auditor may change any binding, and the other setting the order of search.
bool loader_is_usual = true;

bool any_startup_object(auto visit) {
    std::size_t left = startup_count;
    bool found = false;
    any_object([&](const Object& object) { return (found = visit(object)) || --left == 0; });
    return found;
}

// What the objects from the start have for a reference. Many objects ask for the same ones.
struct StartupAnswer {
    std::uint64_t question = 0;
    void* first = nullptr;
    bool has_second = false;
};

constinit std::array<StartupAnswer, 128> answers{};

const StartupAnswer& startup_answer(const Reference& reference) {
    std::uint64_t question = 0xcbf29ce484222325; // FNV-1a
    for (const char* text : {reference.name, "@", reference.version}) {
        for (; text != nullptr && *text != '\0'; ++text) {
            question = (question ^ static_cast<unsigned char>(*text)) * 0x100000001b3;
        }
    }
    StartupAnswer& answer = answers[reference.hash % answers.size()];
    if (answer.question != question) {
        answer = {question};
        bool has_first = false;
        answer.has_second = any_startup_object([&](const Object& object) {
            const Elf64_Sym* symbol = object.symbol_for(reference);
            answer.first = has_first ? answer.first : object.address_of(symbol);
            return symbol != nullptr && std::exchange(has_first, true);
        });
    }
    return answer;
}

bool later_object_defines(const Reference& reference) {
    std::size_t passed = 0;
    return any_loaded([&](const dl_phdr_info& info) {
        return ++passed > startup_count && Object(info).symbol_for(reference) != nullptr;
    });
}

} // namespace

void survey_startup_objects() {
    loader_is_usual =
        std::getenv("LD_AUDIT") == nullptr && std::getenv("LD_DYNAMIC_WEAK") == nullptr;
    std::size_t ahead = 0;
    any_object([&](const Object& object) {
        program = startup_count++ == 0 ? object : program;
        loader_is_usual &= !object.names_auditor();
        // The last, since some tools wrap this too.
        libc = object.definition("__libc_start_main") != nullptr ? object : libc;
        own = object.holds(&own) ? object : own;
        if (!own && ahead < preloads_ahead.size() && object.definition(preload_entry) != nullptr) {
            preloads_ahead[ahead++] = object;
        }
        return false;
    });
}

bool is_in_startup_object(const void* address) {
    std::size_t left = startup_count;
    bool found = false;
    any_loaded([&](const dl_phdr_info& info) {
        return (found = Object::outline(info).holds(address)) || --left == 0;
    });
    return found;
}

const Object& program_object() {
    return program;
}

const Object& own_object() {
    return own;
}

const Object& libc_object() {
    return libc;
}

std::string_view own_folder() {
    const char* slash = std::strrchr(own.path(), '/');
    return slash != nullptr ? std::string_view(own.path(), slash) : std::string_view(own.path());
}

bool is_in_preload_ahead(const void* address) {
    return own.holds(address) || std::ranges::any_of(preloads_ahead, [&](const Object& preload) {
               return preload.holds(address);
           });
}

bool is_first_preload() {
    return !preloads_ahead.front();
}

void* next_at_startup(const char* name) {
    void* found = nullptr;
    bool past_own = false;
    any_startup_object([&](const Object& object) {
        found = past_own ? object.definition(name) : nullptr;
        past_own |= object == own;
        return found != nullptr;
    });
    return found;
}

void* certain_definition(const Object& caller, const Import& import) {
    if (!loader_is_usual) {
        return nullptr;
    }
    const Reference reference = caller.reference_of(import);
    const StartupAnswer& answer = startup_answer(reference);
    // An object that was opened later may look in its own scope first, under RTLD_DEEPBIND.
    const bool is_certain =
        answer.first != nullptr && (is_in_startup_object(static_cast<void*>(import.slot)) ||
                                    !(answer.has_second || later_object_defines(reference)));
    return is_certain ? answer.first : nullptr;
}

void* only_definition(const Reference& reference) {
    void* found = nullptr;
    int count = 0;
    any_object([&](const Object& object) {
        const Elf64_Sym* symbol = object.symbol_for(reference);
        found = symbol != nullptr ? object.address_of(symbol) : found;
        return symbol != nullptr && ++count > 1;
    });
    return count == 1 ? found : nullptr;
}

} // namespace fathom::preload
