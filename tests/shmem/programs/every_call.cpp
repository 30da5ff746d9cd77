// Makes every put, get and atomic that the library exports, on the heap or on static data, and
// checks each result. PE 0 prints the name of each call, followed by "wrong" if it was.
#include <dlfcn.h>
#include <fnmatch.h>
#include <shmem.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

constexpr std::size_t area_bytes = 256;
using Area = std::array<unsigned char, area_bytes>;
constexpr int signal_set = 1;
constexpr int signal_add = 2;

alignas(16) Area static_area;
unsigned char* area; // on the target
int target;
const char* left_out = "";
bool passed = true;

// Calls go by name, so that one binary serves releases that export different sets.
struct Call {
    std::string name;
    bool with_context;
    void* address;

    template <typename Result = void, typename... Arguments>
    Result run(Arguments... arguments) const {
        if (with_context) {
            return reinterpret_cast<Result (*)(shmem_ctx_t, Arguments..., int)>(address)(
                SHMEM_CTX_DEFAULT, arguments..., target);
        }
        return reinterpret_cast<Result (*)(Arguments..., int)>(address)(arguments..., target);
    }
};

// Runs `is_right` on each form of the call that the library has.
void check(const std::string& call, auto is_right) {
    static void* library = ::dlopen("liboshmem.so.40", RTLD_LAZY | RTLD_NOLOAD);
    for (const std::string prefix : {"shmem_", "shmem_ctx_", "shmemx_"}) {
        const std::string name = prefix + call;
        if (::dlsym(library, name.c_str()) != nullptr &&
            ::fnmatch(left_out, name.c_str(), FNM_EXTMATCH) != 0) {
            const bool right =
                is_right(Call{name, prefix == "shmem_ctx_", ::dlsym(RTLD_DEFAULT, name.c_str())});
            std::printf("%s%s\n", name.c_str(), right ? "" : " wrong");
            passed = passed && right;
        }
    }
}

Area pattern(unsigned first) {
    Area bytes;
    for (auto& byte : bytes) {
        byte = first++ % 251;
    }
    return bytes;
}

void store(const Area& bytes) {
    shmem_putmem(area, bytes.data(), area_bytes, target);
    shmem_quiet();
}

Area load() {
    Area bytes;
    shmem_quiet();
    shmem_getmem(bytes.data(), area, area_bytes, target);
    return bytes;
}

// What three elements copied with these strides make of `to`.
Area copied(Area to, const Area& from, std::size_t size, std::size_t to_stride,
            std::size_t from_stride) {
    for (std::size_t index = 0; index < 3; ++index) {
        std::memcpy(&to[index * to_stride * size], &from[index * from_stride * size], size);
    }
    return to;
}

void check_transfers(const std::string& type, const std::string& bits, std::size_t size) {
    const Area remote = pattern(1);
    const Area local = pattern(100);
    const std::size_t count = 3;
    const std::string put = type + "put" + bits;
    const std::string get = type + "get" + bits;
    const std::string put_signal = put + "_signal";
    for (const char* later : {"", "_nbi"}) {
        check(put + later, [&](const Call& call) {
            store(remote);
            call.run(area, local.data(), count);
            return load() == copied(remote, local, size, 1, 1);
        });
        check(get + later, [&](const Call& call) {
            store(remote);
            Area got = local;
            call.run(got.data(), area, count);
            shmem_quiet();
            return got == copied(local, remote, size, 1, 1);
        });
        check(put_signal + later, [&](const Call& call) {
            constexpr std::size_t place = area_bytes - sizeof(std::uint64_t);
            store(remote);
            call.run(area, local.data(), count, area + place, std::uint64_t{40}, signal_set);
            shmem_quiet();
            call.run(area, local.data(), count, area + place, std::uint64_t{2}, signal_add);
            Area expected = copied(remote, local, size, 1, 1);
            const std::uint64_t signal = 42;
            std::memcpy(&expected[place], &signal, sizeof(signal));
            return load() == expected;
        });
    }
    check(type + "iput" + bits, [&](const Call& call) {
        store(remote);
        call.run(area, local.data(), std::ptrdiff_t{2}, std::ptrdiff_t{3}, count);
        return load() == copied(remote, local, size, 2, 3);
    });
    check(type + "iget" + bits, [&](const Call& call) {
        store(remote);
        Area got = local;
        call.run(got.data(), area, std::ptrdiff_t{2}, std::ptrdiff_t{3}, count);
        return got == copied(local, remote, size, 2, 3);
    });
}

