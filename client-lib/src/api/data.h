/* Turns the game's foley_data into an asset. Under the library's lock, which is released while bytes from
 * memory are being copied. */
#pragma once

#include "client-lib/src/model/model.h"

/* Returns an asset that has no owner yet, or NULL. */
struct asset *data_make_asset(foley *audio, struct assets *assets, const foley_data *theirs);
/* Gives the bytes to an asset that has none. The caller must keep the asset alive meanwhile. */
bool data_fill_asset(foley *audio, struct assets *assets, struct asset *asset, const foley_data *data);

/* Describes raw samples in memory. Needs no lock. */
foley_data data_of_pcm(const void *samples, size_t frames, foley_format format, int rate, int channels);
