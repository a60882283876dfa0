/* Filters and effects must sound the same on the drop-in as on OpenAL Soft: within 1 dB in each speaker while
 * the sound plays, and within 2 dB in the tail. */
#include "tests/openal/harness.h"

#include <signal.h>

enum { NOISE_FRAMES = 60 * BLOCK };
#define NOISE_S ((double)NOISE_FRAMES / RATE)

struct setting {
    ALenum name;
    float value;
};

struct filter {
    ALenum type;
    struct setting settings[4];
};

struct send {
    ALenum type; /* of its effect; 0 ends the list */
    struct setting settings[6];
    struct filter filter;
    float slot_loss;  /* the slot's gain is 1 less this */
    bool is_manual;   /* AL_EFFECTSLOT_AUXILIARY_SEND_AUTO is off */
    bool shares_slot; /* it leads to the slot of the send before */
};

/* The direct sound is muted unless the scene has a direct filter. */
struct scene {
    const char *name;
    struct send sends[FOLEY_SENDS];
    struct filter direct;
    struct setting source[6];
    float distance;
    ALenum model;
    bool is_stereo, faces_away, pans_reverb;
    struct openal_setup setup;
};

/* Noise with a bass and a treble tone has something for every filter and effect to change. */
static ALuint make_noise(struct openal *al, int channels)
{
    static float samples[2 * NOISE_FRAMES];
    unsigned seed = 1;
    for (int i = 0; i < channels * NOISE_FRAMES; i++) {
        int frame = i / channels;
        double tones = sin(frame * 2 * M_PI * 125 / RATE) + sin(frame * 2 * M_PI * 7000 / RATE);
        samples[i] = (float)(0.04 * tones + (rand_r(&seed) % 1000 - 500) / (i % channels ? 20000.0 : 6000.0));
    }
    ALuint buffer = 0;
    al->alGenBuffers(1, &buffer);
    al->alBufferData(buffer, channels == 1 ? AL_FORMAT_MONO_FLOAT32 : AL_FORMAT_STEREO_FLOAT32, samples,
                     channels * NOISE_FRAMES * (int)sizeof(float), RATE);
    return buffer;
}

static ALint make_filter(struct openal *al, const struct filter *wanted)
{
    ALuint filter = 0;
    al->alGenFilters(1, &filter);
    al->alFilteri(filter, AL_FILTER_TYPE, wanted->type);
    for (const struct setting *setting = wanted->settings; setting->name; setting++)
        al->alFilterf(filter, setting->name, setting->value);
    return (ALint)filter;
}

static ALuint make_slot(struct openal *al, const struct send *send, bool pans_reverb)
{
    ALuint effect = 0, slot = 0;
    assert_int_equal(al->alGetError(), AL_NO_ERROR);
    al->alGenEffects(1, &effect);
    al->alEffecti(effect, AL_EFFECT_TYPE, send->type);
    for (const struct setting *setting = send->settings; setting->name; setting++) {
        al->alEffectf(effect, setting->name, setting->value);
        if (al->alGetError() != AL_NO_ERROR)
            al->alEffecti(effect, setting->name, (ALint)setting->value);
    }
    if (pans_reverb) {
        al->alEffectfv(effect, AL_EAXREVERB_REFLECTIONS_PAN, (ALfloat[]){0.8f, 0, 0.3f});
        al->alEffectfv(effect, AL_EAXREVERB_LATE_REVERB_PAN, (ALfloat[]){-0.9f, 0, -0.2f});
    }
    al->alGenAuxiliaryEffectSlots(1, &slot);
    al->alAuxiliaryEffectSloti(slot, AL_EFFECTSLOT_EFFECT, (ALint)effect);
    al->alAuxiliaryEffectSlotf(slot, AL_EFFECTSLOT_GAIN, 1 - send->slot_loss);
    al->alAuxiliaryEffectSloti(slot, AL_EFFECTSLOT_AUXILIARY_SEND_AUTO, !send->is_manual);
    al->alDeleteEffects(1, &effect);
    return slot;
}

