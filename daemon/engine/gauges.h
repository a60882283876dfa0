/* Figures that the audio thread keeps up to date. Any thread may read them at any time. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct gauges {
    _Atomic double clock_s;  /* On the manual clock, this is the time of the next block. */
    _Atomic double offset_s; /* On the real clock, this is the mix clock minus CLOCK_MONOTONIC. */
    atomic_int sources_high_water, audible_high_water;
    atomic_int source_limit;    /* OpenAL gave only this many sources. It is 0 if there were enough. */
    atomic_int shed_cap;        /* Overload has lowered the cap to this. It is 0 without overload. */
    _Atomic uint64_t skips;     /* This counts the stalls after which the engine skipped ahead. */
    _Atomic uint64_t heartbeat; /* This keeps rising while the audio thread works. */
    atomic_bool asleep;         /* The audio thread has nothing to do, so `heartbeat` stands still. */
    atomic_bool suspended;      /* The output is suspended, and no blocks are rendered. */
    atomic_bool is_lining_up;   /* In a handover, the output is not yet in time with the old daemon's. */
    atomic_bool is_unheard;     /* It never will be, because its device does not play. */
    atomic_bool failed;         /* The mixer did not open, and engine_failure says why. */
};
