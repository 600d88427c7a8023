#include "monitor/core/next.h"

#include "monitor/core/loaded.h"

#include <dlfcn.h>
#include <string.h>

/* A definition that came by dlopen holds for one calling object: another may be linked to a
 * different library, such as a serial stand-in for MPI. */
struct route {
    struct route *older;
    const struct psc_symbol *symbol;
    struct psc_object caller;
    void *next;
};

enum {
    ROUTE_LISTS = 256
};
static struct route *_Atomic routes[ROUTE_LISTS];

/* The handle stays open, so that what is remembered of the object stays true. */
static void *lookup_from(const struct psc_object *object, const char *name)
{
    void *handle = *object->name ? dlopen(object->name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle ? dlsym(handle, name) : NULL;

    if (found && !psc_object_holds(psc_object_self(), found))
        return found;
    if (handle)
        dlclose(handle);
    return NULL;
}

/* Before glibc 2.36, RTLD_NEXT takes the oldest version of a symbol. libgomp has two of its locks,
 * which differ in size. */
static void *lookup_global(const char *name)
{
    void *lock = strncmp(name, "omp_set_", 8) == 0 ? dlvsym(RTLD_NEXT, name, "OMP_3.0") : NULL;
    void *first = dlsym(RTLD_NEXT, name);
    struct psc_object holder;

    return psc_object_holding(first, &holder) && psc_object_holds(&holder, lock) ? lock : first;
}

void *psc_lookup(const char *name, const void *caller)
{
    PSC_KEEP_ERRNO;
    void *global = lookup_global(name);
    void *local = NULL;
    struct psc_object from;
    struct psc_object holder;

    /* A library that became global after the caller was loaded came too late to bind it. */
    if (psc_object_holding(caller, &from) &&
        (!psc_object_holding(global, &holder) ||
         (!psc_object_is_initial(&holder) && holder.position > from.position)))
        local = lookup_from(&from, name);
    dlerror();
    return local ? local : global;
}

void *psc_lookup_variable(const char *name, const void *caller)
{
    void *first = dlsym(RTLD_DEFAULT, name);

    return first ? first : psc_lookup(name, caller);
}

void psc_next_prepare(struct psc_symbol *symbol)
{
    PSC_KEEP_ERRNO;
    void *global = lookup_global(symbol->name);
    struct psc_object holder;

    if (psc_object_holding(global, &holder) && psc_object_is_initial(&holder))
        symbol->next = global;
    dlerror();
}

static void *lookup_anywhere(const char *name)
{
    struct psc_object object;
    void *found = NULL;

    for (unsigned position = 0; !found && psc_object_at(position, &object); position++)
        found = lookup_from(&object, name);
    dlerror();
    return found;
}

static void *add_route(struct route *_Atomic *list, struct psc_symbol *symbol, const void *caller)
{
    PSC_KEEP_ERRNO;

    psc_next_prepare(symbol);
    if (symbol->next)
        return symbol->next;
    void *next = psc_lookup(symbol->name, caller);
    if (!next)
        next = lookup_anywhere(symbol->name);
    struct route *route = next ? psc_allocate(sizeof *route) : NULL;
    if (!route)
        return next;
    *route = (struct route){.older = *list, .symbol = symbol, .next = next};
    /* Code that was compiled at run time lies in no object. */
    if (!psc_object_holding(caller, &route->caller))
        route->caller =
            (struct psc_object){.start = (uintptr_t)caller, .end = (uintptr_t)caller + 1};
    while (!atomic_compare_exchange_weak(list, &route->older, route))
        continue;
    return next;
}

static void *find_route(struct psc_symbol *symbol, const void *caller)
{
    struct route *_Atomic *list = &routes[(uintptr_t)symbol / sizeof *symbol % ROUTE_LISTS];

    for (const struct route *route = *list; route; route = route->older)
        if (route->symbol == symbol && psc_object_holds(&route->caller, caller))
            return route->next;
    return add_route(list, symbol, caller);
}

void psc_next_prepare_for(struct psc_symbol *symbol, const void *caller)
{
    if (!psc_next_shared(symbol))
        find_route(symbol, caller);
}

static int fail(void)
{
    return 1;
}

void *psc_next_for(struct psc_symbol *symbol, const void *caller)
{
    void *next = find_route(symbol, caller);

    if (!next)
        psc_warn_once("%s was called, but no loaded library has it", symbol->name);
    return next ? next : (void *)fail;
}
