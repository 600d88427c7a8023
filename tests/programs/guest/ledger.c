#include "tests/programs/guest/ledger.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct entry {
    const char *call, *file;
    int line;
    long count, bytes;
};

int rank, ranks, next, previous;
__thread int ledger_thread;

/* Per thread, since a lock here would hide races in the tool. */
static __thread struct entry entries[512];
static __thread int entry_count;

int ledger_enter(int result, const char *call, const char *file, int line, long bytes)
{
    struct entry *entry = entries, *end = entries + entry_count;

    while (entry < end && (entry->line != line || entry->call != call || entry->file != file))
        entry++;
    if (entry == end) {
        CHECK(++entry_count <= LENGTH(entries));
        *entry = (struct entry){.call = call, .file = file, .line = line};
    }
    entry->count++;
    entry->bytes = bytes == UNSTATED || entry->bytes == UNSTATED ? UNSTATED : entry->bytes + bytes;
    return result;
}

void ledger_check(bool holds, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: check failed on rank %d\n", file, line, rank);
    _exit(1);
}

void ledger_save(void)
{
    char name[32];

    snprintf(name, sizeof name, "ledger.%d", getpid());
    FILE *file = fopen(name, "a");
    CHECK(file && setvbuf(file, NULL, _IOLBF, BUFSIZ) == 0);
    for (const struct entry *entry = entries; entry < entries + entry_count; entry++)
        fprintf(file,
                "{\"call\":\"%s\",\"file\":\"%s\",\"line\":%d,\"thread\":%d,"
                "\"count\":%ld,\"bytes\":%ld}\n",
                entry->call, entry->file, entry->line, ledger_thread, entry->count, entry->bytes);
    CHECK(fclose(file) == 0);
    entry_count = 0;
}

void say(const char *format, ...)
{
    char text[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDOUT_FILENO, "rank %d: %s\n", rank, text);
}

int datum(int owner, int index)
{
    return 1000 * (owner + 1) + index;
}

void fill(int *buffer, int count)
{
    for (int i = 0; i < count; i++)
        buffer[i] = datum(rank, i);
}

bool came_from(int owner, int first_index, const int *buffer, int count)
{
    for (int i = 0; i < count; i++)
        if (buffer[i] != datum(owner, first_index + i))
            return false;
    return true;
}

static void start_mpi(void)
{
#ifdef THREAD_LEVEL
    int level;

    CALL(MPI_Init_thread, NULL, NULL, THREAD_LEVEL, &level);
    CHECK(level >= THREAD_LEVEL);
#else
    int started;

    MPI_Initialized(&started);
    if (!started)
        CALL(MPI_Init, NULL, NULL);
#endif
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
}

static void run_mode(const char *name)
{
    const struct mode *mode = modes;

    while (mode->name && strcmp(mode->name, name) != 0)
        mode++;
    CHECK(mode->name != NULL);
    mode->run();
    say("%s done", name);
}

int main(int argc, char **argv)
{
    start_mpi();
    for (int i = 1; i < argc; i++)
        run_mode(argv[i]);
    CALL(MPI_Finalize, );
    ledger_save();
    return 0;
}
