#include "tests/fuzz/message.h"

#include "agents/tree/arena.h"
#include "agents/tree/delay.h"
#include "agents/tree/summary_wire.h"

static void *make_up(struct input *input, const ProtobufCMessageDescriptor *type, GPtrArray *arena);

/* Findings, delays and passes refer to each other by place, so most come from a few. */
static const struct psc_place *common_place(struct input *input)
{
    static struct psc_place places[3];
    unsigned index = input_choice(input, G_N_ELEMENTS(places));

    places[index] = (struct psc_place){.call = psc_intern("MPI_Recv"),
                                       .function = psc_intern(index ? "solve" : "refine"),
                                       .line = index};
    return &places[index];
}

static uint64_t make_up_word(struct input *input, const ProtobufCFieldDescriptor *field)
{
    if (strstr(field->name, "site") && input_choice(input, 4))
        return psc_delay_site(common_place(input), PSC_METRIC_LATE_SENDER);
    return input_number(input);
}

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
    case PROTOBUF_C_TYPE_FLOAT:
        *(float *)value = (float)input_real(input);
        return sizeof(float);
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_SFIXED64:
        *(uint64_t *)value = make_up_word(input, field);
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
    if (type == &psc__place__descriptor && input_choice(input, 4))
        return psc_wire_pack_place(common_place(input), arena);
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
