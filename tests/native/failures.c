// failures COUNT: in each of COUNT scenarios, every allocation fails in its turn and every poll is interrupted. The
// call must say so, leak nothing, and give the undisturbed results when it is made again on the same objects.
#include <stdio.h>
#include <stdlib.h>

#include "faults.h"
#include "scenario.h"

int main(int argc, char **argv) {
    long scenarios = argc == 2 ? strtol(argv[1], NULL, 10) : 0, struck[FAULT_KINDS] = {0};
    for (long seed = 0; seed < scenarios; seed++) {
        choices from = {.state = seed};
        int threads = seed % 4 ? 1 : 3;
        plan_fault(NO_FAULT, 0, 0x00);
        uint64_t expected = play(from, 1);
        for (fault kind = ONE_ALLOCATION; kind < FAULT_KINDS; kind++)
            for (int spared = 0; !spared || fault_struck(); spared++) {
                plan_fault(kind, spared, 0xff);
                if (play(from, threads) != expected) {
                    printf("scenario %ld differs after fault %d at step %d\n", seed, kind, spared);
                    return EXIT_FAILURE;
                }
                struck[kind] += fault_struck();
            }
    }
    printf("%ld single and %ld lasting allocation failures, %ld interruptions\n", struck[ONE_ALLOCATION],
           struck[ALL_ALLOCATIONS], struck[INTERRUPTION]);
    return struck[ONE_ALLOCATION] && struck[ALL_ALLOCATIONS] && struck[INTERRUPTION] ? EXIT_SUCCESS : EXIT_FAILURE;
}