static ALuint build(struct openal *al, const struct scene *scene)
{
    static const struct filter mute = {AL_FILTER_LOWPASS, {{AL_LOWPASS_GAIN, 0}}};
    float distance = scene->distance ? scene->distance : 1;
    ALuint source = openal_source(al, make_noise(al, scene->is_stereo ? 2 : 1)), slot = 0;
    al->alDistanceModel(scene->model ? scene->model : AL_INVERSE_DISTANCE_CLAMPED);
    al->alSource3f(source, AL_POSITION, 0.6f * distance, 0, -0.8f * distance);
    if (scene->faces_away) {
        al->alSource3f(source, AL_DIRECTION, 0.6f, 0, -0.8f);
        al->alSourcef(source, AL_CONE_INNER_ANGLE, 30);
        al->alSourcef(source, AL_CONE_OUTER_ANGLE, 90);
        al->alSourcef(source, AL_CONE_OUTER_GAIN, 0.4f);
        al->alSourcef(source, AL_CONE_OUTER_GAINHF, 0.1f);
    }
    for (const struct setting *setting = scene->source; setting->name; setting++) {
        al->alSourcef(source, setting->name, setting->value);
        if (al->alGetError() != AL_NO_ERROR)
            al->alSourcei(source, setting->name, (ALint)setting->value);
    }
    al->alSourcei(source, AL_DIRECT_FILTER, make_filter(al, scene->direct.type ? &scene->direct : &mute));
    for (int i = 0; i < FOLEY_SENDS && scene->sends[i].type; i++) {
        slot = scene->sends[i].shares_slot ? slot : make_slot(al, &scene->sends[i], scene->pans_reverb);
        al->alSource3i(source, AL_AUXILIARY_SEND_FILTER, (ALint)slot, i,
                       make_filter(al, &scene->sends[i].filter));
    }
    assert_int_equal(al->alGetError(), AL_NO_ERROR);
    return source;
}

static struct openal *open_for(enum openal_side side, const struct scene *scene)
{
    static const ALCint attributes[] = {ALC_MAX_AUXILIARY_SENDS, FOLEY_SENDS, 0};
    struct openal_setup setup = scene->setup;
    setup.attributes = attributes;
    struct openal *al = openal_open(side, setup);
    /* The scene before has to fade out. */
    openal_render(al, 80 * BLOCK_S);
    return al;
}

/* Returns how many speakers differ by more than is allowed. Silence is anything below -90 dB. */
static int compare(const char *name, const struct samples *heard, double from_s, double to_s,
                   double allowed_db)
{
    int wrong = 0;
    for (int speaker = 0; speaker < heard[REAL].channels; speaker++) {
        double levels[SIDES];
        for (enum openal_side side = REAL; side < SIDES; side++)
            levels[side] =
                decibels(fmax(samples_rms(samples_part(heard[side], from_s, to_s), speaker), 3e-5));
        bool is_wrong = !(fabs(levels[REAL] - levels[DROP_IN]) <= allowed_db);
        if (is_wrong || getenv("FOLEY_SHOW_LEVELS"))
            print_message("%s, speaker %d, from %.2f s: %.2f dB, and %.2f on OpenAL Soft\n", name, speaker,
                          from_s, levels[DROP_IN], levels[REAL]);
        wrong += is_wrong;
    }
    return wrong;
}

static void check_scenes(const struct scene *scenes, size_t count)
{
    int wrong = 0;
    for (const struct scene *scene = scenes; scene < scenes + count; scene++) {
        struct samples heard[SIDES];
        for (enum openal_side side = REAL; side < SIDES; side++) {
            struct openal *al = open_for(side, scene);
            al->alSourcePlay(build(al, scene));
            heard[side] = openal_render(al, 150 * BLOCK_S);
        }
        /* The compressor of OpenAL Soft 1.25 is silent, and the daemon lets the sound through instead. */
        if (scene->sends[0].type == AL_EFFECT_COMPRESSOR && samples_peak(heard[REAL]) == 0 &&
            !openal_is_old())
            continue;
        if (samples_peak(heard[REAL]) < 1e-3)
            fail_msg("%s is silent on OpenAL Soft", scene->name);
        wrong += compare(scene->name, heard, 0.02, NOISE_S, 1) +
                 compare(scene->name, heard, NOISE_S + 0.05, 0.8, 2);
    }
    assert_int_equal(wrong, 0);
}

#define CHECK_SCENES(...)                               \
    static const struct scene scenes[] = {__VA_ARGS__}; \
    check_scenes(scenes, sizeof scenes / sizeof *scenes)
/* clang-format off */
#define SEND(name, ...) {.type = AL_EFFECT_##name, __VA_ARGS__}
#define TUNED(name, ...) SEND(name, .settings = {__VA_ARGS__})
#define PLAIN_SEND(name) {.type = AL_EFFECT_##name}
#define BAND {AL_FILTER_BANDPASS, {{AL_BANDPASS_GAIN, 0.7f}, {AL_BANDPASS_GAINLF, 0.2f}, {AL_BANDPASS_GAINHF, 0.1f}}}
#define OPEN {.type = AL_FILTER_LOWPASS}

