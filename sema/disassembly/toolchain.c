#include "sema/disassembly/toolchain.h"

#include "support/words.h"

#include <string.h>

enum { LONGEST_ATOMIC = 32 };

bool library_never_returns(const char *name) {
    return name &&
           ((starts_with(name, "_Z") && strstr(name, "__throw_")) ||
            is_among(
                name,
                "err errx verr verrx quick_exit thrd_exit __cxa_bad_* __cxa_call_* __cxa_throw_* "
                "__cxa_end_cleanup _ZSt9terminatev _ZSt21__glibcxx_assert_fail* "
                "g_assertion_message_expr "
                "abort exit _exit _Exit longjmp _longjmp siglongjmp __longjmp* setcontext "
                "__setcontext __assert* __stack_chk_fail __chk_fail __fortify_fail __libc_fatal "
                "__cxa_throw __cxa_rethrow _Unwind_Resume pthread_exit"));
}

bool library_asks_cpu(const char *name) {
    return is_among(name, "getauxval __getauxval elf_aux_info sysctl* IsProcessorFeaturePresent "
                          "android_getCpu* _rtld_global_ro __aarch64_cpu_features cpuinfo_*");
}

size_t library_argument_count(const char *name) {
    static const char *const by_count[] = {
        "abort __stack_chk_fail __errno_location rand getpid __cxa_end_catch __cxa_rethrow",
        "getauxval __getauxval IsProcessorFeaturePresent malloc free strlen strdup getenv "
        "secure_getenv puts putchar exit atoi sysconf fclose close _Znwm _Znam _Znwj _Znaj _ZdlPv "
        "_ZdaPv setjmp _setjmp __cxa_guard_* __cxa_begin_catch __cxa_allocate_exception "
        "_Unwind_Resume pthread_mutex_lock pthread_mutex_unlock",
        "calloc realloc strcmp strcasecmp strstr strchr strcpy fopen fputs aligned_alloc memalign "
        "_ZdlPvm _ZdlPvj longjmp _longjmp siglongjmp __longjmp_chk __sigsetjmp pthread_once "
        "call_once",
        "memcpy memmove memset memcmp memchr strncmp strncpy strtol strtoul posix_memalign "
        "elf_aux_info sigaction fgets read write __cxa_throw __cxa_atexit"};
    for (size_t count = 0; name && count < COUNT_OF(by_count); count++) {
        if (is_among(name, by_count[count])) {
            return count;
        }
    }
    return SIZE_MAX;
}

const char *identification_register(const Decoded *decoded) {
    const char *text = decoded->text;
    if (!text || !(text[0] == 'm' ? text[1] == 'r' : starts_with(text, "vmrs"))) {
        return NULL;
    }
    if (starts_with(text, "mrc")) {
        return strstr(text, " p15, #0, ") && strstr(text, ", c0, c") && !strstr(text, "c13,")
                   ? "MIDR"
                   : NULL;
    }
    const char *name = strrchr(text, ' ');
    return name && is_among(name + 1, "ID_* MIDR_EL1 REVIDR_EL1 mvfr* fpsid") ? name + 1 : NULL;
}

static bool is_named(const ImageFunction *function, const char *names) {
    EACH (symbol, function->symbols) {
        if (is_among((*symbol)->name, names)) {
            return true;
        }
    }
    return false;
}

static const char *text_of(const Instruction *instruction) {
    return instruction->decoded->text ? instruction->decoded->text : "";
}

static size_t count_of(InstructionList list, const char *texts) {
    size_t count = 0;
    EACH (instruction, list) {
        count += mnemonic_is(instruction->decoded->word.set, text_of(instruction), texts);
    }
    return count;
}

static InstructionList unskimmed(const Listing *listing) {
    EACH (instruction, listing->instructions) {
        instruction_unskim(listing->decoder, instruction);
    }
    return listing->instructions;
}

/* It tests a byte, or in Microsoft's library a bit, and then takes an LSE instruction or a loop of
 * exclusive ones. */
const Decoded *outline_atomic_in(const Listing *listing) {
    if (listing->instructions.count > LONGEST_ATOMIC || abi_of(listing->image)->set != SET_A64) {
        return NULL;
    }
    InstructionList list = unskimmed(listing);
    for (size_t index = 0; index + 3 < list.count; index++) {
        const Instruction *first = &list.items[index];
        const Need *need = first[2].decoded->need;
        bool is_test =
            (starts_with(text_of(first), "ldrb ") && starts_with(text_of(first + 1), "cbz ")) ||
            (starts_with(text_of(first), "ldr w16, [x16") &&
             starts_with(text_of(first + 1), "tbz w16, #0,"));
        if (is_test && need && need->alternatives[0] == FEATURE_BIT(LSE)) {
            return count_of(list, "ldxr ldxrb ldxrh ldxp ldaxr ldaxrb ldaxrh ldaxp")
                       ? first[2].decoded
                       : NULL;
        }
    }
    return NULL;
}

