#include "client-lib/src/model/clips.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/model/assets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

void farewell(foley *audio, enum object_type type, uint64_t id)
{
    buffer_append(&audio->farewells, &(struct farewell){id, type}, sizeof(struct farewell));
}

struct clip *clip_find(foley *audio, foley_clip handle)
{
    struct clip *clip = handles_find(&audio->handles, handle.id, OBJECT_CLIP);
    return clip && !clip->unloaded ? clip : NULL;
}

static void destroy(foley *audio, struct clip *clip)
{
    asset_finish(audio, &clip->asset);
    callback_release(audio, clip->callback);
    list_remove(&clip->link);
    list_remove(&clip->unsent_link);
    list_remove(&clip->limit_link);
    free(clip->members);
    free(clip);
}

void clip_release(foley *audio, struct clip *clip)
{
    if (!clip || --clip->holders)
        return;
    for (int i = 0; clip->members && i < clip->variation.count; i++)
        clip_release(audio, clip->members[i]);
    if (clip->known)
        farewell(audio, OBJECT_CLIP, clip->object.id);
    else if (clip->limit.present && audio->link.state == LINK_UP)
        farewell(audio, (enum object_type)FAREWELL_LIMIT, clip->object.id);
    handles_remove(&audio->handles, &clip->object);
    audio->clip_count--;
    destroy(audio, clip);
}

static struct clip *make(void)
{
    struct clip *clip = calloc(1, sizeof *clip);
    if (!clip) {
        fault_no_memory(api_fault());
        return NULL;
    }
    clip->holders = 1;
    asset_init(&clip->asset);
    list_init(&clip->link);
    list_init(&clip->unsent_link);
    list_init(&clip->limit_link);
    return clip;
}

/* Gives it a handle if all is well so far, and otherwise destroys it. */
static foley_clip enlist(foley *audio, struct clip *clip, bool well)
{
    well = well && (audio->clip_count < LIMIT_CLIPS ||
                    FAIL(QUOTA, "clip: a game may have at most %d; unload some", LIMIT_CLIPS));
    well = well && (handles_add(&audio->handles, &clip->object, OBJECT_CLIP) || fault_no_memory(api_fault()));
    if (!well) {
        if (clip)
            destroy(audio, clip);
        return (foley_clip){0};
    }
    audio->clip_count++;
    list_append(&audio->clips, &clip->link);
    PUT(&clip->args, CLIP, clip, clip->object.id);
    if (!clip->members) {
        list_append(&audio->unsent_clips, &clip->unsent_link);
        asset_enlist(audio, &clip->asset, (struct queued_event){.clip = clip->object.id});
    }
    return (foley_clip){clip->object.id};
}

bool loop_points_read(int64_t start, int64_t end, bool *given)
{
    struct clip_args args = {.loop_start = start == -1 ? 0 : start, .loop_end = end == -1 ? 0 : end};
    *given = start != -1 || end != -1;
    return table_check(&clip_table, &args, BIT(CLIP_loop_start) | BIT(CLIP_loop_end), api_fault()) &&
           loop_points_check(args.loop_start, args.loop_end, api_fault());
}

