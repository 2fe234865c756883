// Makes the core run out of memory, or be interrupted, at a chosen moment. The linker's --wrap routes its calls here.
#ifndef FAULTS_H
#define FAULTS_H

#include "pyshadow.h"

typedef enum {
    NO_FAULT,
    ONE_ALLOCATION, // fails, and those after it succeed
    ALL_ALLOCATIONS,
    INTERRUPTION,
    FAULT_KINDS,
} fault;

// Lets `spared` allocations or polls pass first. Fresh memory is filled with `litter`, which must not reach a result.
void plan_fault(fault kind, int spared, uint8_t litter);
bool fault_struck(void);
// For ps_run.
bool is_interrupted(void *context);
// Whether to make a call again, now without the fault. Aborts on a failure that was not planned.
bool must_retry(ps_status status);

#endif
