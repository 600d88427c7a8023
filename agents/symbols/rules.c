#include "agents/symbols/rules.h"

#include <dwarf.h>

enum {
    MAX_OPERANDS = 16,
    X86_64_PC = 16,
};

/* A rule is a series of DWARF expressions, each followed by one of these. */
enum {
    SET_FRAME_ADDRESS = 256,
    SET_REGISTER,
    SET_RETURN_REGISTER, /* after which nothing follows */
};

struct step {
    uint32_t operation;
    uint32_t column; /* a register's number */
    uint64_t number; /* for SET_RETURN_REGISTER, whether the frame is a signal's */
};

struct machine {
    const struct psc_frame *frame;
    uint64_t frame_address;
    uint64_t operands[MAX_OPERANDS];
    unsigned depth;
    bool has_failed;
};

static void add_step(GArray *steps, uint32_t operation, uint64_t column, uint64_t number)
{
    struct step step = {operation, MIN(column, PSC_STACK_REGISTERS), number};

    g_array_append_val(steps, step);
}

/* Spells the many forms of constants and of registers in one way each. */
static void add_operation(GArray *steps, const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        add_step(steps, DW_OP_constu, 0, op->atom - DW_OP_lit0);
    else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        add_step(steps, DW_OP_constu, 0, op->number);
    else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        add_step(steps, DW_OP_bregx, op->atom - DW_OP_breg0, op->number);
    else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
        add_step(steps, DW_OP_bregx, op->number, op->atom == DW_OP_bregx ? op->number2 : 0);
    else if (op->atom != DW_OP_stack_value)
        add_step(steps, op->atom, 0, op->number);
}

/* Adds how to get the caller's value of a register; false if there is nothing to do for that. */
static bool add_register(GArray *steps, Dwarf_Frame *row, int column, bool *is_unchanged)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops = room;
    size_t count = 0;

    if (dwarf_frame_register(row, column, room, &ops, &count) || !count) {
        *is_unchanged = !ops;
        return false;
    }
    for (size_t i = 0; i < count; i++)
        add_operation(steps, &ops[i]);
    if (ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
        add_step(steps, DW_OP_deref, 0, 0);
    return true;
}

GBytes *psc_rule_compile(Dwarf_Frame *row)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct step));
    bool is_signal = false;
    bool is_unchanged = false;
    int return_column = dwarf_frame_info(row, NULL, NULL, &is_signal);
    Dwarf_Op *ops = NULL;
    size_t count = 0;

    if (return_column < 0 || dwarf_frame_cfa(row, &ops, &count) || !count)
        return NULL;
    for (size_t i = 0; i < count; i++)
        add_operation(steps, &ops[i]);
    add_step(steps, SET_FRAME_ADDRESS, 0, 0);
    for (int column = 0; column < PSC_STACK_REGISTERS; column++)
        if (column != return_column && add_register(steps, row, column, &is_unchanged))
            add_step(steps, SET_REGISTER, column, 0);
    if (!add_register(steps, row, return_column, &is_unchanged)) {
        if (!is_unchanged)
            return NULL;
        add_step(steps, DW_OP_bregx, return_column, 0);
    }
    add_step(steps, SET_RETURN_REGISTER, return_column, is_signal);
    return g_bytes_new(steps->data, steps->len * sizeof(struct step));
}

static void push(struct machine *machine, uint64_t value)
{
    if (machine->depth < MAX_OPERANDS)
        machine->operands[machine->depth++] = value;
    else
        machine->has_failed = true;
}

static uint64_t pop(struct machine *machine)
{
    machine->has_failed |= !machine->depth;
    return machine->depth ? machine->operands[--machine->depth] : 0;
}

static uint64_t read_stack(struct machine *machine, uint64_t address)
{
    const struct psc_frame *frame = machine->frame;
    uint64_t offset = address - frame->stack_address;
    uint64_t word = 0;

    if (offset > frame->stack_size || frame->stack_size - offset < sizeof word)
        machine->has_failed = true;
    else
        memcpy(&word, frame->stack + offset, sizeof word);
    return word;
}

static uint64_t read_register(struct machine *machine, uint32_t column)
{
#ifdef __x86_64__
    if (column == X86_64_PC)
        return machine->frame->pc;
#endif
    machine->has_failed |= column >= PSC_STACK_REGISTERS;
    return machine->frame->registers[column % PSC_STACK_REGISTERS];
}

/* Those that linkers use for their stubs, and libraries to realign the stack. */
static uint64_t combine(struct machine *machine, uint32_t operation)
{
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);

    switch (operation) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    default:
        machine->has_failed = true;
        return 0;
    }
}

static void execute(struct machine *machine, const struct step *step)
{
    switch (step->operation) {
    case DW_OP_call_frame_cfa:
        push(machine, machine->frame_address);
        break;
    case DW_OP_plus_uconst:
        push(machine, pop(machine) + step->number);
        break;
    case DW_OP_deref:
        push(machine, read_stack(machine, pop(machine)));
        break;
    case DW_OP_bregx:
        push(machine, read_register(machine, step->column) + step->number);
        break;
    case DW_OP_constu:
        push(machine, step->number);
        break;
    case DW_OP_drop:
        pop(machine);
        break;
    default:
        push(machine, combine(machine, step->operation));
    }
}

/* Runs one expression, and leaves *step at what follows it. */
static bool evaluate(struct machine *machine, const struct step **step, uint64_t *value)
{
    machine->depth = 0;
    machine->has_failed = false;
    for (; (*step)->operation < SET_FRAME_ADDRESS; ++*step)
        execute(machine, *step);
    *value = pop(machine);
    return !machine->has_failed;
}

bool psc_rule_apply(GBytes *rule, struct psc_frame *frame)
{
    const struct step *step = g_bytes_get_data(rule, NULL);
    const struct psc_frame callee = *frame;
    struct machine machine = {.frame = &callee};
    uint64_t value;

    if (!evaluate(&machine, &step, &machine.frame_address))
        return false;
    do {
        step++;
        bool is_known = evaluate(&machine, &step, &value);
        /* In an epilogue, the tables still point below the stack for what was popped already. */
        if (is_known && step->column < PSC_STACK_REGISTERS)
            frame->registers[step->column] = value;
    } while (step->operation != SET_RETURN_REGISTER);
    frame->pc = value;
    frame->is_at_return = !step->number;
    return !machine.has_failed && value;
}
