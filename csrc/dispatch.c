// Chooses the kernels for this CPU.
#include <stdatomic.h>

#include "kernels.h"

static atomic_int widest_allowed = PS_AVX512;

// __builtin_cpu_supports also checks that the operating system saves the registers.
static const kernels *kernels_for(ps_isa isa) {
#if defined(__x86_64__)
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("popcnt");
    if (isa == PS_AVX2 && avx2)
        return &avx2_kernels;
    if (isa == PS_AVX512 && avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return &avx512_kernels;
#elif defined(__aarch64__)
    if (isa == PS_NEON)
        return &neon_kernels;
#endif
    return isa == PS_BASELINE ? &baseline_kernels : NULL;
}

bool ps_supports(ps_isa isa) { return kernels_for(isa) != NULL; }

void ps_cap_isa(ps_isa cap) { atomic_store(&widest_allowed, cap); }

ps_isa ps_current_isa(void) {
    static const ps_isa widest_first[] = {PS_AVX512, PS_AVX2, PS_NEON};
    bool allowed = false;
    for (size_t index = 0; index < sizeof widest_first / sizeof *widest_first; index++) {
        allowed |= (int)widest_first[index] == atomic_load(&widest_allowed);
        if (allowed && ps_supports(widest_first[index]))
            return widest_first[index];
    }
    return PS_BASELINE;
}

const kernels *current_kernels(void) { return kernels_for(ps_current_isa()); }
