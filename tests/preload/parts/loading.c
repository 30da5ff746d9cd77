// Verbs that load libraries and ask the loader about symbols.
#include "actor.h"
#include "operands.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

static void* handle_named(const char* word) {
    if (is(word, "default")) {
        return RTLD_DEFAULT;
    }
    return is(word, "next") ? RTLD_NEXT : STAGE->handles[number(word)];
}

static int flags_in(const char* word) {
    return (strstr(word, "now") ? RTLD_NOW : RTLD_LAZY) |
           (strstr(word, "global") ? RTLD_GLOBAL : RTLD_LOCAL) |
           (strstr(word, "deepbind") ? RTLD_DEEPBIND : 0) |
           (strstr(word, "noload") ? RTLD_NOLOAD : 0) |
           (strstr(word, "nodelete") ? RTLD_NODELETE : 0);
}

static void* load(const char* file, const char* flags) {
    if (strstr(flags, "apart")) {
        return dlmopen(LM_ID_NEWLM, file, flags_in(flags));
    }
    return strstr(flags, "base") ? dlmopen(LM_ID_BASE, file, flags_in(flags))
                                 : dlopen(file, flags_in(flags));
}

static void note_owner(const char* name, void* address) {
    Dl_info owner = {0};
    dladdr(address, &owner);
    note(name, owner.dli_fname, (char*)address - (char*)owner.dli_fbase);
}

long compare_addresses(const Step* step, const char* name, void* in_code, void* in_data) {
    if (!is(step->word[1], "loader")) {
        const bool is_same = in_code == STAGE->kept_address;
        STAGE->kept_address = is(step->word[1], "keep") ? in_code : NULL;
        return (in_code == in_data) + 2 * (is_same && is(step->word[1], "kept"));
    }
    note_owner(name, in_code);
    note_owner(name, in_data);
    return (in_code == in_data) + 2 * (in_code == dlsym(RTLD_DEFAULT, name));
}

// load FILE FLAGS HANDLE
VERB(load) {
    return (STAGE->handles[number(step->word[3])] = load(step->word[1], step->word[2])) != NULL;
}

// unload HANDLE
VERB(unload) {
    void* handle = handle_named(step->word[1]);
    STAGE->handles[number(step->word[1])] = NULL;
    return handle ? dlclose(handle) : -1;
}

// visit FILE FLAGS ( STEPS ): loads an actor just for these steps.
VERB(visit) {
    void* handle = load(step->word[1], step->word[2]);
    if (!handle) {
        return -1;
    }
    const long digest = ((Performer)dlsym(handle, "enter"))(step->block[0]);
    return mix(digest, dlclose(handle));
}

// Takes the room that an unloaded library has left, so that it comes back elsewhere.
VERB(fill_gaps) {
    long failures = 0;
    for (int count = 0; count < 12; ++count) {
        failures +=
            mmap(NULL, 1 << 15, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
    }
    return failures;
}

static int perform_and_stop(struct dl_phdr_info* object, size_t size, void* block) {
    perform(block);
    return object != NULL && size > 0;
}

// among_objects ( STEPS ): while the loader holds its list of objects.
VERB(among_objects) {
    return dl_iterate_phdr(perform_and_stop, (void*)step->block[0]);
}

VERB(dlerror) {
    note("dlerror", dlerror(), 0);
    return 0;
}

// dlsym NAME HANDLE [VERSION]
VERB(dlsym) {
    void* handle = handle_named(step->word[2]);
    void* address =
        step->word[3] ? dlvsym(handle, step->word[1], step->word[3]) : dlsym(handle, step->word[1]);
    note_owner(step->word[1], address);
    return address != NULL;
}

// call_found NAME HANDLE: for functions of the stand-ins.
VERB(call_found) {
    int (*function)(PARAMETERS(13)) = dlsym(handle_named(step->word[2]), step->word[1]);
    if (function) {
        function(OPERANDS(13));
    }
    return function != NULL;
}
