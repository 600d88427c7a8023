#include "monitor/mpi/launcher.h"

#include "common/clock.h"
#include "common/hash.h"
#include "proto/local.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long number_in(const char *variable)
{
    const char *text = getenv(variable);

    return text ? strtol(text, NULL, 10) : -1;
}

/* Hydra names the job only on its proxies' command lines, which agree up to the proxy's id. */
static uint64_t hydra_job(void)
{
    char path[32];
    char words[1024] = "";
    uint64_t job = 0;

    snprintf(path, sizeof path, "/proc/%d/cmdline", psc_local_peer((int)number_in("PMI_FD")));
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, words, sizeof words - 1);
    close(fd);
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        if (strcmp(word, "--proxy-id") == 0)
            return job;
        if (word != words)
            job = psc_hash_text(job, word);
    }
    return 0;
}

uint64_t psc_launcher_job(int world_size)
{
    /* Pairs of a job's name and of what tells two jobs of that name apart. */
    static const char *const names[] = {
        "PMIX_NAMESPACE", "OMPI_MCA_orte_hnp_uri", "SLURM_STEP_ID", "SLURM_JOB_ID", "PALS_APID",
        "PBS_JOBID",
    };

    if (world_size == 1)
        return psc_hash((uint64_t)getpid(), (uint64_t)psc_now_ns());
    uint64_t job = getenv("PMI_FD") ? hydra_job() : 0;
    /* mpirun in a batch job starts only its remote ranks as a step, so the first clue is kept. */
    for (size_t i = 0; !job && i < sizeof names / sizeof *names; i += 2) {
        const char *name = getenv(names[i]);
        const char *detail = getenv(names[i + 1]);
        if (name)
            job = psc_hash_text(psc_hash_text(i, name), detail ? detail : "");
    }
    return psc_hash(job, (uint64_t)world_size);
}

uint32_t psc_launcher_local_size(int world_size)
{
    long size = number_in("OMPI_COMM_WORLD_LOCAL_SIZE");
    long nodes = number_in("SLURM_STEP_NUM_NODES");

    if (size < 1)
        size = number_in("MPI_LOCALNRANKS");
    if (size < 1 && nodes > 0)
        size = world_size / nodes;
    return size < 1 ? 1 : (uint32_t)size;
}
