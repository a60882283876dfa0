/* Judges restarts at a sound server's sink. A game loops white noise, so a recording of the sink shows both
 * the level at each moment and the exact place in the loop. Test thread. */
#pragma once

#include "tests/support/sound_server.h"

struct noise_bed {
    foley *game;
    const char *recording;
    const float *noise;
};

/* What was heard from before a restart until after it. */
struct heard_restart {
    double lowest_db, highest_db; /* The quietest and the loudest 10 ms, against the level before. */
    double shift_ms;              /* The loop is this much later than it would have been. */
    double gap_ms;                /* The longest silence. */
    double took_s;                /* How long "foleyctl restart" ran. */
    double after_db;              /* The level afterwards. */
};

/* Starts a server, which daemons reach as they would by default. */
struct sound_server noise_bed_start_server(enum server_kind kind);
/* Makes daemons started from now on play on an ALSA card that only one process can have open. The card is the
 * running server's default sink. */
void noise_bed_choose_single_card(void);

/* Starts a daemon on the sink "first" of a running server, and returns once the noise is heard. */
struct noise_bed noise_bed_start(const char *flags);
/* The same, but the game is silent, and aplay plays the noise for three minutes under "foleyctl run". */
struct noise_bed noise_bed_start_in_aplay(void);
/* Runs the game until the noise has been heard for a while without a gap. */
void noise_bed_await(const struct noise_bed *bed);
/* Runs the game at 60 Hz. */
void noise_bed_play(const struct noise_bed *bed, double seconds);
/* Runs "foleyctl restart" under the game, and fails the test unless that succeeds. */
struct heard_restart noise_bed_restart(const struct noise_bed *bed);

/* No 10 ms is more than 4 dB down or up, and the place is within 2 ms. */
bool restart_was_inaudible(struct heard_restart heard);
const char *restart_text(struct heard_restart heard);
