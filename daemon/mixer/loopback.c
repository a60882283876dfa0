#include "daemon/mixer/loopback.h"

#include "daemon/base/openal_lock.h"
#include "daemon/mixer/player.h"
#include "protocol/base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Where worlds share a device, an effect slot counts as this many voices in the division of its cost. */
enum { VOICES_A_SLOT = 32 };

/* What one world has on the device in this block. */
struct usage {
    struct effect_input input;
    int slots;
    uint32_t denied_effects;
};

struct loopback {
    const struct mixer_config *config;
    ALCdevice *device;
    ALCcontext *context;
    struct loopback_traits traits;
    struct player *player;
    struct effect_slots *slots;
    struct bed *bed; /* This is NULL unless `traits.tiers`. */
    /* The device renders this many more blocks, so that nothing is left in its filters for the next client.
     */
    int ringing_blocks;
    int voices, held_slots;
    struct usage by_world[MAX_CONNECTIONS];
    double render_s;
    float block[];
};

static int sources_needed(const struct mixer_config *config)
{
    return config->voices + pool_spares(config->voices) + (config->tiers ? BUS_OUTLETS : 0);
}

static ALCcontext *create_context(ALCdevice *device, const struct mixer_config *config, int mode)
{
    ALCint layout = config->channels == 2   ? ALC_STEREO_SOFT
                    : config->channels == 6 ? ALC_5POINT1_SOFT
                                            : ALC_7POINT1_SOFT;
    /* clang-format off */
    const ALCint attributes[] = {
        ALC_FREQUENCY, config->rate,
        ALC_FORMAT_CHANNELS_SOFT, layout,
        ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT,
        ALC_MONO_SOURCES, player_most_sources(config) + BUS_OUTLETS,
        ALC_STEREO_SOURCES, 0,
        ALC_MAX_AUXILIARY_SENDS, mode & MODE_MANY_SENDS ? MAX_SOURCE_SENDS : 2,
        ALC_HRTF_SOFT, (mode & MODE_HRTF) != 0,
        ALC_OUTPUT_LIMITER_SOFT, ALC_FALSE,
        0};
    /* clang-format on */
    return alcCreateContext(device, attributes);
}

static int device_value(const struct loopback *loopback, ALCenum name)
{
    ALCint value = 0;
    alcGetIntegerv(loopback->device, name, 1, &value);
    return value;
}

static ALuint make_filter(ALint type)
{
    ALuint filter = 0;
    alGenFilters(1, &filter);
    alFilteri(filter, AL_FILTER_TYPE, type);
    return filter;
}

/* If the user's OpenAL settings limit its sources, the voices get them all. Returns false when memory has run
 * out. */
static bool set_up_bed(struct loopback *loopback)
{
    const struct mixer_config *config = loopback->config;
    struct loopback_traits *traits = &loopback->traits;
    struct outlet_setup setup;
    traits->tiers =
        config->tiers && traits->sources >= sources_needed(config) && outlet_set_up(&setup, config);
    loopback->bed = traits->tiers ? bed_open(&setup, traits->hrtf, MAX_STEP) : NULL;
    return !traits->tiers || loopback->bed;
}

static bool set_up_context(struct loopback *loopback)
{
    struct loopback_traits *traits = &loopback->traits;
    alcSetThreadContext(loopback->context);
    struct source_setup setup = {.resamplers = resamplers_find(loopback->config->resampler),
                                 .has_treble = loopback->config->rate > 10000};
    snprintf(traits->resampler, sizeof traits->resampler, "%s",
             alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, setup.resamplers.chosen));
    snprintf(traits->openal, sizeof traits->openal, "%s", alGetString(AL_VERSION));
    traits->send_law = strverscmp(traits->openal, "1.1 ALSOFT 1.22") < 0 ? SEND_LAW_1_19 : SEND_LAW_1_24;
    /* From version 1.23 on, a gain moves within 64 frames. */
    traits->gain_rise = strverscmp(traits->openal, "1.1 ALSOFT 1.23") < 0
                            ? 1
                            : MIN(64.0f / (float)loopback->config->block_frames, 1);
    traits->hrtf = device_value(loopback, ALC_HRTF_SOFT);
    traits->sources = device_value(loopback, ALC_MONO_SOURCES) + device_value(loopback, ALC_STEREO_SOURCES);
    traits->efx = alcIsExtensionPresent(loopback->device, "ALC_EXT_EFX");
    if (traits->efx) {
        setup.sends = MIN(device_value(loopback, ALC_MAX_AUXILIARY_SENDS), MAX_SOURCE_SENDS);
        setup.lowpass = make_filter(AL_FILTER_LOWPASS);
        setup.bandpass = make_filter(AL_FILTER_BANDPASS);
    }
    alDistanceModel(AL_NONE);
    alDopplerFactor(0);
    loopback->slots = effect_slots_open(loopback->config, setup.sends);
    loopback->player = set_up_bed(loopback) ? player_open(loopback->config, &setup, loopback->bed) : NULL;
    alcSetThreadContext(NULL);
    return loopback->slots && loopback->player;
}

