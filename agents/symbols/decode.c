#include "agents/symbols/decode.h"

#include <glib.h>

#if defined(HAVE_ZYDIS) && defined(__x86_64__)

#include <Zydis/Zydis.h>

/* Fields of the ModR/M byte. */
enum {
    MOD_REGISTER = 3,
    RM_RELATIVE = 5
};

bool psc_can_decode(void)
{
    return true;
}

static bool is_atomic(const ZydisDecodedInstruction *found)
{
    bool has_memory =
        found->attributes & ZYDIS_ATTRIB_HAS_MODRM && found->raw.modrm.mod != MOD_REGISTER;

    return found->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
           (found->mnemonic == ZYDIS_MNEMONIC_XCHG && has_memory);
}

/* `test %al, %al` */
static bool tests_result(const ZydisDecodedInstruction *found)
{
    return found->mnemonic == ZYDIS_MNEMONIC_TEST && found->length == 2 &&
           found->operand_width == 8 && found->raw.modrm.mod == MOD_REGISTER &&
           !found->raw.modrm.reg && !found->raw.modrm.rm;
}

static enum psc_instruction_kind kind_of(const ZydisDecodedInstruction *found)
{
    switch (found->meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
        return PSC_INSTRUCTION_PADDING;
    case ZYDIS_CATEGORY_CALL:
        return PSC_INSTRUCTION_CALL;
    case ZYDIS_CATEGORY_COND_BR:
        return PSC_INSTRUCTION_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return found->attributes & ZYDIS_ATTRIB_IS_RELATIVE ? PSC_INSTRUCTION_JUMP
                                                            : PSC_INSTRUCTION_SWITCH;
    case ZYDIS_CATEGORY_RET:
        return PSC_INSTRUCTION_JUMP;
    default:
        if (found->mnemonic == ZYDIS_MNEMONIC_UD2)
            return PSC_INSTRUCTION_JUMP;
        if (!is_atomic(found))
            return tests_result(found) ? PSC_INSTRUCTION_TEST_RESULT : PSC_INSTRUCTION_PLAIN;
        return found->mnemonic == ZYDIS_MNEMONIC_CMPXCHG ? PSC_INSTRUCTION_COMPARE_AND_SWAP
                                                         : PSC_INSTRUCTION_ATOMIC;
    }
}

static uint64_t target_of(const ZydisDecodedInstruction *found, uint64_t end)
{
    if (found->raw.imm[0].is_relative)
        return end + found->raw.imm[0].value.s;
    if (found->attributes & ZYDIS_ATTRIB_HAS_MODRM && !found->raw.modrm.mod &&
        found->raw.modrm.rm == RM_RELATIVE)
        return end + found->raw.disp.value;
    return 0;
}

bool psc_decode(const unsigned char *bytes, size_t size, uint64_t address,
                struct psc_instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction found;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &found)))
        return false;
    uint64_t end = address + found.length;
    *instruction =
        (struct psc_instruction){address, end, target_of(&found, end), .kind = kind_of(&found)};
    return true;
}

#else

bool psc_can_decode(void)
{
    return false;
}

bool psc_decode(const unsigned char *bytes G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                uint64_t address G_GNUC_UNUSED, struct psc_instruction *instruction G_GNUC_UNUSED)
{
    return false;
}

#endif
