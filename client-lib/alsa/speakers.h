/* ALSA's channel maps, which name the speaker of each channel, and how they become Foley's layouts, which are
 * in WAV order. Any thread. */
#pragma once

#include "client-lib/alsa/alsa.h"

enum { MAX_CHANNELS = 8, SILENT = -1 };

struct speakers {
    unsigned channels;
    unsigned positions[MAX_CHANNELS]; /* Each is an snd_pcm_chmap_position. */
};

/* For each channel of a Foley stream, this gives the program's channel that it plays, or SILENT. */
struct routing {
    int channels;
    int sources[MAX_CHANNELS];
};

/* Returns ALSA's usual order for 1 to MAX_CHANNELS channels. */
struct speakers speakers_usual(unsigned channels);

/* Picks the smallest of Foley's layouts that has all the speakers. Returns false if none has. */
bool speakers_route(const struct speakers *speakers, struct routing *routing);

/* These two make what libasound returns to a program, which frees it. They return NULL without memory. */
snd_pcm_chmap_t *speakers_to_chmap(const struct speakers *speakers);
snd_pcm_chmap_query_t **speakers_list_usual(void);
