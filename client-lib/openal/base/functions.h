/* The tables of every function that the library exports. The exported functions, the calls into the system's
 * OpenAL and alGetProcAddress are all made from them.
 *
 * A row gives the result's type, the name, the number of parameters and their types. It is a DO row if the
 * function returns nothing, and otherwise a GET row. */
#pragma once

#include "client-lib/openal/base/openal.h"

struct context;
typedef void (*any_function)(void);

/* clang-format off */
/* These act on the current context. api/entry.c exports each one, and calls own_NAME with the lock held. */
#define CORE_FUNCTIONS(DO, GET) \
    DO(void, alEnable, 1, ALenum) \
    DO(void, alDisable, 1, ALenum) \
    GET(ALboolean, alIsEnabled, 1, ALenum) \
    GET(const ALchar *, alGetString, 1, ALenum) \
    DO(void, alGetBooleanv, 2, ALenum, ALboolean *) \
    DO(void, alGetIntegerv, 2, ALenum, ALint *) \
    DO(void, alGetFloatv, 2, ALenum, ALfloat *) \
    DO(void, alGetDoublev, 2, ALenum, ALdouble *) \
    DO(void, alGetInteger64vSOFT, 2, ALenum, ALint64SOFT *) \
    GET(ALboolean, alGetBoolean, 1, ALenum) \
    GET(ALint, alGetInteger, 1, ALenum) \
    GET(ALfloat, alGetFloat, 1, ALenum) \
    GET(ALdouble, alGetDouble, 1, ALenum) \
    GET(ALint64SOFT, alGetInteger64SOFT, 1, ALenum) \
    GET(ALboolean, alIsExtensionPresent, 1, const ALchar *) \
    DO(void, alDopplerFactor, 1, ALfloat) \
    DO(void, alDopplerVelocity, 1, ALfloat) \
    DO(void, alSpeedOfSound, 1, ALfloat) \
    DO(void, alDistanceModel, 1, ALenum) \
    DO(void, alDeferUpdatesSOFT, 0, void) \
    DO(void, alProcessUpdatesSOFT, 0, void) \
    DO(void, alListenerf, 2, ALenum, ALfloat) \
    DO(void, alListener3f, 4, ALenum, ALfloat, ALfloat, ALfloat) \
    DO(void, alListenerfv, 2, ALenum, const ALfloat *) \
    DO(void, alGetListenerf, 2, ALenum, ALfloat *) \
    DO(void, alGetListener3f, 4, ALenum, ALfloat *, ALfloat *, ALfloat *) \
    DO(void, alGetListenerfv, 2, ALenum, ALfloat *) \
    DO(void, alListeneri, 2, ALenum, ALint) \
    DO(void, alListener3i, 4, ALenum, ALint, ALint, ALint) \
    DO(void, alListeneriv, 2, ALenum, const ALint *) \
    DO(void, alGetListeneri, 2, ALenum, ALint *) \
    DO(void, alGetListener3i, 4, ALenum, ALint *, ALint *, ALint *) \
    DO(void, alGetListeneriv, 2, ALenum, ALint *) \
    DO(void, alGenBuffers, 2, ALsizei, ALuint *) \
    DO(void, alDeleteBuffers, 2, ALsizei, const ALuint *) \
    GET(ALboolean, alIsBuffer, 1, ALuint) \
    DO(void, alBufferData, 5, ALuint, ALenum, const ALvoid *, ALsizei, ALsizei) \
    DO(void, alBufferf, 3, ALuint, ALenum, ALfloat) \
    DO(void, alBuffer3f, 5, ALuint, ALenum, ALfloat, ALfloat, ALfloat) \
    DO(void, alBufferfv, 3, ALuint, ALenum, const ALfloat *) \
    DO(void, alGetBufferf, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alGetBuffer3f, 5, ALuint, ALenum, ALfloat *, ALfloat *, ALfloat *) \
    DO(void, alGetBufferfv, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alBufferi, 3, ALuint, ALenum, ALint) \
    DO(void, alBuffer3i, 5, ALuint, ALenum, ALint, ALint, ALint) \
    DO(void, alBufferiv, 3, ALuint, ALenum, const ALint *) \
    DO(void, alGetBufferi, 3, ALuint, ALenum, ALint *) \
    DO(void, alGetBuffer3i, 5, ALuint, ALenum, ALint *, ALint *, ALint *) \
    DO(void, alGetBufferiv, 3, ALuint, ALenum, ALint *) \
    DO(void, alGenSources, 2, ALsizei, ALuint *) \
    DO(void, alDeleteSources, 2, ALsizei, const ALuint *) \
    GET(ALboolean, alIsSource, 1, ALuint) \
    DO(void, alSourcef, 3, ALuint, ALenum, ALfloat) \
    DO(void, alSource3f, 5, ALuint, ALenum, ALfloat, ALfloat, ALfloat) \
    DO(void, alSourcefv, 3, ALuint, ALenum, const ALfloat *) \
    DO(void, alGetSourcef, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alGetSource3f, 5, ALuint, ALenum, ALfloat *, ALfloat *, ALfloat *) \
    DO(void, alGetSourcefv, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alSourcei, 3, ALuint, ALenum, ALint) \
    DO(void, alSource3i, 5, ALuint, ALenum, ALint, ALint, ALint) \
    DO(void, alSourceiv, 3, ALuint, ALenum, const ALint *) \
    DO(void, alGetSourcei, 3, ALuint, ALenum, ALint *) \
    DO(void, alGetSource3i, 5, ALuint, ALenum, ALint *, ALint *, ALint *) \
    DO(void, alGetSourceiv, 3, ALuint, ALenum, ALint *) \
    DO(void, alSourcedSOFT, 3, ALuint, ALenum, ALdouble) \
    DO(void, alSource3dSOFT, 5, ALuint, ALenum, ALdouble, ALdouble, ALdouble) \
    DO(void, alSourcedvSOFT, 3, ALuint, ALenum, const ALdouble *) \
    DO(void, alGetSourcedSOFT, 3, ALuint, ALenum, ALdouble *) \
    DO(void, alGetSource3dSOFT, 5, ALuint, ALenum, ALdouble *, ALdouble *, ALdouble *) \
    DO(void, alGetSourcedvSOFT, 3, ALuint, ALenum, ALdouble *) \
    DO(void, alSourcei64SOFT, 3, ALuint, ALenum, ALint64SOFT) \
    DO(void, alSource3i64SOFT, 5, ALuint, ALenum, ALint64SOFT, ALint64SOFT, ALint64SOFT) \
    DO(void, alSourcei64vSOFT, 3, ALuint, ALenum, const ALint64SOFT *) \
    DO(void, alGetSourcei64SOFT, 3, ALuint, ALenum, ALint64SOFT *) \
    DO(void, alGetSource3i64SOFT, 5, ALuint, ALenum, ALint64SOFT *, ALint64SOFT *, ALint64SOFT *) \
    DO(void, alGetSourcei64vSOFT, 3, ALuint, ALenum, ALint64SOFT *) \
    DO(void, alSourcePlay, 1, ALuint) \
    DO(void, alSourcePlayv, 2, ALsizei, const ALuint *) \
    DO(void, alSourcePause, 1, ALuint) \
    DO(void, alSourcePausev, 2, ALsizei, const ALuint *) \
    DO(void, alSourceStop, 1, ALuint) \
    DO(void, alSourceStopv, 2, ALsizei, const ALuint *) \
    DO(void, alSourceRewind, 1, ALuint) \
    DO(void, alSourceRewindv, 2, ALsizei, const ALuint *) \
    DO(void, alSourceQueueBuffers, 3, ALuint, ALsizei, const ALuint *) \
    DO(void, alSourceUnqueueBuffers, 3, ALuint, ALsizei, ALuint *)

