#include "tests/openal/harness.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/param.h>

/* The drop-in is loaded through this link. Under its own name, TSan would take it for OpenAL Soft, whose
 * races are suppressed. */
#define DROP_IN_LINK BUILD_DIR "/drop-in.so"

static struct openal sides[SIDES] = {{.side = REAL, .name = "OpenAL Soft"},
                                     {.side = DROP_IN, .name = "the drop-in"}};

static void load(struct openal *al, const char *path, int scope)
{
    if (al->library)
        return;
    al->library = dlopen(path, RTLD_NOW | scope);
    if (!al->library)
        fail_msg("cannot load %s: %s", al->name, dlerror());
#define FIND(name) al->name = (__typeof__(al->name))dlsym(al->library, #name);
    OPENAL_FUNCTIONS(FIND)
#undef FIND
}

/* The real one always comes first, because the two have one soname. Its symbols are global, as in a program
 * that is linked with it, so a drop-in that called its own exported functions would reach the wrong ones. */
struct openal *openal_load(enum openal_side side)
{
    load(&sides[REAL], "libopenal.so.1", RTLD_GLOBAL);
    if (side == DROP_IN) {
        struct openal *al = &sides[DROP_IN];
        load(al, DROP_IN_LINK, RTLD_LOCAL);
        al->alcAdvanceFOLEY = (__typeof__(al->alcAdvanceFOLEY))al->alcGetProcAddress(NULL, "alcAdvanceFOLEY");
        assert_non_null(al->alcAdvanceFOLEY);
    }
    return &sides[side];
}

static void start_daemon(int channels, const struct openal_setup *setup)
{
    const char *speakers = channels == 2 ? "stereo" : channels == 6 ? "5.1" : "7.1";
    const char *flags = formatted("--speakers %s --hrtf %s %s", speakers, setup->hrtf ? "on" : "off",
                                  setup->daemon_flags ? setup->daemon_flags : "");
    if (rig.pid && strcmp(rig.flags, flags) != 0)
        assert_int_equal(rig_kill(SIGTERM), 0);
    if (!rig.pid)
        rig_start_daemon(flags);
}

static void add_attributes(struct openal *al, const ALCint *pairs)
{
    size_t count = 0;
    while (al->attributes[count])
        count += 2;
    for (; pairs && *pairs; pairs += 2, count += 2) {
        assert_true(count + 2 < sizeof al->attributes / sizeof *al->attributes);
        memcpy(al->attributes + count, pairs, 2 * sizeof *pairs);
    }
}

static void add_loopback_format(struct openal *al)
{
    ALCint layout = al->channels == 2   ? ALC_STEREO_SOFT
                    : al->channels == 6 ? ALC_5POINT1_SOFT
                                        : ALC_7POINT1_SOFT;
    add_attributes(al, (ALCint[]){ALC_FORMAT_CHANNELS_SOFT, layout, ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT, 0});
    add_attributes(al, (ALCint[]){ALC_FREQUENCY, RATE, ALC_OUTPUT_LIMITER_SOFT, ALC_FALSE, 0});
}

struct openal *openal_open(enum openal_side side, struct openal_setup setup)
{
    struct openal *al = openal_load(side);
    openal_close(al);
    al->channels = setup.channels ? setup.channels : 2;
    al->unread_frames = 0;
    memset(al->attributes, 0, sizeof al->attributes);
    add_attributes(al, (ALCint[]){ALC_HRTF_SOFT, setup.hrtf, 0});
    add_attributes(al, setup.attributes);
    if (side == REAL)
        add_loopback_format(al);
    else
        start_daemon(al->channels, &setup);
    al->device = side == REAL ? al->alcLoopbackOpenDeviceSOFT(NULL) : al->alcOpenDevice(NULL);
    assert_non_null(al->device);
    al->context = al->alcCreateContext(al->device, al->attributes);
    assert_non_null(al->context);
    assert_true(al->alcMakeContextCurrent(al->context));
    /* The drop-in connects in the background, and knows that the clock is manual only once it has. */
    openal_advance(al, BLOCK);
    return al;
}

void openal_close(struct openal *al)
{
    if (al->context) {
        al->alcSetThreadContext(NULL);
        al->alcMakeContextCurrent(NULL);
        al->alcDestroyContext(al->context);
    }
    if (al->device)
        al->alcCloseDevice(al->device);
    al->context = NULL;
    al->device = NULL;
}

bool openal_is_old(void)
{
    return strstr(sides[REAL].alGetString(AL_VERSION), "ALSOFT 1.19");
}

/* `samples` may be NULL. */
static void render_loopback(struct openal *al, float *samples, int frames)
{
    for (int done = 0, count; done < frames; done += count, al->unread_frames -= count) {
        if (!al->unread_frames) {
            al->alcRenderSamplesSOFT(al->device, al->block, BLOCK);
            al->unread_frames = BLOCK;
        }
        count = MIN(frames - done, al->unread_frames);
        if (samples)
            memcpy(samples + done * al->channels, al->block + (BLOCK - al->unread_frames) * al->channels,
                   (size_t)(count * al->channels) * sizeof(float));
    }
}

void openal_advance(struct openal *al, int frames)
{
    if (al->side == REAL) {
        render_loopback(al, NULL, frames);
        return;
    }
    if (!al->alcAdvanceFOLEY(al->device, (ALCuint)frames))
        fail_msg("the drop-in could not advance the daemon:\n%s", rig_log());
    rig.frames_read += frames;
}

struct samples openal_render(struct openal *al, double seconds)
{
    int frames = (int)lround(seconds * RATE);
    if (al->side == REAL) {
        float *samples = keep(calloc((size_t)(frames * al->channels) + 1, sizeof(float)));
        render_loopback(al, samples, frames);
        return (struct samples){samples, frames, al->channels, RATE};
    }
    openal_advance(al, frames);
    struct samples output = rig_output(rig.frames_read - frames);
    assert_int_equal(output.frames, frames);
    return output;
}

ALuint openal_tone(struct openal *al, double hz, double seconds, double peak)
{
    size_t frames = (size_t)llround(seconds * RATE);
    float *samples = keep(calloc(frames, sizeof(float)));
    for (size_t i = 0; i < frames; i++)
        samples[i] = (float)(peak * sin(2 * M_PI * hz * (double)i / RATE));
    ALuint buffer = 0;
    al->alGenBuffers(1, &buffer);
    al->alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, samples, (ALsizei)(frames * sizeof(float)), RATE);
    assert_int_equal(al->alGetError(), AL_NO_ERROR);
    return buffer;
}

ALuint openal_source(struct openal *al, ALuint buffer)
{
    ALuint source = 0;
    al->alGenSources(1, &source);
    al->alSourcei(source, AL_BUFFER, (ALint)buffer);
    assert_int_equal(al->alGetError(), AL_NO_ERROR);
    return source;
}

ALint openal_source_int(struct openal *al, ALuint source, ALenum name)
{
    ALint value = -1;
    al->alGetSourcei(source, name, &value);
    return value;
}

int openal_teardown(void **state)
{
    for (enum openal_side side = REAL; side < SIDES; side++)
        openal_close(&sides[side]);
    return rig_teardown(state);
}
