/* How far the answers that depend on time may differ. Test thread. */
#pragma once

#include "tests/openal/sequence/run.h"

/* The tolerance for a source's offset, in the unit of AL_SEC_OFFSET, AL_SAMPLE_OFFSET or AL_BYTE_OFFSET. */
double offset_tolerance(const struct run *run, int source, ALenum unit);
/* The length of a source's buffers together, in such a unit. */
double source_length(const struct run *run, int source, ALenum unit);

/* Compares the state, the counts of buffers and the offset of a source. Within the tolerance, one side may
 * have passed the end of a buffer that the other has not. Later calls would then differ, so the source is
 * rewound on both. */
void compare_progress(struct run *run, int source);