foley_clip foley_load(foley *audio, const foley_data *theirs)
{
    foley_data data = FOLEY_DATA_INIT;
    bool loops;
    if (!api_read(&data, sizeof data, theirs, "data") ||
        !loop_points_read(data.loop_start, data.loop_end, &loops) || !api_enter(audio))
        return (foley_clip){0};
    struct clip *clip = make();
    bool well = clip && asset_describe(audio, &clip->asset, &data);
    if (well && loops) {
        clip->asset.facts.loop_start = MAX(data.loop_start, 0);
        clip->asset.facts.loop_end = MAX(data.loop_end, 0);
        PUT(&clip->args, CLIP, loop_start, clip->asset.facts.loop_start);
        PUT(&clip->args, CLIP, loop_end, clip->asset.facts.loop_end);
    }
    foley_clip handle = enlist(audio, clip, well);
    api_changed(audio, true);
    return handle;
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

static foley_data pcm_data(const void *samples, size_t frames, foley_format format, int rate, int channels)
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

foley_clip foley_load_pcm(foley *audio, const void *samples, size_t frames, foley_format format, int rate,
                          int channels)
{
    if (format == FOLEY_ENCODED && !FAIL(INVALID, "format: PCM is FOLEY_S16 or FOLEY_F32"))
        return (foley_clip){0};
    foley_data data = pcm_data(samples, frames, format, rate, channels);
    return foley_load(audio, &data);
}

void clip_rendered(foley *audio, struct clip *clip, const float *samples, size_t frames)
{
    const foley_generator *generator = &clip->callback->generator;
    foley_data data = pcm_data(samples, frames, FOLEY_F32, generator->rate, generator->channels);
    name_text name;
    snprintf(name, sizeof name, "key %" PRIu64, clip->key);
    data.name = name;
    callback_release(audio, clip->callback);
    clip->callback = NULL;
    clip->holders++;
    bool well = (samples || fault_no_memory(api_fault())) &&
                (frames || FAIL(BAD_FILE, "%s: its generator gave no frames", name)) &&
                asset_describe(audio, &clip->asset, &data);
    if (well)
        clip->asset.state = ASSET_UNSENT;
    else
        asset_failed(audio, &clip->asset, api_fault());
    clip_release(audio, clip);
}

static foley_clip make_keyed(foley *audio, uint64_t key, struct callback *callback)
{
    float seconds = callback->generator.seconds;
    struct clip *clip = (seconds > 0 && seconds <= 3600) ||
                                FAIL(INVALID, "seconds: %g is not between 0 and 3600", (double)seconds)
                            ? make()
                            : NULL;
    if (!clip) {
        callback_release(audio, callback);
        return (foley_clip){0};
    }
    clip->callback = callback;
    clip->asset.state = ASSET_RENDERING;
    clip->key = key;
    foley_clip handle = enlist(audio, clip, true);
    if (!handle.id)
        return handle;
    HASH_ADD(hh, audio->keyed_clips, key, sizeof key, clip);
    if (!clip->hh.tbl) {
        clip_release(audio, clip);
        fault_no_memory(api_fault());
        return (foley_clip){0};
    }
    clip->keyed = true;
    callback_enlist(audio, callback, handle.id);
    return handle;
}

foley_clip foley_load_keyed(foley *audio, uint64_t key, const foley_generator *generator)
{
    struct callback *callback = callback_make(generator);
    if (!callback || !api_enter(audio)) {
        callback_discard(callback);
        return (foley_clip){0};
    }
    struct clip *clip;
    HASH_FIND(hh, audio->keyed_clips, &key, sizeof key, clip);
    foley_clip handle = clip ? (foley_clip){clip->object.id} : make_keyed(audio, key, callback);
    api_changed(audio, true);
    if (clip)
        callback_discard(callback);
    return handle;
}

static bool describe_set(foley *audio, struct clip *set, const foley_variations *given)
{
    struct variations_args args = {.gain_min = given->gain_min,
                                   .gain_max = given->gain_max,
                                   .pitch_min = given->pitch_min,
                                   .pitch_max = given->pitch_max,
                                   .seed = (int64_t)given->seed};
    uint64_t ranges = BIT(VARIATIONS_gain_min) | BIT(VARIATIONS_gain_max) | BIT(VARIATIONS_pitch_min) |
                      BIT(VARIATIONS_pitch_max);
    if (!given->clips)
        return FAIL(INVALID, "clips: it is NULL");
    if (!table_check(&variations_table, &args, ranges, api_fault()) ||
        !variations_read(&set->variation, &args, given->count, api_fault()))
        return false;
    if (!(set->members = calloc(given->count, sizeof(struct clip *))))
        return fault_no_memory(api_fault());
    for (uint32_t i = 0; i < given->count; i++)
        if (!(set->members[i] = clip_find(audio, given->clips[i])) || set->members[i]->members)
            return FAIL(NOT_FOUND, "clips: entry %u is not a clip", (unsigned)i);
    return true;
}

foley_clip foley_make_variations(foley *audio, const foley_variations *theirs)
{
    foley_variations given = FOLEY_VARIATIONS_INIT;
    if (!api_read(&given, sizeof given, theirs, "variations") || !api_enter(audio))
        return (foley_clip){0};
    struct clip *set = make();
    foley_clip handle = enlist(audio, set, set && describe_set(audio, set, &given));
    for (uint32_t i = 0; handle.id && i < given.count; i++)
        set->members[i]->holders++;
    api_leave(audio);
    return handle;
}

void foley_unload(foley *audio, foley_clip handle)
{
    if (!api_enter(audio))
        return;
    struct clip *clip = clip_find(audio, handle);
    if (clip) {
        if (clip->keyed)
            HASH_DELETE(hh, audio->keyed_clips, clip);
        clip->unloaded = true;
        clip_release(audio, clip);
    }
    api_changed(audio, true);
}

static bool describe(const struct clip *clip, foley_clip_info *theirs)
{
    const struct loaded_args *facts = &clip->asset.facts;
    foley_clip_info info = {0,
                            FOLEY_CLIP_LOADED,
                            facts->rate,
                            facts->channels,
                            facts->frames,
                            facts->loop_start,
                            facts->loop_end,
                            facts->rate ? (double)facts->frames / facts->rate : 0};
    const struct asset *failed = NULL;
    for (int i = 0; i < (clip->members ? clip->variation.count : 1); i++) {
        const struct asset *asset = clip->members ? &clip->members[i]->asset : &clip->asset;
        failed = asset->state == ASSET_FAILED ? asset : failed;
        info.state = asset->announced ? info.state : FOLEY_CLIP_LOADING;
    }
    info.state = failed ? FOLEY_CLIP_FAILED : info.state;
    return api_write(theirs, &info, sizeof info, "info") &&
           (!failed || fault_set(api_fault(), failed->failure_code, "%s",
                                 failed->failure ? failed->failure : "it failed to load"));
}

foley_result foley_get_clip(foley *audio, foley_clip handle, foley_clip_info *info)
{
    if (!api_enter(audio))
        return foley_last_result();
    const struct clip *clip = clip_find(audio, handle);
    bool well = clip ? describe(clip, info) : FAIL(NOT_FOUND, "clip: it is not loaded");
    api_leave(audio);
    return well ? FOLEY_OK : foley_last_result();
}

foley_result foley_limit_clip(foley *audio, foley_clip handle, int instances, foley_steal steal,
                              double interval)
{
    struct limit_args limit = {(BIT(LIMIT_FIELD_COUNT) - 1) & ~BIT(LIMIT_channel),
                               handle.id,
                               0,
                               instances,
                               (int32_t)steal,
                               interval};
    if (!table_check(&limit_table, &limit, limit.present & ~BIT(LIMIT_clip), api_fault()) ||
        !api_enter(audio))
        return foley_last_result();
    struct clip *clip = clip_find(audio, handle);
    if (clip) {
        clip->limit = limit;
        list_join(&audio->dirty_limits, &clip->limit_link);
    }
    return api_changed(audio, clip || FAIL(NOT_FOUND, "clip: it is not loaded"));
}
