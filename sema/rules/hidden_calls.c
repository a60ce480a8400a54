#include "sema/rules/hidden_calls.h"

#include "sema/judge/report.h"
#include "sema/rules/rule.h"

#include <string.h>

bool has_hidden_calls(UnreadList unread) {
    EACH (each, unread) {
        if (each->is_hidden_call) {
            return true;
        }
    }
    return false;
}

static bool is_hidden_line(UnreadList unread, const char *file, unsigned line) {
    EACH (each, unread) {
        if (each->is_hidden_call && each->span.line == line && equal(each->span.file, file)) {
            return true;
        }
    }
    return false;
}

/* Clang's first note on an instantiation names the innermost. */
static bool is_in_hidden_instantiation(const Diagnostic *complaint) {
    static const char *const kinds[] = {"default member initializer", "variable template",
                                        "static data member",         "template type alias",
                                        "exception specification",    "template class"};
    EACH (note, complaint->notes) {
        const char *what = after_prefix(note->message, "in instantiation of ");
        if (what && strstr(what, "(anonymous class)::operator()")) {
            continue; /* a lambda is part of its initialiser */
        }
        for (size_t index = 0; what && index < COUNT_OF(kinds); index++) {
            if (starts_with(what, kinds[index])) {
                return true;
            }
        }
        if (what) {
            break;
        }
    }
    return false;
}

/* The walk reaches most initialisers, and has told of those better. */
static bool is_told(FindingList earlier, Place place) {
    EACH (finding, earlier) {
        if (finding->span.line == place_line(place) &&
            equal(finding->span.file, place.source->path)) {
            return true;
        }
    }
    return false;
}

static const char *refusal_of_stand_in(const Diagnostic *complaint) {
    EACH (note, complaint->notes) {
        const char *refusal = after_prefix(note->message, "candidate disabled: ");
        if (refusal && is_stand_in(note->place.source)) {
            return refusal;
        }
    }
    return NULL;
}

/* A template's argument has lost its typedef, and is spelt with its attribute. */
static unsigned count_vectors(Arena *arena, const char *message) {
    unsigned count = 0;
    const char *name = NULL;
    for (unsigned index = 0; (name = quoted_name(arena, message, index)); index++) {
        VectorType type;
        name = starts_with(name, "const ") ? name + strlen("const ") : name;
        count += strstr(name, "((neon_") || (family_of_type(NULL, name, &type) && type.lanes);
    }
    return count;
}

static void report_complaint(Judge *judge, const Diagnostic *complaint) {
    Arena *arena = judge->arena;
    const char *intrinsic = refused_intrinsic(arena, complaint);
    const char *refusal = refusal_of_stand_in(complaint);
    const char *cause = refusal_cause(arena, complaint);
    Site site = {complaint->place, NULL, intrinsic};
    Finding *finding = NULL;
    if (refusal) {
        const Rule *rule =
            ends_with(refusal, "constant") ? &rule_immediate_not_constant : &rule_immediate_range;
        finding = report(judge, rule, site, "%s", refusal);
    } else if (is_conversion_error(complaint) && count_vectors(arena, cause) >= 2) {
        finding = report(judge, &rule_vector_type_mismatch, site, "%s%s%s",
                         intrinsic ? intrinsic : "", intrinsic ? ": " : "", cause);
    }
    if (finding) {
        add_clang_notes(judge, finding, complaint);
    }
}

void hidden_calls_judge(Judge *judge, DiagnosticList complaints, UnreadList *unread) {
    FindingList earlier = *judge->findings;
    EACH (complaint, complaints) {
        Place place = complaint->place;
        if (place.source && user_file_at(judge->facts->files, place) && !is_told(earlier, place) &&
            (is_in_hidden_instantiation(complaint) ||
             is_hidden_line(*unread, place.source->path, place_line(place)))) {
            report_complaint(judge, complaint);
        }
    }
    /* The passes as other compilers have met the same calls. */
    UnreadList rest = {0};
    EACH (each, *unread) {
        bool is_judged = false;
        EACH (hidden, *unread) {
            is_judged |= hidden->is_hidden_call && hidden->span.line == each->span.line &&
                         equal(hidden->span.file, each->span.file) &&
                         equal(hidden->subject, each->subject) &&
                         equal(hidden->reason, each->reason);
        }
        if (!is_judged) {
            PUSH(judge->arena, rest, *each);
        }
    }
    *unread = rest;
}