#define EFX_FUNCTIONS(DO, GET) \
    DO(void, alGenFilters, 2, ALsizei, ALuint *) \
    DO(void, alDeleteFilters, 2, ALsizei, const ALuint *) \
    GET(ALboolean, alIsFilter, 1, ALuint) \
    DO(void, alFilterf, 3, ALuint, ALenum, ALfloat) \
    DO(void, alFilterfv, 3, ALuint, ALenum, const ALfloat *) \
    DO(void, alGetFilterf, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alGetFilterfv, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alFilteri, 3, ALuint, ALenum, ALint) \
    DO(void, alFilteriv, 3, ALuint, ALenum, const ALint *) \
    DO(void, alGetFilteri, 3, ALuint, ALenum, ALint *) \
    DO(void, alGetFilteriv, 3, ALuint, ALenum, ALint *) \
    DO(void, alGenEffects, 2, ALsizei, ALuint *) \
    DO(void, alDeleteEffects, 2, ALsizei, const ALuint *) \
    GET(ALboolean, alIsEffect, 1, ALuint) \
    DO(void, alEffectf, 3, ALuint, ALenum, ALfloat) \
    DO(void, alEffectfv, 3, ALuint, ALenum, const ALfloat *) \
    DO(void, alGetEffectf, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alGetEffectfv, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alEffecti, 3, ALuint, ALenum, ALint) \
    DO(void, alEffectiv, 3, ALuint, ALenum, const ALint *) \
    DO(void, alGetEffecti, 3, ALuint, ALenum, ALint *) \
    DO(void, alGetEffectiv, 3, ALuint, ALenum, ALint *) \
    DO(void, alGenAuxiliaryEffectSlots, 2, ALsizei, ALuint *) \
    DO(void, alDeleteAuxiliaryEffectSlots, 2, ALsizei, const ALuint *) \
    GET(ALboolean, alIsAuxiliaryEffectSlot, 1, ALuint) \
    DO(void, alAuxiliaryEffectSlotf, 3, ALuint, ALenum, ALfloat) \
    DO(void, alAuxiliaryEffectSlotfv, 3, ALuint, ALenum, const ALfloat *) \
    DO(void, alGetAuxiliaryEffectSlotf, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alGetAuxiliaryEffectSlotfv, 3, ALuint, ALenum, ALfloat *) \
    DO(void, alAuxiliaryEffectSloti, 3, ALuint, ALenum, ALint) \
    DO(void, alAuxiliaryEffectSlotiv, 3, ALuint, ALenum, const ALint *) \
    DO(void, alGetAuxiliaryEffectSloti, 3, ALuint, ALenum, ALint *) \
    DO(void, alGetAuxiliaryEffectSlotiv, 3, ALuint, ALenum, ALint *)

