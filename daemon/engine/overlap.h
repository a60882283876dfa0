/* The memory that two daemons share during a handover. The old daemon makes it, and its audio thread says
 * there what time it is and where its voices are. The two may be different releases, so any change to this
 * layout needs a new LINK_VERSION (control/link.h). Any thread. */
#pragma once

#include "daemon/base/seam.h"
#include "protocol/rules/fade.h"

#include <stdatomic.h>
#include <stdint.h>

/* Real voices come first. A voice that does not fit goes on from where its library puts it. */
enum { OVERLAP_ROWS = 2048 };

/* Where one voice is. Places count the frames of its sound, and for a fed stream those since it began. */
struct place_row {
    uint64_t world, voice;
    double place, first_place;
    double speed; /* in frames a second */
    double fade_in_s;
    struct fade fade_out;
    struct seam seam;
    bool from_start, is_stopping;
};

/* How far down one ducking rule is. The operator's rules have the world 0, and their number as `channel`. */
struct duck_row {
    uint64_t world;
    int32_t channel, by;
    float depth;
};

struct place_table {
    double time_s;
    int32_t voice_count, duck_count;
    struct duck_row ducks[256];
    struct place_row voices[OVERLAP_ROWS];
};

struct overlap {
    /* These never change. */
    double start_s; /* This is the mix clock's time at frame 0. */
    int32_t rate, block_frames, fade_frames, channels;
    bool manual_clock, has_device;

    /* The old daemon's audio thread writes these. */
    _Atomic int64_t now; /* This is the first frame of its next block. */
    _Atomic int32_t
        ahead_frames;        /* It has rendered so many of the frames before that, but not written them. */
    _Atomic double offset_s; /* This is the mix clock minus CLOCK_MONOTONIC. */
    atomic_bool device_plays;
    atomic_bool device_played_lately; /* A stall does not clear this, but a lasting loss does. */
    /* A frame is heard at its time on the mix clock plus this. It is NaN until the device has been timed. */
    _Atomic double heard_offset_s;
    _Atomic uint64_t serial; /* This counts the tables. The newest is at this index modulo 2. */

    /* The new daemon's audio thread writes these. */
    _Atomic double new_time_s;  /* This is the time of its next block. */
    _Atomic double new_alive_s; /* It last rendered at this time on CLOCK_MONOTONIC, knowing when to begin. */
    atomic_bool awaits_device;  /* It cannot open the device until the old daemon has closed it. */
    atomic_bool is_exact;       /* The two mixes are added frame by frame, with the same blocks. */

    struct place_table tables[2];
};
