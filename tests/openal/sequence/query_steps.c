#include "tests/openal/sequence/steps.h"

struct named {
    int name;
    const char *text;
};

#define NAMED(name) \
    {               \
        name, #name \
    }

/* A pointer that OpenAL never gave out. */
static void *false_pointer(void)
{
    static double memory[64];
    return memory;
}

static ALCdevice *device_of(const struct side *side, bool has_device)
{
    return has_device ? side->al->device : NULL;
}

/* A device keeps its own error, and there is one more for calls that name no device. */
static void answer_with_errors(struct side *side)
{
    answer_with(side, side->al->alcGetError(side->al->device));
    answer_with(side, side->al->alcGetError(NULL));
}

static void get_device_integer(struct side *side, bool has_device, ALCenum name, int size, bool to_null)
{
    ALCint values[2] = {-7, -7};
    side->al->alcGetIntegerv(device_of(side, has_device), name, size, to_null ? NULL : values);
    answer_with(side, values[0]);
    answer_with(side, values[1]);
    answer_with_errors(side);
}

void query_device(struct run *run)
{
    static const struct named names[] = {
        NAMED(ALC_MAJOR_VERSION),       NAMED(ALC_MINOR_VERSION),     NAMED(ALC_FREQUENCY),
        NAMED(ALC_EFX_MAJOR_VERSION),   NAMED(ALC_EFX_MINOR_VERSION), NAMED(ALC_CONNECTED),
        NAMED(ALC_MAX_AUXILIARY_SENDS), NAMED(ALC_HRTF_SOFT),         NAMED(AL_GAIN)};
    const struct named *name = &RANDOM_ITEM(run, names);
    bool has_device = !one_in(run, 3);
    int size = one_in(run, 4) ? random_below(run, 4) - 1 : 1;
    bool to_null = one_in(run, 10);
    struct call call = {.function = "alcGetIntegerv", .object = has_device, .values = {name->name}};
    ON_BOTH(run, &call, get_device_integer(side, has_device, name->name, size, to_null),
            "alcGetIntegerv(%s, %s, %d, %s)", has_device ? "device" : "NULL", name->text, size,
            to_null ? "NULL" : "values");
}

static void misuse(struct side *side, int mistake, void *pointer)
{
    struct openal *al = side->al;
    if (mistake == 0)
        answer_with(side, al->alcGetContextsDevice(pointer) != NULL);
    else if (mistake == 1)
        al->alcDestroyContext(pointer);
    else if (mistake == 2)
        al->alcSuspendContext(pointer);
    else if (mistake == 3)
        al->alcProcessContext(pointer);
    else if (mistake == 4)
        answer_with(side, al->alcCreateContext(pointer, NULL) != NULL);
    else if (mistake == 5)
        answer_with(side, al->alcCloseDevice(pointer));
    else if (mistake == 6)
        al->alcDevicePauseSOFT(pointer);
    else if (mistake == 7)
        answer_with(side, al->alcResetDeviceSOFT(pointer, NULL));
    else if (mistake == 8)
        answer_with(side, al->alcMakeContextCurrent(false_pointer()));
    else
        answer_with(side, al->alcSetThreadContext(false_pointer()));
    answer_with_errors(side);
}

void pass_false_pointer(struct run *run)
{
    static const char *const functions[] = {
        "alcGetContextsDevice",  "alcDestroyContext",  "alcSuspendContext",  "alcProcessContext",
        "alcCreateContext",      "alcCloseDevice",     "alcDevicePauseSOFT", "alcResetDeviceSOFT",
        "alcMakeContextCurrent", "alcSetThreadContext"};
    int mistake = random_below(run, sizeof functions / sizeof *functions);
    void *pointer = one_in(run, 2) && mistake < 8 ? NULL : false_pointer();
    ALIKE(run, misuse(side, mistake, pointer), "%s(%s)", functions[mistake],
          pointer ? "a false pointer" : "NULL");
}