/* These belong to extensions that the library does not advertise. They are exported so that any program
 * links, and they fail with AL_INVALID_OPERATION. */
#define UNSUPPORTED_FUNCTIONS(DO, GET) \
    DO(void, alBufferSamplesSOFT, 7, ALuint, ALuint, ALenum, ALsizei, ALenum, ALenum, const ALvoid *) \
    DO(void, alBufferSubSamplesSOFT, 6, ALuint, ALsizei, ALsizei, ALenum, ALenum, const ALvoid *) \
    DO(void, alGetBufferSamplesSOFT, 6, ALuint, ALsizei, ALsizei, ALenum, ALenum, ALvoid *) \
    GET(ALboolean, alIsBufferFormatSupportedSOFT, 1, ALenum) \
    DO(void, alBufferSubDataSOFT, 5, ALuint, ALenum, const ALvoid *, ALsizei, ALsizei) \
    DO(void, alBufferStorageSOFT, 6, ALuint, ALenum, const ALvoid *, ALsizei, ALsizei, ALuint) \
    GET(ALvoid *, alMapBufferSOFT, 4, ALuint, ALsizei, ALsizei, ALuint) \
    DO(void, alUnmapBufferSOFT, 1, ALuint) \
    DO(void, alFlushMappedBufferSOFT, 3, ALuint, ALsizei, ALsizei) \
    DO(void, alBufferCallbackSOFT, 5, ALuint, ALenum, ALsizei, any_function, ALvoid *) \
    DO(void, alGetBufferPtrSOFT, 3, ALuint, ALenum, ALvoid **) \
    DO(void, alGetBuffer3PtrSOFT, 5, ALuint, ALenum, ALvoid **, ALvoid **, ALvoid **) \
    DO(void, alGetBufferPtrvSOFT, 3, ALuint, ALenum, ALvoid **) \
    DO(void, alEventControlSOFT, 3, ALsizei, const ALenum *, ALboolean) \
    DO(void, alEventCallbackSOFT, 2, any_function, ALvoid *) \
    GET(ALvoid *, alGetPointerSOFT, 1, ALenum) \
    DO(void, alGetPointervSOFT, 2, ALenum, ALvoid **) \
    GET(const ALchar *, alGetStringiSOFT, 2, ALenum, ALsizei) \
    DO(void, alSourceQueueBufferLayersSOFT, 3, ALuint, ALsizei, const ALuint *) \
    DO(void, alAuxiliaryEffectSlotPlaySOFT, 1, ALuint) \
    DO(void, alAuxiliaryEffectSlotPlayvSOFT, 2, ALsizei, const ALuint *) \
    DO(void, alAuxiliaryEffectSlotStopSOFT, 1, ALuint) \
    DO(void, alAuxiliaryEffectSlotStopvSOFT, 2, ALsizei, const ALuint *)

/* These act on a capture or loopback device, so they always go to the system's OpenAL. */
#define SYSTEM_DEVICE_FUNCTIONS(DO, GET) \
    GET(ALCboolean, alcCaptureCloseDevice, 1, ALCdevice *) \
    DO(void, alcCaptureStart, 1, ALCdevice *) \
    DO(void, alcCaptureStop, 1, ALCdevice *) \
    DO(void, alcCaptureSamples, 3, ALCdevice *, ALCvoid *, ALCsizei) \
    GET(ALCboolean, alcIsRenderFormatSupportedSOFT, 4, ALCdevice *, ALCsizei, ALCenum, ALCenum) \
    DO(void, alcRenderSamplesSOFT, 3, ALCdevice *, ALCvoid *, ALCsizei)

