// The preloads' assembly: thunks, and calls on another stack or thread. It is all part of the
// library's file, so no code is written at run time.
#include "spank/preload/machine.hpp"

#include "spank/preload/binding.hpp"

#include <sched.h>

namespace fathom::preload {

static_assert(sizeof(Binding) == 64 && offsetof(Binding, entry) == 0 &&
              offsetof(Binding, lazy.slot) == 32 && offsetof(Binding, lazy.got) == 40 &&
              offsetof(Binding, lazy.index) == 48);

// Those of pthread_create, since Valgrind and QEMU know no others.
#define FATHOM_THREAD_FLAGS 0x350f00
static_assert(FATHOM_THREAD_FLAGS ==
              (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
               CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID));

#define FATHOM_TEXT(value) #value
#define FATHOM_CONSTANT(name, value) asm(".set " #name ", " FATHOM_TEXT(value))
FATHOM_CONSTANT(.Lthunk_count, FATHOM_THUNK_COUNT);
FATHOM_CONSTANT(.Lthread_flags, FATHOM_THREAD_FLAGS);

asm(R"(
    .macro fathom_function name
    .pushsection .text.\name, "ax", %progbits
    .globl \name
    .hidden \name
    .type \name, %function
    .balign 32
\name:
    .cfi_startproc
    .endm

    .macro fathom_end name
    .cfi_endproc
    .size \name, . - \name
    .popsection
    .endm
)");

#if defined(__x86_64__)
asm(R"(
fathom_function fathom_thunks
    .set .Loffset, 0
    .rept .Lthunk_count
    lea fathom_bindings + .Loffset(%rip), %r11
    movq %r11, %xmm0
    jmp *(%r11)
    .balign 16
    lea fathom_bindings + .Loffset(%rip), %r11
    jmp .Lresolve
    .balign 16
    .set .Loffset, .Loffset + 64
    .endr
.Lresolve:
    pushq 48(%r11)
    .cfi_adjust_cfa_offset 8
    mov 40(%r11), %r11
    pushq 8(%r11)
    .cfi_adjust_cfa_offset 8
    jmp *16(%r11)
fathom_end fathom_thunks

fathom_function fathom_call_on_stack
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret
fathom_end fathom_call_on_stack

fathom_function fathom_call_in_thread
    mov %rdi, %r8
    mov %rsi, %r9
    mov %rdx, %rsi
    lea -8(%rsp), %rdx              # the thread's id, until it ends
    mov %rdx, %r10
    mov $.Lthread_flags, %edi
    mov $56, %eax                   # clone
    syscall
    test %rax, %rax
    jz 3f
    js 2f
    mov %rdx, %rdi
    xor %esi, %esi
    xor %r10d, %r10d
1:  mov $202, %eax                  # futex, to wait
    mov (%rdi), %edx
    test %edx, %edx
    jz 2f
    syscall
    jmp 1b
2:  setns %al
    ret
3:  .cfi_undefined %rip
    mov %r8, %rdi
    call *%r9
    xor %edi, %edi
    mov $60, %eax                   # exit
    syscall
fathom_end fathom_call_in_thread
)");
#elif defined(__aarch64__)
asm(R"(
fathom_function fathom_thunks
    .set .Loffset, 0
    .rept .Lthunk_count
    adrp x16, fathom_bindings + .Loffset
    add x16, x16, :lo12:fathom_bindings + .Loffset
    b .Lenter
    nop
    adrp x16, fathom_bindings + .Loffset
    add x16, x16, :lo12:fathom_bindings + .Loffset
    b .Lresolve
    nop
    .set .Loffset, .Loffset + 64
    .endr
.Lenter:
    fmov d0, x16
    ldar x17, [x16]
    br x17
.Lresolve:
    ldp x17, x16, [x16, 32]
    stp x17, x30, [sp, -16]!
    .cfi_adjust_cfa_offset 16
    ldr x17, [x16, 16]!
    br x17
fathom_end fathom_thunks

fathom_function fathom_call_on_stack
    stp x29, x30, [sp, -16]!
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    .cfi_def_cfa_register x29
    mov sp, x2
    blr x1
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
fathom_end fathom_call_on_stack

fathom_function fathom_call_in_thread
    sub sp, sp, 16                  // the thread's id, until it ends
    .cfi_adjust_cfa_offset 16
    mov x9, x0
    mov x10, x1
    mov x1, x2
    mov x2, sp
    mov x4, sp
    mov x0, .Lthread_flags & 0xffff
    movk x0, .Lthread_flags >> 16, lsl 16
    mov x8, 220                     // clone
    svc 0
    cmp x0, 0
    b.eq 3f
    cset w9, gt
    b.lt 2f
    mov x1, 0
    mov x3, 0
    mov x8, 98                      // futex, to wait
1:  mov x0, sp
    ldar w2, [x0]
    cbz w2, 2f
    svc 0
    b 1b
2:  mov w0, w9
    add sp, sp, 16
    .cfi_adjust_cfa_offset -16
    ret
3:  .cfi_undefined x30
    mov x0, x9
    blr x10
    mov x0, 0
    mov x8, 93                      // exit
    svc 0
fathom_end fathom_call_in_thread
)");
#endif

} // namespace fathom::preload
