#include "sema/lift/roles.h"

#include "support/words.h"

enum { LONGEST_QUERY_CHAIN = 3, KERNELS_FOR_A_FALLBACK = 4 };

/* Those of the procedure, of its helpers, and of what sets its variables. */
static void add_imports_near(Linkage *linkage, const Procedure *procedure, unsigned depth,
                             Map *seen, StringList *imports) {
    if (!is_first_visit(linkage, seen, procedure->whole)) {
        return;
    }
    EACH (import, procedure->whole->imports) {
        if (is_first_visit(linkage, seen, *import)) {
            PUSH(linkage->arena, *imports, (*import)->name);
        }
    }
    if (!depth) {
        return;
    }
    EACH (callee, procedure->whole->callees) {
        if (!link_of(linkage, *callee)->leads_to_extension &&
            (*callee)->size <= 2 * SMALL_FUNCTION) {
            add_imports_near(linkage, *callee, depth - 1, seen, imports);
        }
    }
    EACH (mention, procedure->whole->data) {
        DataUsers users = data_users_near(linkage->data_users, mention->place, 0);
        bool is_new = section_is_variable(mention->place.section) && users.count &&
                      is_first_visit(linkage, seen, users.items);
        EACH (user, is_new ? users : (DataUsers){0}) {
            if (user->procedure && user->kind == MENTION_STORE) {
                add_imports_near(linkage, user->procedure, depth - 1, seen, imports);
            }
        }
    }
}

static void find_outside_tests(Linkage *linkage, ProcedureList near) {
    StringList imports = {0};
    Map seen = {0};
    for (size_t index = 0; linkage->code->find_outside_tests && index < near.count; index++) {
        add_imports_near(linkage, near.items[index], LONGEST_QUERY_CHAIN, &seen, &imports);
    }
    if (imports.count) {
        linkage->outside_tests = linkage->code->find_outside_tests(linkage->code->context, imports);
    }
}

bool names_outside_test(const Linkage *linkage, const Procedure *procedure) {
    for (size_t index = 0; linkage->outside_tests.count && index < procedure->imports.count;
         index++) {
        if (strings_contain(linkage->outside_tests, procedure->imports.items[index]->name)) {
            return true;
        }
    }
    return false;
}

static void note_role(const Linkage *linkage, const Procedure *procedure, TestRole role) {
    TestRole *known = &linkage->links[procedure->number].role;
    role = role == TEST_USED && procedure->size <= SMALL_FUNCTION ? TEST_RETURNED : role;
    *known = *known > role ? *known : role;
}

static void note_callers(const Linkage *linkage, TestRole least, TestRole role) {
    EACH (each, linkage->graph.procedures) {
        bool chooses = link_of(linkage, *each)->leads_to_extension;
        if (linkage->links[(*each)->number].role >= least && !(*each)->is_resolver && !chooses) {
            EACH (caller, (*each)->callers) {
                note_role(linkage, *caller, role);
            }
        }
    }
}

/* The words that a function on the way to a kernel stores are taken to be its choices. */
static void note_readers(Linkage *linkage, const Procedure *keeper, Map *seen) {
    bool chooses = link_of(linkage, keeper)->leads_to_extension;
    EACH (mention, keeper->data) {
        bool may_be_answer = mention->kind != MENTION_LOAD &&
                             section_is_variable(mention->place.section) &&
                             (!chooses || (mention->size && mention->size <= sizeof(uint32_t)));
        DataUsers users = may_be_answer ? data_users_near(linkage->data_users, mention->place, 0)
                                        : (DataUsers){0};
        if (users.count && is_first_visit(linkage, seen, users.items)) {
            EACH (user, users) {
                /* An outline atomic keeps its answer to itself. */
                if (user->procedure && !user->procedure->atomic) {
                    note_role(linkage, user->procedure, TEST_USED);
                }
            }
        }
    }
}

bool is_accessor(const Procedure *procedure) {
    return procedure->size <= SMALL_FUNCTION && !procedure->saves_link &&
           !procedure->callees.count && procedure->data.count == 1 &&
           procedure->data.items->kind == MENTION_ADDRESS &&
           section_is_variable(procedure->data.items->place.section);
}

static void note_accessors(Linkage *linkage, const Procedure *keeper, Map *seen) {
    EACH (callee, keeper->callees) {
        if (is_accessor(*callee)) {
            note_readers(linkage, *callee, seen);
        }
    }
}

