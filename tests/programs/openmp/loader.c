/* usage: loader [LIBRARY [FUNCTION]]. Has no OpenMP runtime itself, and keeps the library's local.
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argc > 1 ? argv[1] : NULL, RTLD_NOW | RTLD_LOCAL);
    void (*function)(void) = library && argc > 2 ? dlsym(library, argv[2]) : NULL;

    if (!library || (argc > 2 && !function)) {
        fprintf(stderr, "%s\n", dlerror());
        return 2;
    }
    if (function)
        function();
    puts("loaded");
}
