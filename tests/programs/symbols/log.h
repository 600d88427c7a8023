/* Programs that say where their MPI calls are. They link log.c, which stands in for MPI. */
#ifndef PSC_TESTS_SYMBOLS_LOG_H
#define PSC_TESTS_SYMBOLS_LOG_H

#ifdef __cplusplus
extern "C" {
#endif

/* The next MPI call should be found at this line of this function. */
void expect(const char *function, int line);

/* Keeps the call before it from being a tail call, and differs from every other use. */
#define GO_ON() __asm__ volatile("" ::"r"(__LINE__))
#define NEXT_LINE_IN(function) expect(function, __LINE__ + 1)
#define NOT_INLINED __attribute__((noinline))
#define INLINED __attribute__((always_inline)) inline

void end_in_other_unit(void);

#ifdef __cplusplus
}
#endif

#endif
