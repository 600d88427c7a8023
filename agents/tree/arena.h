/* Memory for the parts of a message, all freed at once. */
#ifndef PSC_AGENTS_TREE_ARENA_H
#define PSC_AGENTS_TREE_ARENA_H

#include "common/rankset.h"

#include <protobuf-c/protobuf-c.h>

/* Free it with g_ptr_array_unref. */
static inline GPtrArray *psc_arena_create(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* Zeroed room for `count` things. */
static inline void *psc_arena_allocate(GPtrArray *arena, size_t count, size_t size)
{
    void *memory = g_malloc0_n(count, size);

    g_ptr_array_add(arena, memory);
    return memory;
}

/* An array for a repeated field of messages. */
static inline void *psc_arena_list(GPtrArray *arena, size_t count)
{
    return psc_arena_allocate(arena, count, sizeof(void *));
}

static inline void *psc_arena_message(GPtrArray *arena, const ProtobufCMessageDescriptor *type)
{
    void *message = psc_arena_allocate(arena, 1, type->sizeof_message);

    protobuf_c_message_init(type, message);
    return message;
}

static inline ProtobufCBinaryData psc_arena_ranks(GPtrArray *arena, const struct psc_rankset *ranks)
{
    ProtobufCBinaryData data = {0};

    data.data = g_bytes_unref_to_data(psc_rankset_encode(ranks), &data.len);
    g_ptr_array_add(arena, data.data);
    return data;
}

#endif
