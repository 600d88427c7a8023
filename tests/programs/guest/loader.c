/* A host without MPI, as an interpreter is. Opens each library RTLD_LOCAL and runs its main with
 * the mode "ring". An argument --init calls the next library's MPI_Init through its handle first,
 * as Julia does, which no preload can see. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int run_library(char *path, bool initialise)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    int (*init)(int *, char ***) = (int (*)(int *, char ***))dlsym(library, "MPI_Init");
    int (*run)(int, char **) = (int (*)(int, char **))dlsym(library, "main");

    if (initialise && init(NULL, NULL) != 0)
        return 1;
    return run(2, (char *[]){path, "ring", NULL});
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const bool initialise = strcmp(argv[i], "--init") == 0;

        i += initialise;
        if (run_library(argv[i], initialise) != 0)
            return 1;
    }
    return 0;
}