// Checks a call that turns the word 12 into `after`, and leaves the next word alone.
template <typename T>
void check_word(const std::string& name, bool returns_old, T after, auto... operands) {
    const auto is_right = [&](const Call& call) {
        const std::array<T, 2> before{12, 99};
        Area bytes{};
        std::memcpy(bytes.data(), before.data(), sizeof(before));
        store(bytes);
        std::array<T, 2> old{returns_old ? T{0} : before[0], before[1]};
        if (call.name.ends_with("_nbi")) {
            call.run(old.data(), area, static_cast<T>(operands)...);
        } else if (returns_old) {
            old[0] = call.run<T>(area, static_cast<T>(operands)...);
        } else {
            call.run(area, static_cast<T>(operands)...);
        }
        std::array<T, 2> now{};
        std::memcpy(now.data(), load().data(), sizeof(now));
        return old == before && now == std::array{after, before[1]};
    };
    check(name, is_right);
    check(name + "_nbi", is_right);
}

template <typename T>
void check_type(const std::string& type) {
    check_transfers(type + "_", "", sizeof(T));
    check_word<T>(type + "_p", false, 10, 10);
    check_word<T>(type + "_g", true, 12);
    for (const std::string& stem : {type + "_atomic_", type + "_"}) {
        check_word<T>(stem + "fetch", true, 12);
        check_word<T>(stem + "set", false, 10, 10);
        check_word<T>(stem + "swap", true, 10, 10);
        for (const char* call : {"compare_swap", "cswap"}) {
            check_word<T>(stem + call, true, 10, 12, 10);
            check_word<T>(stem + call, true, 12, 11, 10);
        }
        check_word<T>(stem + "finc", true, 13);
        check_word<T>(stem + "fadd", true, 22, 10);
        for (const bool fetches : {false, true}) {
            const std::string start = stem + (fetches ? "fetch_" : "");
            check_word<T>(start + "inc", fetches, 13);
            check_word<T>(start + "add", fetches, 22, 10);
            check_word<T>(start + "and", fetches, 8, 10);
            check_word<T>(start + "or", fetches, 14, 10);
            check_word<T>(start + "xor", fetches, 6, 10);
        }
    }
}

template <typename T>
void check_types(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        check_type<T>(name);
    }
}

void check_all() {
    check_transfers("", "mem", 1);
    for (const int bits : {8, 16, 32, 64, 128}) {
        check_transfers("", std::to_string(bits), bits / 8);
    }
    check_types<std::int8_t>({"char", "schar", "uchar", "int8", "uint8"});
    check_types<std::int16_t>({"short", "ushort", "int16", "uint16"});
    check_types<std::int32_t>({"int", "uint", "int32", "uint32"});
    check_types<std::int64_t>(
        {"long", "ulong", "longlong", "ulonglong", "int64", "uint64", "size", "ptrdiff"});
    check_type<float>("float");
    check_type<double>("double");
    check_type<long double>("longdouble");
}

} // namespace

// shmem-every-call heap|static [PATTERN of calls to leave out]
int main(int count, char** arguments) {
    int level = 0;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &level);
    target = shmem_n_pes() - 1;
    left_out = count > 2 ? arguments[2] : left_out;
    area = count > 1 && std::string(arguments[1]) == "static"
               ? static_area.data()
               : static_cast<unsigned char*>(shmem_malloc(area_bytes));
    if (shmem_my_pe() == 0) {
        check_all();
    }
    shmem_finalize();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
