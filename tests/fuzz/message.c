#include "tests/fuzz/message.h"

#include "agents/tree/arena.h"

static void *make_up(struct input *input, const ProtobufCMessageDescriptor *type, GPtrArray *arena);

/* Returns the size of the value. */
static size_t fill_value(struct input *input, const ProtobufCFieldDescriptor *field, void *value,
                         GPtrArray *arena)
{
    ProtobufCBinaryData *bytes = value;

    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        *(void **)value = make_up(input, field->descriptor, arena);
        return sizeof(void *);
    case PROTOBUF_C_TYPE_STRING:
        g_ptr_array_add(arena, *(char **)value = input_text(input));
        return sizeof(char *);
    case PROTOBUF_C_TYPE_BYTES:
        bytes->data = g_bytes_unref_to_data(input_ranks(input), &bytes->len);
        g_ptr_array_add(arena, bytes->data);
        return sizeof *bytes;
    case PROTOBUF_C_TYPE_DOUBLE:
        *(double *)value = input_real(input);
        return sizeof(double);
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_SFIXED64:
        *(uint64_t *)value = input_number(input);
        return sizeof(uint64_t);
    default:
        *(uint32_t *)value = (uint32_t)input_number(input);
        return sizeof(uint32_t);
    }
}

static void fill_list(struct input *input, const ProtobufCFieldDescriptor *field, void *message,
                      GPtrArray *arena)
{
    size_t count = input_choice(input, field->flags & PROTOBUF_C_FIELD_FLAG_PACKED ? 32 : 4);
    char *item = psc_arena_allocate(arena, count, sizeof(ProtobufCBinaryData));

    G_STRUCT_MEMBER(size_t, message, field->quantifier_offset) = count;
    G_STRUCT_MEMBER(void *, message, field->offset) = item;
    while (count-- > 0)
        item += fill_value(input, field, item, arena);
}

static void *make_up(struct input *input, const ProtobufCMessageDescriptor *type, GPtrArray *arena)
{
    void *message = psc_arena_message(arena, type);

    for (unsigned i = 0; i < type->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &type->fields[i];
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            fill_list(input, field, message, arena);
        } else if (field->label == PROTOBUF_C_LABEL_REQUIRED || input_choice(input, 4)) {
            fill_value(input, field, G_STRUCT_MEMBER_P(message, field->offset), arena);
            if (field->quantifier_offset)
                G_STRUCT_MEMBER(protobuf_c_boolean, message, field->quantifier_offset) = true;
        }
    }
    return message;
}

Psc__Frame *make_up_frame(struct input *input, Psc__Frame__ContentCase kind, GPtrArray *arena)
{
    const ProtobufCMessageDescriptor *type = &psc__frame__descriptor;
    const ProtobufCFieldDescriptor *field =
        kind ? protobuf_c_message_descriptor_get_field(type, kind)
             : &type->fields[input_choice(input, type->n_fields)];
    Psc__Frame *frame = psc_arena_message(arena, type);

    frame->content_case = field->id;
    fill_value(input, field, G_STRUCT_MEMBER_P(frame, field->offset), arena);
    return frame;
}
