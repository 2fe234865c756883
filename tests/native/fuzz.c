// The libFuzzer harness. Wild input must not crash the core. Any other must give the same results on the baseline
// kernels as on the widest, with other bytes in fresh memory and a fault on the way.
#include <assert.h>

#include "faults.h"
#include "scenario.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    choices from = {.bytes = bytes, .count = count};
    from.state = choose_below(&from, 1 << 16);
    from.wild = one_in(&from, 2);
    fault kind = choose_below(&from, FAULT_KINDS);
    int spared = choose_below(&from, 128), threads = one_in(&from, 8) ? 3 : 1;

    ps_cap_isa(PS_BASELINE);
    plan_fault(NO_FAULT, 0, 0x00);
    uint64_t expected = play(from, 1);
    ps_cap_isa(PS_AVX512);
    plan_fault(kind, spared, 0xff);
    uint64_t found = play(from, threads);
    assert(from.wild || found == expected);
    return 0;
}
