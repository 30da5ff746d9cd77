// Verbs that call POSIX's and stdio's functions for IO.
#include "actor.h"

#include <fcntl.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

int __printf_chk(int flag, const char* format, ...);

// More of each kind than travel in registers.
#define FORMAT "%s %d %d %d %d %d %ld %g %g %g %g %g %g %g %g %g %Lg %m\n"
#define VALUES                                                                                     \
    name_for_printing(), 1, 2, 3, 4, 5, 1L << 40, .1, .2, .3, .4, .5, .6, .7, .8, .9, 1.5L

// The libc of another namespace sets up its locale only in the thread that loaded it.
static const char* name_for_printing(void) {
    uselocale(LC_GLOBAL_LOCALE);
    return identity;
}

VERB(close) {
    return close(-1);
}

VERB(read) {
    char bytes[8];
    const struct iovec part = {bytes, 3};
    const int file = open("/dev/zero", O_RDONLY);
    const long digest = mix(read(file, bytes, 5), pread(file, bytes, 7, 1L << 33));
    return mix(digest, readv(file, &part, 1)) + close(file);
}

VERB(bad_write) {
    return write(-1, "", 1);
}

VERB(bad_open) {
    return openat(AT_FDCWD, "/dev/null/none", O_RDONLY);
}

// Leaves the descriptor open. Its mode is a variable argument.
VERB(open) {
    struct stat status = {0};
    const int file = open(P_tmpdir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0510);
    fstat(file, &status);
    return file * 1000L + (status.st_mode & 0777);
}

VERB(write) {
    return write(STDERR_FILENO, "written\n", 8);
}

VERB(printf) {
    return printf(FORMAT, VALUES);
}

VERB(fprintf) {
    return fprintf(stderr, FORMAT, VALUES);
}

VERB(printf_chk) {
    return __printf_chk(1, FORMAT, VALUES);
}

static int print_list(const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int result = vfprintf(stdout, format, values);
    va_end(values);
    return result;
}

VERB(vfprintf) {
    return print_list(FORMAT, VALUES);
}

VERB(puts) {
    return mix(puts(identity), fputs("put\n", stdout)) + (long)fwrite("abc\n", 2, 2, stdout);
}

VERB(fflush) {
    return fflush(stdout);
}

VERB(fopen) {
    char bytes[8];
    FILE* file = fopen("/dev/zero", "r");
    if (!file) {
        return -1;
    }
    const long digest = mix(fileno(file), (long)fread(bytes, 2, 3, file));
    return mix(digest, fgets(bytes, sizeof bytes, file) == bytes) + fclose(file);
}

ADDRESS_VERB(read)
ADDRESS_VERB(close)
ADDRESS_VERB(printf)
ADDRESS_VERB(fclose)
