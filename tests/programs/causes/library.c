/* Built twice: as a library that ranks.c links, and as one that it opens. */
#include "work.h"

void REFINE(double units)
{
    COMPUTE(units);
}
