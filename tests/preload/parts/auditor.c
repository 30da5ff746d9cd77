// For LD_AUDIT: binds one function of MPI to a definition of its own.
#include "stage.h"

#include <link.h>

static int audited_test(void) {
    return 42;
}

unsigned la_version(unsigned version) {
    return version;
}

unsigned la_objopen(struct link_map* object, Lmid_t space, uintptr_t* cookie) {
    (void)object, (void)space, (void)cookie;
    return LA_FLG_BINDTO | LA_FLG_BINDFROM;
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned index, uintptr_t* from, uintptr_t* to,
                       unsigned* flags, const char* name) {
    (void)index, (void)from, (void)to, (void)flags;
    return is(name, "MPI_Test") ? (uintptr_t)audited_test : symbol->st_value;
}
