/* The sample formats that the plugin takes, and how each becomes a float. Any thread. */
#pragma once

#include "client-lib/alsa/alsa.h"

struct sample_format {
    snd_pcm_format_t id;
    int bytes, bits; /* The bits that count are the low ones. */
    bool is_signed, is_float, is_little_endian;
};

/* Tells libasound which formats a program may choose. Returns 0 or a negative errno. */
int formats_offer(snd_pcm_ioplug_t *io);

struct sample_format format_describe(snd_pcm_format_t id);

/* Reads one sample, with full scale at 1. */
float format_read(const struct sample_format *format, const uint8_t *sample);