struct loopback *loopback_open(const struct mixer_config *config, int mode, struct fault *fault)
{
    size_t samples = (size_t)config->block_frames * (size_t)config->channels;
    struct loopback *loopback = calloc(1, sizeof *loopback + samples * sizeof(float));
    if (!loopback) {
        fault_no_memory(fault);
        return NULL;
    }
    loopback->config = config;
    if ((loopback->device = alcLoopbackOpenDeviceSOFT(NULL)) &&
        (loopback->context = create_context(loopback->device, config, mode)) && set_up_context(loopback))
        return loopback;
    fault_set(fault, FAULT_SYSTEM, "OpenAL Soft cannot mix %d channels at %d Hz (error 0x%x)",
              config->channels, config->rate, (unsigned)alcGetError(loopback->device));
    loopback_close(loopback);
    return NULL;
}

/* The context and the device take all their OpenAL objects with them. */
void loopback_close(struct loopback *loopback)
{
    if (loopback->context)
        alcDestroyContext(loopback->context);
    if (loopback->device)
        alcCloseDevice(loopback->device);
    player_close(loopback->player);
    bed_close(loopback->bed);
    effect_slots_close(loopback->slots);
    free(loopback);
}

const struct loopback_traits *loopback_traits(const struct loopback *loopback)
{
    return &loopback->traits;
}

int loopback_sources_made(const struct loopback *loopback)
{
    return player_sources_made(loopback->player);
}

void loopback_add_status(const struct loopback *loopback, struct mixer_status *status)
{
    status->bed_voices += player_bed_voices(loopback->player);
    status->effects += effect_slots_in_use(loopback->slots);
    status->reverbs += effect_slots_with_reverb(loopback->slots);
}

bool loopback_is_silent(const struct loopback *loopback)
{
    return !loopback->ringing_blocks;
}

void loopback_count_voice(struct loopback *loopback, const struct voice *voice)
{
    struct effect_input *input = &loopback->by_world[voice->world->index].input;
    loopback->voices++;
    input->voices++;
    input->fed_effects |= voice->sound.fed_effects;
}

int loopback_voices(const struct loopback *loopback)
{
    return loopback->voices;
}

static void play_world(struct loopback *loopback, const struct scene *scene, struct world *world)
{
    struct usage *usage = &loopback->by_world[world->index];
    struct effect_route routes[WORLD_EFFECTS];
    usage->slots = effect_slots_route(loopback->slots, scene, world, usage->input, routes);
    loopback->held_slots += usage->slots;
    for (uint64_t fed = usage->input.fed_effects & world->used_effects; fed;) {
        int number = mask_take(&fed);
        usage->denied_effects |= (uint32_t)routes[number].is_denied << number;
    }
    if (usage->input.voices)
        player_play_world(loopback->player, loopback, world, routes, scene->now);
}

/* A thread that keeps a context also keeps its memory, so each thread gives it up again at once. */
void loopback_render(struct loopback *loopback, const struct scene *scene)
{
    double start_s = monotonic_s();
    alcSetThreadContext(loopback->context);
    alDeferUpdatesSOFT();
    LIST_EACH (link, &scene->worlds)
        play_world(loopback, scene, CONTAINER(link, struct world, link));
    effect_slots_step(loopback->slots, scene);
    alProcessUpdatesSOFT();
    player_before_render(loopback->player);
    if (loopback->bed)
        bed_before_render(loopback->bed);
    alcRenderSamplesSOFT(loopback->device, loopback->block, loopback->config->block_frames);
    bool sounded = loopback->bed && bed_after_render(loopback->bed, loopback->block);
    sounded |= !player_is_silent(loopback->player) || effect_slots_in_use(loopback->slots);
    loopback->ringing_blocks = sounded ? loopback->config->fade_blocks : MAX(loopback->ringing_blocks - 1, 0);
    player_after_render(loopback->player);
    alcSetThreadContext(NULL);
    loopback->render_s = monotonic_s() - start_s;
}

void loopback_deliver(struct loopback *loopback, struct scene *scene, struct pool *pool, float *block)
{
    for (int i = 0; i < loopback->config->block_frames * loopback->config->channels; i++)
        block[i] += loopback->block[i];
    player_return_sources(loopback->player, pool);
    int shares = loopback->voices + VOICES_A_SLOT * loopback->held_slots;
    if (!shares)
        return;
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        struct usage *usage = &loopback->by_world[world->index];
        int share = usage->input.voices + VOICES_A_SLOT * usage->slots;
        world->render_cost_s += (float)(loopback->render_s * share / shares);
        world->effect_slots += usage->slots;
        world->denied_effects |= usage->denied_effects;
        *usage = (struct usage){0};
    }
    loopback->voices = loopback->held_slots = 0;
}

void loopback_release(struct loopback *loopback, const struct voice *voice, enum release_mode mode)
{
    if (!openal_lock_for_mixer()) {
        player_abandon(loopback->player, voice);
        return;
    }
    alcSetThreadContext(loopback->context);
    player_release(loopback->player, voice, mode);
    alcSetThreadContext(NULL);
    openal_unlock();
}

void loopback_forget_world(struct loopback *loopback, const struct world *world)
{
    effect_slots_forget(loopback->slots, world);
}