static void find_roles(Linkage *linkage) {
    const ProcedureList procedures = linkage->graph.procedures;
    Map seen = {0};
    EACH (each, procedures) {
        note_role(linkage, *each,
                  (*each)->asks_cpu || (*each)->is_resolver ? TEST_ASKED
                  : names_outside_test(linkage, *each)      ? TEST_KEPT
                                                            : TEST_FAR);
    }
    note_callers(linkage, TEST_ASKED, TEST_KEPT);
    EACH (each, procedures) {
        if (linkage->links[(*each)->number].role >= TEST_KEPT) {
            note_readers(linkage, *each, &seen);
            note_accessors(linkage, *each, &seen);
        }
    }
    for (unsigned length = 0; length < LONGEST_QUERY_CHAIN; length++) {
        note_callers(linkage, TEST_RETURNED, TEST_USED);
    }
}

/* The toolchain asks for its outline atomics by a name of its own. */
static bool has_no_test(const Linkage *linkage) {
    EACH (symbol, linkage->code->images.items[0]->symbols) {
        if (!symbol->section &&
            is_among(symbol->name, "dlsym dlvsym signal sigaction __sysv_signal syscall")) {
            return false;
        }
    }
    EACH (each, linkage->graph.procedures) {
        const Procedure *procedure = *each;
        bool is_for_atomics = procedure->imports.count == 1 &&
                              equal(procedure->imports.items[0]->name, "__getauxval");
        if (procedure->is_resolver || (procedure->asks_cpu && !is_for_atomics)) {
            return false;
        }
    }
    return linkage->code->needs_only_toolchain;
}

/* A function that sets pointers to kernels and to their fallbacks is where the choice is made.
 * If the file has no test at all, none can stand before it, and its helpers give it the flags. */
static void find_choosers(Linkage *linkage, ProcedureList leading) {
    if (!has_no_test(linkage)) {
        return;
    }
    EACH (each, leading) {
        const Procedure *procedure = *each;
        size_t kernels = 0, plain = 0, stores = 0;
        EACH (callee, procedure->callees) {
            *(link_of(linkage, *callee)->leads_to_extension ? &kernels : &plain) +=
                (*callee)->is_taken;
        }
        EACH (mention, procedure->data) {
            stores += mention->kind == MENTION_STORE;
        }
        if (kernels && plain * KERNELS_FOR_A_FALLBACK >= kernels && stores) {
            link_of(linkage, procedure)->is_chooser = true;
            note_role(linkage, procedure, TEST_KEPT);
        }
    }
}

static bool is_asked_for(const MachineCode *code, const Procedure *procedure) {
    EACH (symbol, procedure->function->symbols) {
        if (strings_contain(code->asked, (*symbol)->name)) {
            return true;
        }
    }
    return false;
}

static bool may_be_linked_to(const MachineCode *code, const Procedure *procedure) {
    return code->asked.count ? is_asked_for(code, procedure)
           : code->is_packed ? !procedure->image->is_object
                             : !code->is_alone;
}

/* Those that keep answers in a variable that is asked for. */
static void offer_keepers(const Linkage *linkage) {
    EACH (symbol, linkage->code->images.items[0]->symbols) {
        if (symbol->type == STT_FUNC || !symbol->section ||
            !strings_contain(linkage->code->asked, symbol->name)) {
            continue;
        }
        uint64_t last = symbol->size ? symbol->size - 1 : 0;
        DataUsers users =
            data_users_near(linkage->data_users, place_of_symbol(symbol, (int64_t)last), last);
        EACH (user, users) {
            if (user->procedure && role_of(linkage, user->procedure) >= TEST_KEPT) {
                link_of(linkage, user->procedure)->is_offered = true;
            }
        }
    }
}

/* Returns whether other files may call a test of this one's. */
static bool offer_tests(const Linkage *linkage) {
    const MachineCode *code = linkage->code;
    bool has_any = false;
    offer_keepers(linkage);
    EACH (each, linkage->graph.procedures) {
        ProcedureLink *link = link_of(linkage, *each);
        link->is_offered |=
            (*each)->is_exported && !(*each)->is_resolver &&
            role_of(linkage, *each) >= (link->leads_to_extension ? TEST_ASKED : TEST_RETURNED) &&
            may_be_linked_to(code, *each);
        has_any |= link->is_offered;
    }
    return has_any;
}

bool roles_find(Linkage *linkage, ProcedureList leading, size_t near_count) {
    find_outside_tests(linkage, (ProcedureList){leading.items, near_count});
    find_roles(linkage);
    find_choosers(linkage, leading);
    return offer_tests(linkage);
}
