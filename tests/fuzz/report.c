/* The input is a report file. It is refused with a reason, or else shown in every format. */
#include "report/xml.h"
#include "tests/fuzz/stage.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("fuzzed", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GError) error = NULL;

    g_assert(write(fd, data, size) == (ssize_t)size);
    g_autoptr(psc_report) report = psc_report_load(path, &error);
    close(fd);
    g_assert(!report == (error != NULL));
    if (report)
        stage_put_out(report);
    return 0;
}
