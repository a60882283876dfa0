/* An asset is the bytes of a clip or a file stream: a range of a file on disk, or of the store. The library
 * never decodes them. It opens a file only for as long as it takes to send its descriptor to a daemon. Under
 * the library's lock. */
#pragma once

#include "client-lib/src/model/base/arguments.h"
#include "client-lib/src/model/base/context.h"
#include "client-lib/src/model/loaded/store.h"
#include "protocol/wire/messages.h"

#include <time.h>

/* What the game has been told about an asset. It only moves down this list, so a restart does not change it.
 */
enum asset_state {
    ASSET_RENDERING, /* its generator has yet to make its bytes */
    ASSET_LOADING,   /* no daemon has decoded it yet */
    ASSET_LOADED,
    ASSET_FAILED,
};

/* The samples that a daemon decoded from an asset's file, as raw PCM in the store. They stand in for a file
 * that can no longer be trusted. */
struct sample_copy {
    struct source_args source;
    char speakers[MAX_SPEAKERS];
    int64_t frames; /* so many have been copied */
};

struct asset {
    enum asset_state state;
    uint64_t clip, voice; /* its owner is one of these, which its events name */
    struct source_args source;
    struct loop_points loop;
    struct loaded_args facts; /* its length and format; all zero while they are unknown */

    char *path;       /* NULL if it is not a file on disk */
    char *given_path; /* the same, but with its links left unresolved, and even if the file was missing */
    struct sample_copy *copy; /* NULL for none */
    bool is_stored;           /* it has a range in the store */
    int64_t file_bytes;
    struct timespec file_time;
    bool has_changed; /* the file differs from the one that the game was told about */

    int deaths; /* how many daemons in a row have died while they were loading it */
    enum fault_code failure_code;
    char *failure; /* NULL unless it has failed, and then too if memory had run out */
    char *warning; /* what its load warned of, which is kept only if it has no owner to tell */
};

struct assets {
    struct context *context;
    struct store store;
    int loading, settled; /* of the assets that have an owner; a settled one has loaded or failed */
};

void assets_init(struct assets *assets, struct context *context);
void assets_finish(struct assets *assets);

/* Makes an asset that has no bytes yet. */
struct asset *asset_make(void);
/* Takes NULL. */
void asset_free(struct assets *assets, struct asset *asset);

/* Says where the bytes are, and fails for a bad argument. For bytes in memory it only reserves their range,
 * which the caller must fill with store_write. A file that is missing is no bad argument: its asset fails. */
bool asset_describe(struct assets *assets, struct asset *asset, const foley_data *data);
/* The bytes are in place, so a daemon may load them. */
void asset_mark_ready(struct assets *assets, struct asset *asset);
/* From now on the asset is counted, and the game hears what becomes of it. */
void asset_set_owner(struct assets *assets, struct asset *asset, const struct object *owner);

/* Describes the asset's file as the game did. The result points into the asset. */
foley_data asset_file_data(const struct asset *asset);
/* The asset takes the bytes and facts of one that has loaded and has no owner, which is left with the old
 * ones. The game is told. */
void asset_replace(struct assets *assets, struct asset *asset, struct asset *loaded);
/* Tells the game that this asset, which has no owner, has failed to replace the clip's. */
void asset_tell_failed_reload(struct assets *assets, const struct asset *failed, uint64_t clip);

/* Adds the next piece to the asset's copy, which begins with the first. Fails if the piece does not fit, or
 * cannot be stored. */
bool asset_extend_copy(struct assets *assets, struct asset *asset, const struct piece_args *piece);
/* Does nothing to a copy that is complete. */
void asset_drop_partial_copy(struct assets *assets, struct asset *asset);

/* Returns a descriptor for a daemon, or -1. In that case either the asset has failed, or errno says that no
 * descriptor was free. */
int asset_open(struct assets *assets, struct asset *asset);

/* A daemon has decoded it. The game is told the first time, and again if the file has changed. */
void asset_mark_loaded(struct assets *assets, struct asset *asset, const struct loaded_args *facts);
void asset_fail(struct assets *assets, struct asset *asset, const struct fault *fault);

static inline bool asset_is_settled(const struct asset *asset)
{
    return asset->state == ASSET_LOADED || asset->state == ASSET_FAILED;
}

/* Whether it has bytes that a daemon can be sent. */
static inline bool asset_is_playable(const struct asset *asset)
{
    return asset->state == ASSET_LOADING || asset->state == ASSET_LOADED;
}

static inline bool asset_has_whole_copy(const struct asset *asset)
{
    return asset->copy && asset->copy->frames == asset->facts.frames;
}

/* Whether a new daemon could have the asset's sound only from its file. */
static inline bool asset_depends_on_file(const struct asset *asset)
{
    return asset->path && asset_is_playable(asset) && !asset_has_whole_copy(asset);
}
