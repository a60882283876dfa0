/* The bed plays the quiet voices of one loopback device for a fraction of OpenAL's cost. Foley resamples and
 * filters each voice, and adds it to a few buses (buses.h). Each bus is then panned once, or given one
 * HRTF, however many voices are in it. One thread at a
 * time, which needs the device's context only where noted. */
#pragma once

#include "daemon/mixer/bed/buses.h"
#include "daemon/mixer/bed/interpolator.h"
#include "daemon/mixer/bed/shelves.h"

/* A voice's first output is its direct sound, and the rest are its sends. */
enum { BED_CHANNELS = 2, BED_OUTPUTS = 7 };

/* What the bed remembers of one channel of a voice on its way to one output. */
struct bed_route {
    struct tone tone;
    struct shares shares;
};

/* What the bed remembers of a voice. Only bed.c looks inside. */
struct bed_voice {
    bool is_new, has_direction;
    uint8_t outputs; /* This has a bit for each output whose routes are valid. */
    int channels;
    float downmix[BED_CHANNELS];
    struct vec3 direction, send_direction;
    struct shares points; /* The direct sound is divided like this. */
    int nearest, from, to,
        left; /* Under HRTF, it is `left` blocks from the end of a move between two points. */
    struct bed_route routes[BED_OUTPUTS][BED_CHANNELS];
};

/* Some frames of a sound, with their channels interleaved. */
struct bed_input {
    int64_t first;
    int count;
    float *samples;
    double fraction,
        step;   /* The bed plays from this far after the frame INTERPOLATOR_REACH, at this speed. */
    int frames; /* It makes this many frames of the mix. */
};

/* How a voice is to sound at the end of a block. */
struct bed_sound {
    struct vec3 direction;
    float matrix[2]
                [BED_CHANNELS]; /* These are the gains of a 2D sound's channels in the left and the right. */
    uint8_t used;               /* This has a bit for each of `outputs` that is filled in. */
    struct bed_output {
        ALuint slot;
        float gain, gain_hf, gain_lf;
    } outputs[BED_OUTPUTS];
};

struct bed;

/* This needs the context. `hrtf` says whether the device has it. Returns NULL when memory has run out. */
struct bed *bed_open(const struct outlet_setup *setup, bool hrtf, double highest_step);
void bed_close(struct bed *bed);

/* Forgets the last voice. One that has a direction is played in mono, with the gains in `downmix`. */
void bed_voice_init(struct bed_voice *voice, int channels, bool has_direction, const float *downmix);

/* Says which frames of a sound are needed to play `frames` from `place` on, at most a fade's length. The
 * caller writes them to `samples`, and then calls one of the next two. */
struct bed_input bed_input(struct bed *bed, double place, double step, int frames);
/* Adds a voice's next block. */
void bed_play(struct bed *bed, struct bed_voice *voice, const struct bed_input *input,
              const struct bed_sound *sound);
/* Adds a voice's last frames in place of its next block, at the gains that it had. Those fall to zero if it
 * `fades`. After either function, the record must last until bed_before_render. */
void bed_play_out(struct bed *bed, struct bed_voice *voice, const struct bed_input *input, bool fades);

/* Call these just before and just after OpenAL renders a block. The first needs the context, and no deferral
 * of updates. The second returns whether the bed sounded. */
void bed_before_render(struct bed *bed);
bool bed_after_render(struct bed *bed, float *block);
