/* The public functions for clips and variation sets. */
#include "client-lib/src/api/call.h"
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/api/data.h"
#include "client-lib/src/model/reloads.h"

static foley_clip leave_with(foley *audio, const struct clip *clip)
{
    foley_clip handle = {clip ? clip->object.id : 0};
    call_leave_changed(audio, true);
    return handle;
}

foley_clip foley_load(foley *audio, const foley_data *data)
{
    struct model *model = call_enter(audio);
    if (!model)
        return (foley_clip){0};
    struct asset *asset = data_make_asset(audio, &model->assets, data);
    return leave_with(audio, asset ? clip_make(&model->clips, asset) : NULL);
}

foley_clip foley_load_file(foley *audio, const char *path)
{
    foley_data data = FOLEY_DATA_INIT;
    data.path = path;
    return foley_load(audio, &data);
}

foley_clip foley_load_memory(foley *audio, const void *bytes, size_t length)
{
    foley_data data = FOLEY_DATA_INIT;
    data.bytes = bytes;
    data.length = length;
    return foley_load(audio, &data);
}

foley_clip foley_load_pcm(foley *audio, const void *samples, size_t frames, foley_format format, int rate,
                          int channels)
{
    if (format == FOLEY_ENCODED) {
        FAIL(INVALID, "format: PCM is FOLEY_S16 or FOLEY_F32");
        return (foley_clip){0};
    }
    foley_data data = data_of_pcm(samples, frames, format, rate, channels);
    return foley_load(audio, &data);
}

foley_clip foley_load_keyed(foley *audio, uint64_t key, const foley_generator *theirs)
{
    struct generator *generator = callbacks_make_generator(theirs);
    struct model *model = generator ? call_enter(audio) : NULL;
    if (!model) {
        callbacks_discard_generator(generator);
        return (foley_clip){0};
    }
    const struct clip *existing = clips_find_keyed(&model->clips, key);
    foley_clip handle =
        leave_with(audio, existing ? existing : clip_make_keyed(&model->clips, key, generator));
    if (existing)
        callbacks_discard_generator(generator);
    return handle;
}

foley_clip foley_make_variations(foley *audio, const foley_variations *theirs)
{
    foley_variations given = FOLEY_VARIATIONS_INIT;
    struct model *model = sized_read(&given, sizeof given, theirs, "variations") ? call_enter(audio) : NULL;
    return model ? leave_with(audio, clip_make_set(&model->clips, &given)) : (foley_clip){0};
}

static struct clip *find_reloadable(const struct model *model, foley_clip handle)
{
    struct clip *clip = clips_find(&model->clips, handle.id);
    if (!clip)
        FAIL(NOT_FOUND, "clip: it is not loaded");
    else if (!clip->asset)
        FAIL(INVALID, "clip: it is a variation set; reload its members");
    return clip && clip->asset ? clip : NULL;
}

/* "Its file" is the one that the game named last, even if that is still loading. */
static struct asset *read_file_again(foley *audio, struct model *model, const struct clip *clip)
{
    const struct asset *latest = (clip->successor ? clip->successor : clip)->asset;
    if (!latest->given_path) {
        FAIL(INVALID, "data: it is NULL, and the clip did not come from a file");
        return NULL;
    }
    foley_data data = asset_file_data(latest);
    return data_make_asset(audio, &model->assets, &data);
}

foley_result foley_reload(foley *audio, foley_clip handle, const foley_data *data)
{
    struct model *model = call_enter(audio);
    if (!model)
        return foley_last_result();
    struct clip *clip = find_reloadable(model, handle);
    if (!clip)
        return call_leave(audio, false);
    /* Another thread may unload the clip while the bytes are being copied. */
    clip_hold(clip);
    struct asset *asset =
        data ? data_make_asset(audio, &model->assets, data) : read_file_again(audio, model, clip);
    bool has_begun = asset && reload_begin(model, clip, asset);
    clip_release(&model->clips, clip);
    return call_leave_changed(audio, has_begun);
}

void foley_unload(foley *audio, foley_clip handle)
{
    struct model *model = call_enter(audio);
    if (!model)
        return;
    struct clip *clip = clips_find(&model->clips, handle.id);
    if (clip)
        clip_unload(&model->clips, clip);
    call_leave_changed(audio, true);
}

foley_result foley_get_clip(foley *audio, foley_clip handle, foley_clip_info *theirs)
{
    const struct model *model = call_enter(audio);
    if (!model)
        return foley_last_result();
    const struct clip *clip = clips_find(&model->clips, handle.id);
    if (!clip)
        return call_leave(audio, FAIL(NOT_FOUND, "clip: it is not loaded"));
    foley_clip_info info;
    bool is_sound = clip_describe(clip, &info);
    return call_leave(audio, sized_write(theirs, &info, sizeof info, "info") && is_sound);
}

foley_result foley_limit_clip(foley *audio, foley_clip handle, int instances, foley_steal steal,
                              double interval)
{
    struct limit_args limit = {0};
    PUT(&limit, LIMIT, instances, instances);
    PUT(&limit, LIMIT, steal, (int32_t)steal);
    PUT(&limit, LIMIT, interval, interval);
    struct model *model =
        table_check(&limit_table, &limit, limit.present, last_fault()) ? call_enter(audio) : NULL;
    if (!model)
        return foley_last_result();
    struct clip *clip = clips_find(&model->clips, handle.id);
    if (!clip)
        return call_leave(audio, FAIL(NOT_FOUND, "clip: it is not loaded"));
    PUT(&limit, LIMIT, clip, handle.id);
    clip_set_limit(&model->clips, clip, &limit);
    return call_leave_changed(audio, true);
}
