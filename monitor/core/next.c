#include "monitor/core/next.h"

#include "monitor/core/dynamic.h"
#include "monitor/core/loaded.h"

#include <dlfcn.h>
#include <string.h>

/* A definition that came by dlopen holds for one calling object: another may be linked to a
 * different library, such as a serial stand-in for MPI. */
struct route {
    struct route *older;
    const struct psc_symbol *_Atomic symbol; /* NULL once either end is unloaded */
    struct psc_object caller;
    void *next;
};

enum {
    ROUTE_LISTS = 256
};
static struct route *_Atomic routes[ROUTE_LISTS];

static int close_handle(void *handle)
{
    static struct psc_symbol symbol = {.name = "dlclose"};

    if (!symbol.next)
        symbol.next = dlsym(RTLD_NEXT, symbol.name);
    return ((int (*)(void *))symbol.next)(handle);
}

static bool is_loaded(const struct route *route)
{
    struct psc_object object;

    return psc_object_holding(route->next, &object) &&
           psc_object_holding((const void *)route->caller.start, &object) &&
           object.start == route->caller.start && object.end == route->caller.end;
}

/* Another object may come to lie where the closed one was, or the same with another runtime. */
PSC_EXPORT int dlclose(void *handle)
{
    int result = close_handle(handle);

    for (size_t list = 0; list < ROUTE_LISTS; list++)
        for (struct route *route = routes[list]; route; route = route->older)
            if (route->symbol && !is_loaded(route))
                route->symbol = NULL;
    return result;
}

static void *lookup_from(const struct psc_object *object, const char *name)
{
    void *handle = *object->name ? dlopen(object->name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle ? dlsym(handle, name) : NULL;

    if (handle)
        close_handle(handle);
    return psc_object_holds(psc_object_self(), found) ? NULL : found;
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

static bool is_initial(const void *function)
{
    struct psc_object holder;

    return psc_object_holding(function, &holder) && psc_object_is_initial(&holder);
}

void psc_next_prepare(struct psc_symbol *symbol)
{
    PSC_KEEP_ERRNO;
    void *global = lookup_global(symbol->name);

    if (is_initial(global))
        symbol->next = global;
    dlerror();
}

static void *lookup_anywhere(const char *name)
{
    PSC_KEEP_ERRNO;
    struct psc_object object;
    void *found = NULL;

    for (unsigned position = 0; !found && psc_object_at(position, &object); position++)
        found = lookup_from(&object, name);
    dlerror();
    return found;
}

/* The loader is asked only if there is a choice: it waits for any dlopen in progress, whose
 * constructor may be waiting for this thread. */
static void *choose(const char *name, const void *caller)
{
    void *next = psc_dynamic_sole_function(name);

    return next ? next : psc_lookup(name, caller);
}

static struct route *_Atomic *routes_of(const struct psc_symbol *symbol)
{
    return &routes[(uintptr_t)symbol / sizeof *symbol % ROUTE_LISTS];
}

static void *add_route(struct psc_symbol *symbol, const void *caller, void *next)
{
    struct route *_Atomic *list = routes_of(symbol);

    if (is_initial(next)) {
        symbol->next = next;
        return next;
    }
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

void *psc_next_routed(const struct psc_symbol *symbol, const void *caller)
{
    for (const struct route *route = *routes_of(symbol); route; route = route->older)
        if (route->symbol == symbol && psc_object_holds(&route->caller, caller))
            return route->next;
    return NULL;
}

static void *find_route(struct psc_symbol *symbol, const void *caller)
{
    void *next = psc_next_routed(symbol, caller);

    return next ? next : add_route(symbol, caller, choose(symbol->name, caller));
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
        next = add_route(symbol, caller, lookup_anywhere(symbol->name));
    if (!next)
        psc_warn_once("%s was called, but no loaded library has it", symbol->name);
    return next ? next : (void *)fail;
}
