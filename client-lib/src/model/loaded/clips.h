/* The game's clips and variation sets. A set is played like a clip, and draws one of its member clips each
 * time. The library makes that draw, so a daemon knows a set only by its limit. Under the library's lock. */
#pragma once

#include "client-lib/src/model/loaded/assets.h"
#include "protocol/base/hash.h"

struct clip {
    struct object object;
    int holders;             /* the game until it unloads the clip, each voice, and each set that it is in */
    bool is_unloaded;        /* by the game, for which the handle is now stale */
    struct asset *asset;     /* NULL for a set */
    struct limit_args limit; /* nothing is present if the game has set none */
    unsigned instances;      /* scratch space for instance_counts.c */
    struct list link;

    /* While it is being reloaded, this hidden clip loads its new sound. */
    struct clip *successor;
    struct list reload_link;

    /* Only for a set. */
    struct clip **members;
    struct variation variation;

    /* Only for a keyed clip, which a generator renders and which the game finds again by its key. */
    bool is_keyed;
    uint64_t key;
    struct generator *generator; /* until it has run */
    UT_hash_handle hh;
};

struct clips {
    struct context *context;
    struct assets *assets;
    struct list all;
    struct list reloads; /* the clips that have a successor */
    struct clip *by_key;
    int count;
};

void clips_init(struct clips *clips, struct context *context, struct assets *assets);
void clips_finish(struct clips *clips);

/* These return NULL for a handle that is stale, and for a key that has no clip. */
struct clip *clips_find(const struct clips *clips, uint64_t id);
struct clip *clips_find_keyed(const struct clips *clips, uint64_t key);

/* The clip takes over the asset or the generator, which is disposed of if the call fails. */
struct clip *clip_make(struct clips *clips, struct asset *asset);
struct clip *clip_make_keyed(struct clips *clips, uint64_t key, struct generator *generator);
struct clip *clip_make_set(struct clips *clips, const foley_variations *given);

/* Makes a successor, which takes over the asset as above, and takes the place of any earlier successor. */
bool clip_add_successor(struct clips *clips, struct clip *clip, struct asset *asset);
/* Frees the clip's successor, if it has one. */
void clip_drop_successor(struct clips *clips, struct clip *clip);

/* The game gives up its handle. */
void clip_unload(struct clips *clips, struct clip *clip);
/* Both take NULL. */
void clip_hold(struct clip *clip);
void clip_release(struct clips *clips, struct clip *clip);

/* Whether `named`, which may be NULL, is that clip or a set that has it. */
bool clip_may_play(const struct clip *named, const struct clip *clip);

void clip_set_limit(struct clips *clips, struct clip *clip, const struct limit_args *limit);

/* Fills in the info. For a clip that has failed, it then returns false with the clip's error. */
bool clip_describe(const struct clip *clip, foley_clip_info *info);
