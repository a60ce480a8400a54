#include "sema/solver/frame.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void trace_instruction(Frame *frame, const SsaInstruction *instruction, const Value *value) {
    SsaValue at = frame->at;
    static const char *traced;
    static bool asked;
    static FILE *out;
    if (!asked) {
        asked = true;
        traced = getenv("NEONCHECK_TRACE");
        if (traced) {
            out = fopen("trace.txt", "w");
            setlinebuf(out);
        }
    }
    if (traced && strstr(frame->symbol->region.name, traced)) {
        fprintf(out, "%s:%u %%%u op%u path %lx/%lx/%lx =", frame->symbol->region.name,
                instruction->line, at, instruction->opcode, (unsigned long)frame->flow.path.at[0],
                (unsigned long)frame->flow.path.at[1], (unsigned long)frame->flow.path.at[4]);
        for (size_t p = 0; value && p < value->count && p < 5; p++) {
            fprintf(out, " [%lx]", (unsigned long)value->items[p].worlds);
            for (size_t i = 0; i < value->items[p].set->count && i < 8; i++) {
                const Atom *a = &value->items[p].set->items[i];
                if (a->is_pointer) {
                    fprintf(out, " &%s#%x+%d/%u.m%u",
                            atom_symbol(frame, a) ? atom_symbol(frame, a)->region.name : "",
                            a->object, a->offset, a->stride, a->member);
                } else {
                    fprintf(out, " %lx?%lx", a->ones, a->unknown);
                }
                fprintf(out, "g%uo%u", a->grade, a->origin);
            }
        }
        fprintf(out, "\n");
    }
}
