/* A preload that holds the first rename of a report until the file "stalled" is removed. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int rename(const char *old, const char *new)
{
    if (strstr(new, ".psc") && access(new, F_OK) != 0) {
        close(creat("stalled", 0600));
        while (access("stalled", F_OK) == 0)
            usleep(10000);
    }
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}