/* It reads the vector length for DWARF's register 46, which only SVE code describes. */
static bool is_sve_unwinder(const Listing *listing) {
    bool reads_length = false;
    EACH (instruction, listing->instructions) {
        const Need *need = instruction->decoded->need;
        if (need && need->alternatives[0] & ~AARCH64_FEATURES) {
            if (!starts_with(text_of(instruction), "cntd x")) {
                return false;
            }
            reads_length = true;
        }
    }
    InstructionList list = reads_length ? unskimmed(listing) : (InstructionList){0};
    EACH (instruction, list) {
        if (starts_with(text_of(instruction), "cmp ") && ends_with(text_of(instruction), ", #46")) {
            return true;
        }
    }
    return false;
}

/* LLVM's clears the tags of a frame whose unwinding entry says that it has them: under a test of a
 * byte, it rounds the stack pointer down and runs the one stg of a long function in a loop. */
static bool is_tag_unwinder(const Listing *listing) {
    enum { SHORTEST = 200, BEFORE = 6 };
    InstructionList list = listing->instructions;
    Instruction *only = NULL;
    EACH (instruction, list) {
        const Need *need = instruction->decoded->need;
        if (need && need->alternatives[0] & ~AARCH64_FEATURES) {
            if (only || !starts_with(text_of(instruction), "stg x")) {
                return false;
            }
            only = instruction;
        }
    }
    if (!only || list.count < SHORTEST || only - list.items < BEFORE) {
        return false;
    }
    unskimmed(listing);
    return is_among(text_of(only - 6), "ldrb* ldurb*") &&
           is_among(text_of(only - 5), "tbz* cbz*") &&
           ends_with(text_of(only - 3), "#0xfffffffffffffff0") &&
           starts_with(text_of(only - 1), "b.hs");
}

/* 32-bit Arm's unwinder moves a bank of registers only if the frame says that it was saved. */
static bool is_bank_mover(InstructionList list) {
    size_t moves = 0;
    EACH (instruction, list) {
        const char *text = text_of(instruction);
        bool is_move =
            !*text ||
            (strstr(text, " r0") && is_among(text, "vldmia* vstmia* fldmiax* fstmiax*")) ||
            (strstr(text, " p1, ") && strstr(text, "[r0]"));
        if (!is_move && instruction->decoded->flow.kind != FLOW_RETURN &&
            !is_padding(instruction->decoded)) {
            return false;
        }
        moves += is_move && *text;
    }
    return moves && !count_of(list, "vpush");
}

bool toolchain_dispatches(const Listing *listing) {
    if (is_named(
            listing->function,
            "__arm_za_disable __arm_tpidr2_* __arm_sme_state __arm_get_current_vg __arm_sc_mem* "
            "__libc_arm_za_disable __libc_mtag_* _Unwind_* __gnu_Unwind_* _ZN9libunwind* "
            "__libunwind_* __unw_*")) {
        return true;
    }
    if (abi_of(listing->image)->set != SET_A64) {
        return !listing->function->symbols.count && is_bank_mover(listing->instructions);
    }
    return outline_atomic_in(listing) || is_sve_unwinder(listing) || is_tag_unwinder(listing);
}

/* Those of GCC's start-up files take the two ends of the table of clones for transactional memory,
 * which is empty, and lies where the program's own variables begin. */
bool toolchain_takes_empty_table(const Listing *listing) {
    enum { LONGEST = 16, END_COMPARED = 4 };
    InstructionList list = listing->instructions;
    if (list.count > LONGEST || list.count <= END_COMPARED) {
        return false;
    }
    const CrossReference *start = listing_mention(listing, &list.items[1]);
    const CrossReference *end = listing_mention(listing, &list.items[3]);
    if (start->kind != MENTION_ADDRESS || end->kind != MENTION_ADDRESS || !start->place.section ||
        start->place.section != end->place.section || start->place.address != end->place.address) {
        return false;
    }
    instruction_unskim(listing->decoder, &list.items[END_COMPARED]);
    return is_among(text_of(&list.items[END_COMPARED]), "cmp* sub*");
}

bool is_shared_glibc(const Image *image) {
    EACH (symbol, image->symbols) {
        if (equal(symbol->name, symbol->section ? "__libc_early_init" : "__tunable_get_val")) {
            return !image->is_object && image_section_named(image, ".gnu.version_d");
        }
    }
    return false;
}

bool toolchain_wrote_resolver(const ImageFunction *function) {
    EACH (symbol, function->symbols) {
        if (ends_with((*symbol)->name, ".resolver")) {
            return true;
        }
    }
    return is_named(function,
                    "memcpy memmove memset memchr strlen __libc_mem* __memchr __strlen __atomic_*");
}

bool toolchain_lists_ifuncs(const ImageFunction *function) {
    return is_named(function, "__libc_ifunc_impl_list");
}
