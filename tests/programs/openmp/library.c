/* A library that brings its own OpenMP runtime. With AT_LOAD, it works while it is being loaded. */
#include "planted.h"

#ifdef AT_LOAD
__attribute__((constructor))
#endif
void solve(void)
{
    uneven_region(2);
}
