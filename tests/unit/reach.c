#include "frontend/reach.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static const char *const files[][2] = {
    {"solver", "\177ELF"},
    {"here", "# far\nlocalhost slots=4\r\n\n127.0.0.1:2\n"},
    {"there", "localhost\n  far slots=2 # big\r\n"},
    {"app", "-n 1 ./solver\n-host far -n 1 ./solver\n"},
    {"local.sh", "#!/bin/sh\n# srun ./solver\nmpirun -n $N ./solver -f in; tar -f x # -H far\n"},
    {"list", "#!/bin/sh\ncd x && $MPIRUN $FLAGS -n 2 \\\r\n  --host \"$NODES\" ./solver\n"},
    {"variable", "#!/bin/sh\nexport HYDRA_HOST_FILE=there\nmpiexec ./solver\n"},
    {"step", "for i in 1 2; do time srun ./solver; done\n"},
    {"outer", "#!/bin/sh\n./outer\n./list\n"},
};

static int create_files(void **state)
{
    *state = g_dir_make_tmp(NULL, NULL);
    if (!*state || chdir(*state) < 0)
        return -1;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (!g_file_set_contents(files[i][0], files[i][1], -1, NULL) ||
            chmod(files[i][0], 0700) < 0)
            return -1;
    return 0;
}

static int remove_files(void **state)
{
    g_autofree char *folder = *state;

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        unlink(files[i][0]);
    return rmdir(folder);
}

/* The variables are separated by '|'. */
static struct psc_reach reach_of(const char *text, const char *variables)
{
    g_auto(GStrv) line = NULL;
    g_auto(GStrv) environment = g_strsplit(variables, "|", -1);

    assert_true(g_shell_parse_argv(text, NULL, &line, NULL));
    return psc_reach_of(line, environment);
}

static void expect(bool other_hosts, const char *const (*cases)[2])
{
    for (; **cases; cases++)
        if (reach_of((*cases)[0], (*cases)[1]).other_hosts != other_hosts)
            fail_msg("%s with %s", (*cases)[0], (*cases)[1]);
}

static void sees_other_hosts(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"mpirun -H localhost:2,far:2 ./solver", ""},
        {"time /opt/bin/mpiexec.hydra -launcher sh -genv A b -hosts=far solver", ""},
        {"mpirun --oversubscribe --bind-to core --hostfile there ./solver", ""},
        {"mpiexec -f there ./solver", ""},
        {"mpirun -machinefile not-written-yet ./solver", ""},
        {"mpirun -n 1 ./solver : -host 10.0.0.2 ./solver", ""},
        {"mpirun --mca orte_default_hostfile there ./solver", ""},
        {"mpirun --rankfile ranks ./solver", ""},
        {"mpirun --app app", ""},
        {"env HYDRA_HOST_FILE=there mpiexec ./solver", ""},
        {"srun ./solver", ""},
        {"./list", ""},
        {"./variable", ""},
        {"./outer", ""},
        {"bash step", ""},
        {"sh -ec 'cd x; mpirun -H far ./solver'", ""},
        {"./solver", "OMPI_MCA_orte_default_hostfile=there"},
        {"./solver", "SLURM_JOB_NUM_NODES=2|SLURMD_NODENAME=a"},
        {"./solver", "SLURM_JOB_NUM_NODES=1"},
        {"./solver", "PBS_NODEFILE=there"},
        {"./solver", "LSB_MCPU_HOSTS=localhost 4 far 4"},
        {"./solver", "PE_HOSTFILE=there"},
        {NULL},
    };

    expect(true, cases);
}

static void stays_closed_on_one_host(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"mpirun -n 2 ./solver -f in -H far", "HOSTNAME=far|HYDRA_HOST_FILE="},
        {"mpirun --oversubscribe solver -f in", ""},
        {"mpirun -H localhost:8 ./solver", ""},
        {"mpirun --hostfile here ./solver", ""},
        {"mpirun -H", ""},
        {"./solver -H far step '' caf\xe9", ""},
        {"./local.sh", ""},
        {"srun ./solver", "SLURM_JOB_NUM_NODES=1|SLURMD_NODENAME=a"},
        {"./solver", "PBS_NODEFILE=here|LSB_MCPU_HOSTS=localhost 4"},
        {NULL},
    };
    g_autofree char *own = g_strdup_printf("mpirun -H %s:2 ./solver", g_get_host_name());

    expect(false, cases);
    assert_false(reach_of(own, "").other_hosts);
}

static void tells_where_srun_is(void **state G_GNUC_UNUSED)
{
    assert_true(reach_of("sh step", "").srun_in_script);
    assert_false(reach_of("srun ./solver", "").srun_in_script);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sees_other_hosts),
        cmocka_unit_test(stays_closed_on_one_host),
        cmocka_unit_test(tells_where_srun_is),
    };

    return cmocka_run_group_tests(tests, create_files, remove_files);
}
