/* A card makes a track look like a sound card to ALSA: it has a hardware pointer, which says how much of the
 * buffer is free again, it underruns, and it has a descriptor to poll. Nothing here calls back into the
 * device's snd_pcm_t. One thread at a time. */
#pragma once

#include "client-lib/alsa/track.h"

enum card_state {
    CARD_STOPPED,
    CARD_PREPARED,
    CARD_RUNNING,
    CARD_PAUSED,
    CARD_DRAINING,
    CARD_DRAINED,
    CARD_UNDERRUN,
    CARD_LOST, /* The daemon has refused the stream. */
};

struct card {
    struct track track;
    enum card_state state;
    int64_t pointer;                   /* This counts frames, as the track does. */
    int64_t avail_min, stop_threshold; /* The program sets these two. */
    double block_s;                    /* The daemon mixes this much at a time. */
    double latency_s;                  /* This is the time from the daemon's mix to the speaker. */
    double silent_at_s; /* On foley_clock, the last frame leaves the speaker then. It is 0 until that is
                           known. */
    int timer;          /* This timerfd is readable when card_events may have something to report. */
    bool timer_has_fired;
};

/* Connects to the daemon, which need not be running. Returns 0 or a negative errno, and then the card needs
 * no closing. */
int card_open(struct card *card, const char *client_name);
void card_close(struct card *card);

/* Each of these changes the state. card_start and card_drain return 0 or a negative errno. */
void card_prepare(struct card *card);
int card_start(struct card *card);
void card_pause(struct card *card, bool is_paused);
int card_drain(struct card *card);
void card_stop(struct card *card);

/* Returns whether the card is in a state in which its buffer counts: from prepared to draining. */
static inline bool card_has_frames(const struct card *card)
{
    return card->state >= CARD_PREPARED && card->state <= CARD_DRAINING;
}

/* The program has moved its own pointer without writing: back to take frames away, or forward to skip. */
void card_seek(struct card *card, int64_t frames);
/* The program has thrown its frames away and set both pointers to 0, without stopping. */
void card_reset(struct card *card);

/* Brings the track's position and the state up to date. */
void card_update(struct card *card);
/* Moves the pointer to match. The program may take back any frame beyond the pointer that it has last seen,
 * so call this only to show it the result. */
void card_move_pointer(struct card *card);
/* Sets the timer for the card as it is now. Call it after any change. */
void card_set_timer(struct card *card);

/* Returns what poll would report for a real card: POLLOUT, POLLERR or nothing. */
unsigned short card_events(const struct card *card);
/* Returns how many frames will be heard before one that is written now. */
int64_t card_delay(const struct card *card);