TEST(each_effect_sounds_as_on_openal_soft)
{
    CHECK_SCENES(
        {"reverb", .sends = {PLAIN_SEND(REVERB)}},
        {"long reverb", .sends = {TUNED(REVERB, {AL_REVERB_DECAY_TIME, 6}, {AL_REVERB_GAINHF, 0.2f})}},
        {"EAX reverb", .pans_reverb = true,
         .sends = {TUNED(EAXREVERB, {AL_EAXREVERB_GAINLF, 0.1f}, {AL_EAXREVERB_DECAY_LFRATIO, 0.3f},
                         {AL_EAXREVERB_HFREFERENCE, 1500}, {AL_EAXREVERB_GAINHF, 0.3f})}},
        {"echo", .sends = {TUNED(ECHO, {AL_ECHO_DELAY, 0.05f}, {AL_ECHO_FEEDBACK, 0.7f}, {AL_ECHO_SPREAD, 0.5f})}},
        {"chorus", .sends = {TUNED(CHORUS, {AL_CHORUS_FEEDBACK, 0.8f}, {AL_CHORUS_WAVEFORM, 0})}},
        {"flanger", .sends = {TUNED(FLANGER, {AL_FLANGER_FEEDBACK, 0.85f}, {AL_FLANGER_PHASE, 90})}},
        {"distortion", .sends = {TUNED(DISTORTION, {AL_DISTORTION_EDGE, 0.6f}, {AL_DISTORTION_GAIN, 0.3f})}},
        {"equalizer", .sends = {TUNED(EQUALIZER, {AL_EQUALIZER_LOW_GAIN, 4}, {AL_EQUALIZER_HIGH_GAIN, 0.2f})}},
        {"compressor", .sends = {SEND(COMPRESSOR, .slot_loss = 0.5f)}},
        {"ring modulator", .sends = {TUNED(RING_MODULATOR, {AL_RING_MODULATOR_WAVEFORM, 2})}},
        {"pitch shifter", .sends = {TUNED(PITCH_SHIFTER, {AL_PITCH_SHIFTER_COARSE_TUNE, -5})}},
        {"autowah", .sends = {TUNED(AUTOWAH, {AL_AUTOWAH_RESONANCE, 30})}},
        {"frequency shifter", .sends = {TUNED(FREQUENCY_SHIFTER, {AL_FREQUENCY_SHIFTER_FREQUENCY, 300})}});
}

TEST(filters_and_sends_sound_as_on_openal_soft)
{
    CHECK_SCENES(
        {"low-pass", .direct = {AL_FILTER_LOWPASS, {{AL_LOWPASS_GAIN, 0.8f}, {AL_LOWPASS_GAINHF, 0.05f}}}},
        {"high-pass", .direct = {AL_FILTER_HIGHPASS, {{AL_HIGHPASS_GAINLF, 0.05f}}}},
        {"band-pass on stereo", .direct = BAND, .is_stereo = true},
        {"filtered send", .sends = {SEND(EQUALIZER, .filter = BAND)}},
        {"stereo reverb", .sends = {PLAIN_SEND(REVERB)}, .is_stereo = true},
        {"direct channels", .sends = {PLAIN_SEND(EQUALIZER)}, .is_stereo = true,
         .source = {{AL_DIRECT_CHANNELS_SOFT, 1}}},
        {"one slot twice", .sends = {SEND(ECHO, .filter = BAND), SEND(ECHO, .shares_slot = true)}},
        {"four sends", .direct = BAND,
         .sends = {PLAIN_SEND(REVERB), PLAIN_SEND(CHORUS), PLAIN_SEND(RING_MODULATOR), PLAIN_SEND(ECHO)}},
        {"headphones", .sends = {PLAIN_SEND(REVERB), PLAIN_SEND(ECHO)}, .setup.hrtf = true},
        {"5.1", .sends = {PLAIN_SEND(EAXREVERB)}, .pans_reverb = true, .setup.channels = 6});
}