static void look_up(struct side *side, bool in_alc, bool has_device, const char *name)
{
    struct openal *al = side->al;
    ALCdevice *device = device_of(side, has_device);
    answer_with(side, in_alc ? al->alcIsExtensionPresent(device, name) : al->alIsExtensionPresent(name));
    answer_with(side, (in_alc ? al->alcGetProcAddress(device, name) : al->alGetProcAddress(name)) != NULL);
    answer_with(side, in_alc ? al->alcGetEnumValue(device, name) : al->alGetEnumValue(name));
    answer_with_errors(side);
}

void look_up_name(struct run *run)
{
    static const char *const names[] = {NULL,
                                        "",
                                        "nonsense",
                                        "AL_EXT",
                                        "AL_EXT_FLOAT32",
                                        "al_ext_float32",
                                        "AL_EXT_FLOAT32 ",
                                        "AL_EXT_MCFORMATS",
                                        "AL_EXT_OFFSET",
                                        "AL_EXT_LINEAR_DISTANCE",
                                        "AL_EXT_EXPONENT_DISTANCE",
                                        "AL_SOFT_loop_points",
                                        "ALC_EXT_CAPTURE",
                                        "alc_enumeration_ext",
                                        "ALC_ENUMERATE_ALL_EXT",
                                        "ALC_EXT_thread_local_context",
                                        "ALC_EXT",
                                        "alSourcef",
                                        "alsourcef",
                                        "alcOpenDevice",
                                        "alDeferUpdatesSOFT",
                                        "AL_GAIN",
                                        "al_gain",
                                        "ALC_FREQUENCY",
                                        "AL_FORMAT_51CHN16",
                                        "AL_FORMAT_MONO_FLOAT32",
                                        "AL_LOOP_POINTS_SOFT",
                                        "ALC_CONNECTED"};
    const char *name = RANDOM_ITEM(run, names);
    bool in_alc = one_in(run, 2);
    bool has_device = !one_in(run, 3);
    bool has_other_case = name && in_alc && strcmp(name, "alc_enumeration_ext") == 0;
    struct call call = {.function = has_other_case ? "look up in another case" : "look up",
                        .null_pointer = !name};
    ON_BOTH(run, &call, look_up(side, in_alc, has_device, name),
            "al%sIsExtensionPresent, GetProcAddress, GetEnumValue(%s, %s)", in_alc ? "c" : "",
            has_device ? "device" : "NULL", name ? name : "NULL");
}

static void answer_with_text(struct side *side, const char *text)
{
    answer_with(side, !text ? -1 : *text != '\0');
    answer_with_errors(side);
}

void get_string(struct run *run)
{
    static const struct named of_al[] = {NAMED(AL_VENDOR),        NAMED(AL_VERSION),  NAMED(AL_RENDERER),
                                         NAMED(AL_EXTENSIONS),    NAMED(AL_NO_ERROR), NAMED(AL_INVALID_NAME),
                                         NAMED(AL_OUT_OF_MEMORY), NAMED(AL_GAIN)};
    static const struct named of_alc[] = {NAMED(ALC_EXTENSIONS),
                                          NAMED(ALC_DEVICE_SPECIFIER),
                                          NAMED(ALC_ALL_DEVICES_SPECIFIER),
                                          NAMED(ALC_DEFAULT_DEVICE_SPECIFIER),
                                          NAMED(ALC_DEFAULT_ALL_DEVICES_SPECIFIER),
                                          NAMED(ALC_NO_ERROR),
                                          NAMED(ALC_INVALID_DEVICE),
                                          NAMED(ALC_OUT_OF_MEMORY),
                                          NAMED(AL_GAIN)};
    const struct named *name = &RANDOM_ITEM(run, of_al);
    struct call call = {.function = "alGetString", .values = {name->name}};
    ON_BOTH(run, &call, answer_with_text(side, al->alGetString(name->name)), "alGetString(%s)", name->text);
    name = &RANDOM_ITEM(run, of_alc);
    bool has_device = one_in(run, 2);
    ALIKE(run, answer_with_text(side, al->alcGetString(device_of(side, has_device), name->name)),
          "alcGetString(%s, %s)", has_device ? "device" : "NULL", name->text);
}
