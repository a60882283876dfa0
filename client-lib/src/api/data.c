#include "client-lib/src/api/data.h"

#include "client-lib/src/api/call.h"

#include <sys/param.h>

bool data_fill_asset(foley *audio, struct assets *assets, struct asset *asset, const foley_data *data)
{
    if (!asset_describe(assets, asset, data))
        return false;
    if (asset->is_stored) {
        call_unlock(audio);
        bool is_written = store_write(&assets->store, asset->source.start,
                                      (const char *)data->bytes + data->start, asset->source.length);
        call_relock(audio);
        if (!is_written)
            return false;
    }
    asset_mark_ready(assets, asset);
    return true;
}

struct asset *data_make_asset(foley *audio, struct assets *assets, const foley_data *theirs)
{
    foley_data data = FOLEY_DATA_INIT;
    struct asset *asset = sized_read(&data, sizeof data, theirs, "data") ? asset_make() : NULL;
    if (!asset || data_fill_asset(audio, assets, asset, &data))
        return asset;
    asset_free(assets, asset);
    return NULL;
}

foley_data data_of_pcm(const void *samples, size_t frames, foley_format format, int rate, int channels)
{
    foley_data data = FOLEY_DATA_INIT;
    data.bytes = samples;
    data.format = (int32_t)format;
    data.rate = rate;
    data.channels = channels;
    size_t size = frame_bytes(format == FOLEY_S16 ? SAMPLES_S16 : SAMPLES_F32, MAX(channels, 1));
    if (__builtin_mul_overflow(frames, size, &data.length))
        data.length = UINT64_MAX;
    return data;
}
