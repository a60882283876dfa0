/* The record of the scene: every client's world, and the time on the mix clock. The scene has no clock,
 * device or socket of its own, so time moves only when its owner says so. Nothing in this folder allocates.
 * Audio thread.
 *
 * For each block, the owner adds the new commands (batches.h), calls scene_prepare and scene_assign (step.h),
 * has the mixer render the real voices, and calls scene_advance. */
#pragma once

#include "daemon/scene/records/world.h"

/* The scene reaches the mixer and the file streams only through these functions. */
struct scene_hooks {
    void *owner;
    /* Returns a free source, or NULL while there is none. */
    struct source *(*acquire_source)(void *owner);
    /* The voice's source then finishes by itself, and needs nothing more from the voice. */
    void (*release_source)(void *owner, const struct voice *voice, enum release_mode mode);
    /* Returns how many frames a source has drifted ahead of its voice's place. */
    double (*source_lead)(const struct source *source);
    /* Returns the place up to which a source has read its voice's samples. */
    int64_t (*source_read_until)(const struct source *source);
    /* Tells a file stream or a loading clip which place is needed next, and sets the voice's `supplied` and
     * `supply`. */
    void (*request_frames)(void *owner, struct voice *voice, int64_t place);
    /* Says that the world has left the scene, and is about to be freed. */
    void (*forget_world)(void *owner, struct world *world);
};

struct scene_config {
    int rate, block_frames;
    int fade_frames; /* A released source plays on for this long. */
    double start_s;  /* This is the mix clock's time at frame 0. */
    /* Time is not real, so work that is over one block's budget takes further budgets and no time. */
    bool time_waits;
    struct duck client_ducks[MAX_CLIENT_DUCKS];
};

/* A voice in the ranking's heap. A higher key wins. */
struct candidate {
    uint64_t key;
    struct voice *voice;
};

/* See budget.h. Every figure is in units of work. */
struct budget {
    int64_t size;
    int64_t work;              /* This much has been done in this block. */
    int64_t high_water;        /* This is the most in any earlier block. */
    int64_t turn_start, limit; /* The turn began at one value of `work`, and must end at the other. */
};

struct scene {
    struct scene_config config;
    struct scene_hooks hooks;
    enum send_law send_law; /* The engine sets this once the mixer has opened. */
    int64_t now;            /* This is the first frame of the next block. */
    double time_s;          /* This is the same moment on the mix clock. */
    int64_t expected_until; /* This is the frame of the last start that is less than a second away. */
    struct list worlds;     /* The oldest is first. */
    bool index_in_use[MAX_CONNECTIONS];
    struct list turns; /* These are the worlds again, in the order of their turns. */
    struct list worlds_with_events;
    struct list accounts; /* These have a world in the scene. The oldest is first. */
    int account_count;
    struct list accounts_with_batches; /* These have a batch in `finished`. */
    struct budget budget;
    bool is_previewing; /* See scene_preview. */
    bool is_silenced;   /* See scene_silence. */
    int real_count, audible_count;
    int64_t rank_work; /* This is the cost, in rows, of ranking every world once. */
    uint64_t ranking;  /* This counts the rankings. */
    uint64_t last_serial;
    struct candidate *heap;
    struct voice_totals totals;
    int audible_high_water;
};

/* `heap` must have room for as many candidates as the largest cap. */
void scene_init(struct scene *scene, const struct scene_config *config, const struct scene_hooks *hooks,
                struct candidate *heap);

/* Adding a world that is already in the scene does nothing. */
void scene_add_world(struct scene *scene, struct world *world);
/* The world must have no real voices. Its events that have not been taken are dropped. */
void scene_remove_world(struct scene *scene, struct world *world);

/* Moves time on. While any voice is real, `frames` must be the block that the mixer has just rendered. */
void scene_advance(struct scene *scene, int64_t frames);

/* Returns the first frame at which something changes without a command, or NEVER. */
int64_t scene_next_change(const struct scene *scene);
/* Returns whether a scheduled voice starts so soon that a suspended device should be resumed now. */
bool scene_expects_sound(const struct scene *scene);

/* Returns the HRTF wish that any world made last, or HRTF_AUTO if there is none. */
enum hrtf_mode scene_latest_wish(const struct scene *scene);

/* Queues events for the loop thread. `events` is a mask of VOICE_EVENT values. */
void scene_post_event(struct scene *scene, struct voice *voice, unsigned events);
/* Takes a world's oldest event. Once a voice's end has been taken, the scene never looks at that voice again.
 */
bool scene_take_event(struct scene *scene, struct voice_event *event);

/* Fades are read at the end of a block, because the mixer ramps each gain across the block. */
static inline double scene_block_end_s(const struct scene *scene)
{
    return scene->time_s + (double)scene->config.block_frames / scene->config.rate;
}
