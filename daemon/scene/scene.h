/* Every client's world, and which of their voices are heard. It knows no clock, device or socket: time moves
 * when it is told to. Audio thread only, and nothing here allocates.
 *
 * A block is: commands, scene_prepare, scene_assign, the mixer's render, scene_advance. */
#pragma once

#include "daemon/scene/world.h"

/* What the scene asks of whoever makes the sound. */
struct stage {
    void *owner;
    /* A free source, or NULL while there is none. */
    struct source *(*seat)(void *owner);
    /* The voice's source finishes by itself, and needs nothing of the voice after this call. */
    void (*release)(void *owner, const struct voice *voice, enum parting parting);
    /* Tells a file stream the place that is needed next, and sets `supplied` and `supply_broken`. */
    void (*supply)(void *owner, struct voice *voice, int64_t place);
    /* The world is about to be freed. */
    void (*forget)(void *owner, struct world *world);
};

struct scene_config {
    int rate, block_frames;
    int fade_frames; /* that a released source plays on for */
    double start_s;  /* the mix clock at frame 0 */
    struct duck client_ducks[MAX_CLIENT_DUCKS];
};

struct candidate {
    uint64_t key;
    struct voice *voice;
};

struct scene {
    struct scene_config config;
    struct stage stage;
    int64_t now;            /* the first frame of the next block */
    double time_s;          /* the same on the mix clock */
    int64_t expected_until; /* the frame of the last start that is less than a second away */
    struct list worlds;
    struct list reports; /* voices with news for the loop thread */
    int real_count, audible_count;
    int64_t rank_work;   /* of ranking every world once */
    int64_t work;        /* voices visited since the caller last cleared it, beyond one a command */
    uint64_t ranking;    /* counts the rankings */
    uint64_t admissions; /* gives voices their serial numbers */
    struct candidate *heap;
    struct voice_totals totals;
    int audible_high_water;
};

/* `heap` has room for as many candidates as the largest cap. */
void scene_init(struct scene *scene, const struct scene_config *config, const struct stage *stage,
                struct candidate *heap);

/* Brings voices up to date, and counts those that could be heard. It may be called twice for one block. */
void scene_prepare(struct scene *scene);
/* Gives sources to at most `cap` voices and works out how each sounds. New voices start here. */
void scene_assign(struct scene *scene, int cap);

/* Time passes. While voices hold sources, it passes by the block that the mixer has rendered. */
void scene_advance(struct scene *scene, int64_t frames);
/* Time has passed that was never rendered. Voices give up their sources, and fed streams lose nothing. */
void scene_skip(struct scene *scene, int64_t frames);

/* The first frame at which something changes with no command; NEVER when nothing will. */
int64_t scene_next_change(const struct scene *scene);
/* Whether a voice is about to start at a set time, for which a resting device should wake now. */
bool scene_expects_sound(const struct scene *scene);

/* Takes the oldest piece of news. The scene never looks at a voice again once it has given its end. */
bool scene_take_news(struct scene *scene, struct voice_event *news);

/* Fades are read at the end of a block, since gains ramp across it. */
static inline double scene_block_end_s(const struct scene *scene)
{
    return scene->time_s + (double)scene->config.block_frames / scene->config.rate;
}
