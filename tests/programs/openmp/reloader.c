/* usage: reloader LIBRARY... Loads each in turn, and closes those whose name follows a "+". */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        int closes = argv[i][0] == '+';
        void *library = dlopen(argv[i] + closes, RTLD_NOW | RTLD_LOCAL);
        if (!library || (closes && dlclose(library) != 0)) {
            fprintf(stderr, "%s\n", dlerror());
            return 2;
        }
    }
}
