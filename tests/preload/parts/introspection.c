// Verbs that do what profilers and tracers do: list objects, unwind, and rewrite the GOT.
#include "actor.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

extern char __ehdr_start[] __attribute__((visibility("hidden")));

static int add_name(struct dl_phdr_info* object, size_t size, void* sum) {
    const char* name = basename(object->dlpi_name);
    if (!is(name, "variance_probe.so") && !is(name, "libfathom_shmem.so")) {
        *(long*)sum += mix_text(0, name);
    }
    return size == 0;
}

// A preload must neither load a library nor keep one loaded.
VERB(objects) {
    long sum = 0;
    dl_iterate_phdr(add_name, &sum);
    return sum;
}

static _Unwind_Reason_Code keep_address(struct _Unwind_Context* frame, void* outermost) {
    if (_Unwind_GetIP(frame) != 0) {
        *(_Unwind_Ptr*)outermost = _Unwind_GetIP(frame);
    }
    return _URC_NO_REASON;
}

// Returns the outermost frame's place in its page.
VERB(unwind) {
    _Unwind_Ptr outermost = 0;
    _Unwind_Backtrace(keep_address, &outermost);
    return (long)(outermost % 4096);
}

static bool is_writable(void* address) {
    const struct iovec word = {address, sizeof(long)};
    return process_vm_writev(gettid(), &word, 1, &word, 1, 0) > 0;
}

// RELRO protects this page, with the GOT.
VERB(relro) {
    return is_writable(_DYNAMIC);
}

static ElfW(Addr) dynamic_entry(ElfW(Sxword) tag) {
    const ElfW(Dyn)* entry = _DYNAMIC;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
        ++entry;
    }
    return entry->d_un.d_ptr;
}

typedef int (*Close)(int);

static Close* slot_of(const char* name) {
    const ElfW(Rela)* slots = (ElfW(Rela)*)dynamic_entry(DT_JMPREL);
    const ElfW(Sym)* symbols = (ElfW(Sym)*)dynamic_entry(DT_SYMTAB);
    char* base = ((ElfW(Ehdr)*)__ehdr_start)->e_type == ET_DYN ? __ehdr_start : NULL;
    for (size_t index = 0; index < dynamic_entry(DT_PLTRELSZ) / sizeof *slots; ++index) {
        const ElfW(Word) offset = symbols[ELF64_R_SYM(slots[index].r_info)].st_name;
        if (is((char*)dynamic_entry(DT_STRTAB) + offset, name)) {
            return (Close*)((ElfW(Addr))base + slots[index].r_offset);
        }
    }
    return NULL;
}

static Close close_before;

static int traced_close(int file) {
    answer("traced close", 0);
    return close_before(file);
}

// Takes this object's slot for close, and passes calls on to what was in it.
VERB(trace_close) {
    Close* slot = slot_of("close");
    if (!slot || close_before) {
        return 0;
    }
    close(-1);
    void* page = (void*)((long)slot & -getpagesize());
    const bool was_writable = is_writable((void*)slot);
    mprotect(page, 1, PROT_READ | PROT_WRITE);
    close_before = *slot;
    *slot = traced_close;
    return was_writable || mprotect(page, 1, PROT_READ) == 0;
}
