#include "sema/lift/data_users.h"

static int compare_users(const void *left, const void *right) {
    const DataUser *first = left;
    const DataUser *second = right;
    if (first->section != second->section) {
        return first->section < second->section ? -1 : 1;
    }
    if (first->address != second->address) {
        return first->address < second->address ? -1 : 1;
    }
    uint64_t ranks[] = {first->procedure ? first->procedure->number : ~first->held_at,
                        second->procedure ? second->procedure->number : ~second->held_at};
    return (ranks[0] > ranks[1]) - (ranks[0] < ranks[1]);
}

static void add_pointers(Arena *arena, const Image *image, const ImageSection *section,
                         DataUsers *all) {
    EACH (relocation, section->relocations) {
        Spot to = place_stored(image, section, relocation->address, relocation);
        if (may_lead_on(image, to.section)) {
            PUSH(arena, *all,
                 (DataUser){to.section, to.address, MENTION_ADDRESS, NULL, section,
                            relocation->address});
        }
    }
}

DataUsers data_users_find(Arena *arena, const ProcedureGraph *graph) {
    DataUsers all = {0};
    EACH (procedure, graph->procedures) {
        EACH (mention, (*procedure)->data) {
            PUSH(arena, all,
                 (DataUser){mention->place.section, mention->place.address, mention->kind,
                            *procedure});
        }
    }
    EACH (image, graph->image_list) {
        EACH (section, (*image)->sections) {
            if (section->role == SECTION_PLAIN && may_lead_on(*image, section)) {
                add_pointers(arena, *image, section, &all);
            }
        }
    }
    SORT(all, compare_users);
    return all;
}

static size_t count_before(DataUsers all, const ImageSection *section, uint64_t address) {
    size_t low = 0;
    for (size_t high = all.count; low < high;) {
        size_t middle = (low + high) / 2;
        const DataUser *user = &all.items[middle];
        if (user->section == section ? user->address < address : user->section < section) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

DataUsers data_users_near(DataUsers all, Spot place, uint64_t reach) {
    size_t first =
        count_before(all, place.section, place.address > reach ? place.address - reach : 0);
    size_t end = count_before(all, place.section, place.address + 1);
    return first < end ? (DataUsers){all.items + first, end - first} : (DataUsers){0};
}

DataUsers data_users_of_table(DataUsers all, Spot place) {
    size_t index = count_before(all, place.section, place.address + 1);
    uint64_t start = place.address;
    for (; index && all.items[index - 1].section == place.section; index--) {
        start = all.items[index - 1].address;
        if (all.items[index - 1].kind == MENTION_ADDRESS) {
            break;
        }
    }
    return data_users_near(all, place, place.address - start);
}
