/* What the wrappers of GCC's OpenMP interface share. Each is a row of a table: a name, the number
 * of its arguments, and which of a few forms it has. All arguments and results fit a word. */
#ifndef PSC_MONITOR_OPENMP_GOMP_H
#define PSC_MONITOR_OPENMP_GOMP_H

#include "monitor/core/next.h"
#include "monitor/openmp/team.h"

#define PSC_WORDS_0(type)
#define PSC_WORDS_1(type) type a1
#define PSC_WORDS_2(type) PSC_WORDS_1(type), type a2
#define PSC_WORDS_3(type) PSC_WORDS_2(type), type a3
#define PSC_WORDS_4(type) PSC_WORDS_3(type), type a4
#define PSC_WORDS_5(type) PSC_WORDS_4(type), type a5
#define PSC_WORDS_6(type) PSC_WORDS_5(type), type a6
#define PSC_WORDS_7(type) PSC_WORDS_6(type), type a7
#define PSC_WORDS_8(type) PSC_WORDS_7(type), type a8
#define PSC_WORDS_9(type) PSC_WORDS_8(type), type a9
#define PSC_WORDS_10(type) PSC_WORDS_9(type), type a10
#define PSC_WORDS_11(type) PSC_WORDS_10(type), type a11

/* The linker gathers the symbols of all rows, so that they can be looked up beforehand. */
#define PSC_GOMP_SYMBOL(function)                                                                  \
    static struct psc_symbol function##_symbol                                                     \
        __attribute__((section("psc_gomp_symbols"), used, aligned(8))) = {.name = #function}

/* The head of a wrapper. In its body, PSC_GOMP_NEXT(function, words, caller) passes the call on. */
#define PSC_GOMP(function, words)                                                                  \
    PSC_GOMP_SYMBOL(function);                                                                     \
    PSC_EXPORT PSC_HOT uintptr_t function(PSC_WORDS_##words(uintptr_t))

#define PSC_GOMP_NEXT(function, words, caller)                                                     \
    ((uintptr_t(*)(PSC_WORDS_##words(uintptr_t)))psc_gomp_next(&function##_symbol, caller))(       \
        PSC_WORDS_##words())

#define PSC_CALLER __builtin_return_address(0)

/* A process can have several copies of the runtime, as Python's packages bring their own. */
static inline void *psc_gomp_next(struct psc_symbol *symbol, const void *caller)
{
    void *next = psc_next_shared(symbol);

    if (PSC_UNLIKELY(!next))
        next = psc_next_for(symbol, (const void *)(psc_code_of(caller, 0) & PSC_CODE_ADDRESS));
    return next;
}

/* Set while a wrapper starts a region, which LLVM's runtime would announce a second time. */
PSC_SHARED _Thread_local bool psc_gomp_is_forking __attribute__((tls_model("initial-exec")));

#endif
