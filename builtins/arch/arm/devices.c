/* The rows of data/devices.def, and the well-known CPUs. */
#include "builtins/arch/arm/devices.h"

#include "support/list.h"
#include "support/text.h"
#include "support/words.h"

const Device devices[] = {
#define DEVICE(...) {__VA_ARGS__},
#include "data/devices.def"
#undef DEVICE
};

const size_t device_count = COUNT_OF(devices);

const char *const well_known_cpus[] = {
    "cortex-a7",   "cortex-a8",  "cortex-a9",   "cortex-a15",  "cortex-a53",  "cortex-a57",
    "cortex-a72",  "cortex-a55", "cortex-a76",  "cortex-a78",  "cortex-x1",   "cortex-a510",
    "cortex-a710", "cortex-x3",  "neoverse-n1", "neoverse-v1", "neoverse-n2", "neoverse-v2",
};

const size_t well_known_cpu_count = COUNT_OF(well_known_cpus);

const char *const cortex_m_cpus[] = {"cortex-m3",  "cortex-m4",  "cortex-m7",
                                     "cortex-m33", "cortex-m55", "cortex-m85"};

const size_t cortex_m_count = COUNT_OF(cortex_m_cpus);

const Device *device_named(const char *name) {
    for (size_t index = 0; index < device_count; index++) {
        if (equal(devices[index].name, name)) {
            return &devices[index];
        }
    }
    return NULL;
}

/* Such phones report their features in https://github.com/hrw/arm-socs-table/issues/88 and 90. */
const char *core_caveat(const char *name) {
    return is_among(name, "cortex-a510 cortex-a710 cortex-x3")
               ? "several phones with Cortex-A510, A710 or X3 have no SVE or BF16, though all have "
                 "AES"
               : NULL;
}
