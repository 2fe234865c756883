// Takes the place of the compiler's header, so that csrc/kernels/avx512.c runs on a CPU without AVX-512.
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

// SIMDe 0.7.4 lacks these four. Each converts lane by lane, as C does for values in range.
#define CONVERTED(a, from, to, lanes)                                                                                  \
    __builtin_convertvector((from __attribute__((vector_size(lanes * sizeof(from)))))(a),                              \
                            to __attribute__((vector_size(lanes * sizeof(to)))))
#ifndef _mm512_cvtps_pd
#define _mm512_cvtps_pd(a) CONVERTED(a, float, double, 8)
#endif
#ifndef _mm512_cvtpd_ps
#define _mm512_cvtpd_ps(a) CONVERTED(a, double, float, 8)
#endif
#ifndef _mm512_cvttpd_epi32
#define _mm512_cvttpd_epi32(a) ((__m256i)CONVERTED(a, double, int32_t, 8))
#endif
#ifndef _mm512_cvtepi32_epi16
#define _mm512_cvtepi32_epi16(a) ((__m256i)CONVERTED(a, int32_t, int16_t, 16))
#endif

#define __mmask16 simde__mmask16
