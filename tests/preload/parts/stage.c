// Reads the script, and writes the program's output, without any function that a preload wraps.
#include "stage.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static const Step* parse_block(char** rest) {
    const Step* first = NULL;
    const Step** link = &first;
    for (char* word = strsep(rest, " "); word && !is(word, ")"); word = strsep(rest, " ")) {
        Step* step = &STAGE->steps[STAGE->step_count++];
        for (int words = 0; !is(word, ";"); word = strsep(rest, " ")) {
            if (is(word, "(")) {
                step->block[step->block_count++] = parse_block(rest);
            } else {
                step->word[words++] = word;
            }
        }
        *link = step;
        link = &step->next;
    }
    return first;
}

void open_stage(void) {
    static bool is_open;
    if (is_open) {
        return;
    }
    is_open = true;
    const int callers_errno = errno;
    if (mmap(STAGE, sizeof(Stage), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == STAGE) {
        char* rest = STAGE->text;
        const char* script = getenv("SCRIPT");
        memccpy(rest, script ? script : ")", '\0', sizeof STAGE->text - 1);
        STAGE->script = parse_block(&rest);
        STAGE->first_libc = gnu_get_libc_version();
        for (int index = 0; index < 16; ++index) {
            STAGE->operands[index] = index;
        }
    }
    errno = callers_errno;
}

const Step* cue_named(const char* verb, const char* word) {
    const Step* step = STAGE->script;
    while (step && !(is(step->word[0], verb) && is(step->word[1], word))) {
        step = step->next;
    }
    return step ? step->block[0] : NULL;
}

// The libc of another namespace does not tell the first one of its threads.
bool may_start_threads(void) {
    return STAGE->first_libc == gnu_get_libc_version();
}

bool is(const char* word, const char* other) {
    while (*word && *word == *other) {
        ++word;
        ++other;
    }
    return *word == *other;
}

// Of the digits in the word, so that "actor07" is 7.
long number(const char* word) {
    long value = 0;
    for (; *word; ++word) {
        value = *word >= '0' && *word <= '9' ? value * 10 + *word - '0' : value;
    }
    return value;
}

long mix(long digest, long value) {
    return (long)(((unsigned long)digest * 8191 + (unsigned long)value) % 999983);
}

long mix_text(long digest, const char* text) {
    while (*text) {
        digest = mix(digest, *text++);
    }
    return digest;
}

// Apart, so that its buffer is not on the stack of a quiet program.
__attribute__((noinline)) static void write_line(const char* what, const char* text, long value) {
    char line[400];
    char* end = line;
    const char* words[] = {identity, what, text ? text : "(null)"};
    for (int index = 0; index < 3; ++index) {
        for (const char* letter = words[index]; *letter && end < line + 360; ++letter) {
            *end++ = *letter;
        }
        *end++ = ' ';
    }
    *end = '-';
    end += value < 0;
    const long size = labs(value);
    long unit = 1;
    while (size / unit >= 10) {
        unit *= 10;
    }
    for (; unit > 0; unit /= 10) {
        *end++ = (char)('0' + size / unit % 10);
    }
    *end++ = '\n';
    const int callers_errno = errno;
    syscall(SYS_write, STDOUT_FILENO, line, end - line);
    errno = callers_errno;
}

void note(const char* what, const char* text, long value) {
    if (STAGE->quiet == 0) {
        write_line(what, text, value);
    }
}

long answer(const char* function, long arguments) {
    open_stage();
    const long result = mix_text(mix_text(arguments, function), identity);
    STAGE->answers += result;
    note("answers", function, arguments);
    const Cue cue = STAGE->during_call;
    if (cue.performer) {
        STAGE->during_call.performer = NULL;
        cue.performer(cue.block);
    }
    return result;
}
