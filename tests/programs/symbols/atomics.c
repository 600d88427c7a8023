/* Prints the addresses of instructions in its file: whether a sample there is to be blamed on an
 * atomic operation, the address, and where the function starts. */
#include <stdio.h>

extern const char __executable_start[];

/* Each entry of the table is the distance to an instruction, and the verdict. */
#define AT(verdict, instruction)                                                                   \
    ".pushsection .rodata.marks\n.long 1f - ., " #verdict "\n.popsection\n1: " instruction "\n"

extern const int marks[], marks_end[];
void marked(void);
long counter;

// clang-format off
__asm__(".pushsection .rodata.marks, \"a\"\n.balign 4\nmarks:\n.popsection\n"
        ".pushsection .text\nmarked: .cfi_startproc\n"
        AT(0, "mov $1, %eax")
        AT(1, "lock addl $1, (%rdi)")
        AT(1, "add $1, %eax")
        AT(0, "movl $0x0701f000, %ecx") /* its last bytes read as a locked addition */
        AT(0, "xchg %rbx, %rcx")
        AT(0, "xchg %eax, %ecx")
        AT(1, "xchg %eax, (%rdi)")
        AT(1, "nop")
        AT(0, "cmpxchg %rcx, (%rdi)")
        AT(0, "3: mov counter(%rip), %rax")
        AT(1, "inc %rdx") /* waits for that load */
        AT(0, "inc %rdx")
        AT(1, "2: lea 1(%rax), %rcx")
        AT(1, "lock cmpxchg %rcx, counter(%rip)")
        AT(1, "je 3b")
        AT(1, "jmp 2b")
        AT(0, "ret")
        ".cfi_endproc\n.popsection\n"
        ".pushsection .rodata.marks\nmarks_end:\n.popsection\n");
// clang-format on

int main(void)
{
    for (const int *mark = marks; mark < marks_end; mark += 2)
        printf("%d %td %td\n", mark[1], (const char *)mark + mark[0] - __executable_start,
               (const char *)marked - __executable_start);
    return 0;
}
