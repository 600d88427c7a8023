#include "monitor/core/loaded.h"

#include <pthread.h>

struct search {
    const void *address; /* or NULL, to go by position */
    unsigned position, seen;
    struct psc_object *object;
};

static pthread_once_t surveyed = PTHREAD_ONCE_INIT;
static struct psc_object self;
static unsigned initial_objects;

struct psc_object psc_object_describe(const struct dl_phdr_info *info)
{
    struct psc_object object = {info->dlpi_name, info->dlpi_addr, UINT64_MAX, 0, 0};

    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        uint64_t start = object.bias + part->p_vaddr;
        if (part->p_type == PT_LOAD && start < object.start)
            object.start = start;
        if (part->p_type == PT_LOAD && start + part->p_memsz > object.end)
            object.end = start + part->p_memsz;
    }
    return object;
}

static int visit(struct dl_phdr_info *info, size_t size, void *context)
{
    struct search *search = context;

    (void)size;
    *search->object = psc_object_describe(info);
    search->object->position = search->seen++;
    return search->address ? psc_object_holds(search->object, search->address)
                           : search->object->position == search->position;
}

bool psc_object_holding(const void *address, struct psc_object *object)
{
    return address &&
           dl_iterate_phdr(visit, &(struct search){.address = address, .object = object});
}

bool psc_object_at(unsigned position, struct psc_object *object)
{
    return dl_iterate_phdr(visit, &(struct search){.position = position, .object = object});
}

static void survey(void)
{
    struct psc_object last = {0};

    psc_object_holding(&self, &self);
    psc_object_at(UINT32_MAX, &last);
    initial_objects = last.position + 1;
}

/* Another library's constructor may call MPI before this one runs, hence the once. */
static __attribute__((constructor)) void survey_once(void)
{
    pthread_once(&surveyed, survey);
}

const struct psc_object *psc_object_self(void)
{
    survey_once();
    return &self;
}

bool psc_object_is_initial(const struct psc_object *object)
{
    survey_once();
    return object->position < initial_objects;
}