TEST(distance_and_cones_lower_a_send_as_on_openal_soft)
{
    CHECK_SCENES(
        {"far reverb", .distance = 60,
         .sends = {TUNED(EAXREVERB, {AL_EAXREVERB_DECAY_TIME, 0.8f}, {AL_EAXREVERB_DECAY_LFRATIO, 0.4f})}},
        {"beyond max", .distance = 80, .sends = {PLAIN_SEND(REVERB)}, .source = {{AL_MAX_DISTANCE, 10}}},
        {"room rolloff", .distance = 12, .sends = {TUNED(REVERB, {AL_REVERB_ROOM_ROLLOFF_FACTOR, 0.3f})},
         .source = {{AL_ROOM_ROLLOFF_FACTOR, 0.5f}}},
        {"far echo in thick air", .distance = 40, .sends = {PLAIN_SEND(ECHO)},
         .source = {{AL_AIR_ABSORPTION_FACTOR, 8}}},
        {"reverb in thick air", .distance = 20, .sends = {PLAIN_SEND(REVERB)},
         .source = {{AL_AIR_ABSORPTION_FACTOR, 8}, {AL_ROLLOFF_FACTOR, 2}}},
        {"manual slot", .distance = 20, .sends = {SEND(REVERB, .is_manual = true)}},
        {"linear, out of earshot", .distance = 30, .model = AL_LINEAR_DISTANCE_CLAMPED,
         .sends = {PLAIN_SEND(REVERB)}, .source = {{AL_MAX_DISTANCE, 20}}},
        {"exponent with limits", .distance = 30, .model = AL_EXPONENT_DISTANCE, .sends = {PLAIN_SEND(CHORUS)},
         .source = {{AL_ROOM_ROLLOFF_FACTOR, 0.9f}, {AL_MIN_GAIN, 0.2f}}},
        {"cone", .faces_away = true, .sends = {PLAIN_SEND(EQUALIZER)}},
        {"no auto gain", .faces_away = true, .distance = 60, .sends = {PLAIN_SEND(REVERB)},
         .source = {{AL_AUXILIARY_SEND_FILTER_GAIN_AUTO, 0}}},
        {"no auto tone", .faces_away = true, .sends = {PLAIN_SEND(EQUALIZER)},
         .source = {{AL_AUXILIARY_SEND_FILTER_GAINHF_AUTO, 0}}},
        {"no auto tone on the direct sound", .faces_away = true, .direct = OPEN,
         .source = {{AL_DIRECT_FILTER_GAINHF_AUTO, 0}}});
}

static const struct scene busy = {
    "busy", .direct = BAND, .distance = 3, .source = {{AL_LOOPING, 1}},
    .sends = {TUNED(REVERB, {AL_REVERB_DECAY_TIME, 0.5f}), SEND(EQUALIZER, .filter = BAND, .slot_loss = 0.3f),
              TUNED(ECHO, {AL_ECHO_FEEDBACK, 0.2f})}};
/* clang-format on */

TEST(effects_and_filters_come_back_after_the_daemon_is_killed)
{
    struct samples heard[SIDES];
    for (enum openal_side side = REAL; side < SIDES; side++) {
        struct openal *al = open_for(side, &busy);
        ALuint source = build(al, &busy);
        al->alSourcePlay(source);
        openal_render(al, 20 * BLOCK_S);
        if (side == DROP_IN) {
            rig_kill(SIGKILL);
            rig_start_daemon(rig.flags);
        }
        openal_render(al, 120 * BLOCK_S);
        heard[side] = openal_render(al, NOISE_S);
    }
    assert_int_equal(compare("killed", heard, 0, NOISE_S, 1), 0);
}

/* Slots 0 to 39 have an effect, which is more than Foley has slots for, and the rest have none. */
TEST(the_slot_that_a_source_uses_sounds_however_many_a_game_has)
{
    static const struct scene scene = {"many slots", .source = {{AL_LOOPING, 1}}};
    struct samples heard[SIDES][3];
    for (enum openal_side side = REAL; side < SIDES; side++) {
        struct openal *al = open_for(side, &scene);
        ALuint slots[64], source = build(al, &scene), effect = 0;
        for (int i = 0; i < 64; i++)
            slots[i] =
                make_slot(al, &(struct send){.type = i < 40 ? AL_EFFECT_EQUALIZER : AL_EFFECT_NULL}, false);
        al->alSourcePlay(source);
        openal_render(al, 4 * BLOCK_S);
        al->alSource3i(source, AL_AUXILIARY_SEND_FILTER, (ALint)slots[39], 0, AL_FILTER_NULL);
        heard[side][0] = openal_render(al, 30 * BLOCK_S);
        al->alSource3i(source, AL_AUXILIARY_SEND_FILTER, (ALint)slots[63], 0, AL_FILTER_NULL);
        heard[side][1] = openal_render(al, 30 * BLOCK_S);
        al->alGenEffects(1, &effect);
        al->alEffecti(effect, AL_EFFECT_TYPE, AL_EFFECT_RING_MODULATOR);
        al->alAuxiliaryEffectSloti(slots[63], AL_EFFECTSLOT_EFFECT, (ALint)effect);
        heard[side][2] = openal_render(al, 30 * BLOCK_S);
    }
    for (int i = 0; i < 3; i++)
        assert_int_equal(
            compare(scene.name, (struct samples[]){heard[REAL][i], heard[DROP_IN][i]}, 0.06, 0.16, 1), 0);
}

RUN_TESTS(WITH_OPENAL(each_effect_sounds_as_on_openal_soft),
          WITH_OPENAL(filters_and_sends_sound_as_on_openal_soft),
          WITH_OPENAL(distance_and_cones_lower_a_send_as_on_openal_soft),
          WITH_OPENAL(effects_and_filters_come_back_after_the_daemon_is_killed),
          WITH_OPENAL(the_slot_that_a_source_uses_sounds_however_many_a_game_has))