/* These need no current context, and each is written by hand. */
#define OTHER_FUNCTIONS(DO, GET) \
    GET(ALCdevice *, alcOpenDevice, 1, const ALCchar *) \
    GET(ALCboolean, alcCloseDevice, 1, ALCdevice *) \
    GET(ALCcontext *, alcCreateContext, 2, ALCdevice *, const ALCint *) \
    DO(void, alcDestroyContext, 1, ALCcontext *) \
    GET(ALCboolean, alcMakeContextCurrent, 1, ALCcontext *) \
    GET(ALCboolean, alcSetThreadContext, 1, ALCcontext *) \
    GET(ALCcontext *, alcGetCurrentContext, 0, void) \
    GET(ALCcontext *, alcGetThreadContext, 0, void) \
    GET(ALCdevice *, alcGetContextsDevice, 1, ALCcontext *) \
    DO(void, alcSuspendContext, 1, ALCcontext *) \
    DO(void, alcProcessContext, 1, ALCcontext *) \
    GET(ALCenum, alcGetError, 1, ALCdevice *) \
    GET(ALCboolean, alcIsExtensionPresent, 2, ALCdevice *, const ALCchar *) \
    GET(ALCvoid *, alcGetProcAddress, 2, ALCdevice *, const ALCchar *) \
    GET(ALCenum, alcGetEnumValue, 2, ALCdevice *, const ALCchar *) \
    GET(const ALCchar *, alcGetString, 2, ALCdevice *, ALCenum) \
    GET(const ALCchar *, alcGetStringiSOFT, 3, ALCdevice *, ALCenum, ALCsizei) \
    DO(void, alcGetIntegerv, 4, ALCdevice *, ALCenum, ALCsizei, ALCint *) \
    DO(void, alcGetInteger64vSOFT, 4, ALCdevice *, ALCenum, ALCsizei, ALCint64SOFT *) \
    GET(ALCboolean, alcResetDeviceSOFT, 2, ALCdevice *, const ALCint *) \
    DO(void, alcDevicePauseSOFT, 1, ALCdevice *) \
    DO(void, alcDeviceResumeSOFT, 1, ALCdevice *) \
    GET(ALenum, alGetError, 0, void) \
    GET(ALvoid *, alGetProcAddress, 1, const ALchar *) \
    GET(ALenum, alGetEnumValue, 1, const ALchar *) \
    GET(const ALchar *, alsoft_get_version, 0, void) \
    GET(ALCdevice *, alcCaptureOpenDevice, 4, const ALCchar *, ALCuint, ALCenum, ALCsizei) \
    GET(ALCdevice *, alcLoopbackOpenDeviceSOFT, 1, const ALCchar *)

#define ALL_FUNCTIONS(DO, GET) \
    CORE_FUNCTIONS(DO, GET) EFX_FUNCTIONS(DO, GET) UNSUPPORTED_FUNCTIONS(DO, GET) \
    SYSTEM_DEVICE_FUNCTIONS(DO, GET) OTHER_FUNCTIONS(DO, GET)

/* These make a row's types into a list of parameters, and into the arguments that pass those on. */
#define PARAMETERS_0(...) void
#define PARAMETERS_1(A) A a
#define PARAMETERS_2(A, B) A a, B b
#define PARAMETERS_3(A, B, C) A a, B b, C c
#define PARAMETERS_4(A, B, C, D) A a, B b, C c, D d
#define PARAMETERS_5(A, B, C, D, E) A a, B b, C c, D d, E e
#define PARAMETERS_6(A, B, C, D, E, F) A a, B b, C c, D d, E e, F f
#define PARAMETERS_7(A, B, C, D, E, F, G) A a, B b, C c, D d, E e, F f, G g
#define ARGUMENTS_0
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c
#define ARGUMENTS_4 a, b, c, d
#define ARGUMENTS_5 a, b, c, d, e
#define ARGUMENTS_6 a, b, c, d, e, f
#define ARGUMENTS_7 a, b, c, d, e, f, g

/* AFTER_3(x, a, b, c) is "x, a, b, c". With no parameters it is "x", and there must be no comma. */
#define AFTER_0(first, ...) first
#define AFTER_1(...) __VA_ARGS__
#define AFTER_2(...) __VA_ARGS__
#define AFTER_3(...) __VA_ARGS__
#define AFTER_4(...) __VA_ARGS__
#define AFTER_5(...) __VA_ARGS__

#define DECLARE_EXPORTED(type, name, count, ...) EXPORTED type name(__VA_ARGS__);
#define DECLARE_OWN(type, name, count, ...) type own_##name(AFTER_##count(struct context *, __VA_ARGS__));
/* clang-format on */

ALL_FUNCTIONS(DECLARE_EXPORTED, DECLARE_EXPORTED) /* NOLINT(readability-redundant-declaration) */
CORE_FUNCTIONS(DECLARE_OWN, DECLARE_OWN)
EFX_FUNCTIONS(DECLARE_OWN, DECLARE_OWN)
