/* The OpenAL functions that tests call through a table: those of OpenAL 1.1, EFX, and the extensions that
 * the drop-in offers or passes on. Any thread. */
#pragma once

#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <AL/efx.h>

/* clang-format off */
#define OPENAL_FUNCTIONS(X) \
    X(alAuxiliaryEffectSlotf) X(alAuxiliaryEffectSlotfv) X(alAuxiliaryEffectSloti) \
    X(alAuxiliaryEffectSlotiv) X(alBuffer3f) X(alBuffer3i) X(alBufferData) X(alBufferf) X(alBufferfv) \
    X(alBufferi) X(alBufferiv) X(alDeferUpdatesSOFT) X(alDeleteAuxiliaryEffectSlots) X(alDeleteBuffers) \
    X(alDeleteEffects) X(alDeleteFilters) X(alDeleteSources) X(alDisable) X(alDistanceModel) \
    X(alDopplerFactor) X(alDopplerVelocity) X(alEffectf) X(alEffectfv) X(alEffecti) X(alEffectiv) \
    X(alEnable) X(alFilterf) X(alFilterfv) X(alFilteri) X(alFilteriv) X(alGenAuxiliaryEffectSlots) \
    X(alGenBuffers) X(alGenEffects) X(alGenFilters) X(alGenSources) X(alGetAuxiliaryEffectSlotf) \
    X(alGetAuxiliaryEffectSlotfv) X(alGetAuxiliaryEffectSloti) X(alGetAuxiliaryEffectSlotiv) \
    X(alGetBoolean) X(alGetBooleanv) X(alGetBuffer3f) X(alGetBuffer3i) X(alGetBufferf) X(alGetBufferfv) \
    X(alGetBufferi) X(alGetBufferiv) X(alGetDouble) X(alGetDoublev) X(alGetEffectf) X(alGetEffectfv) \
    X(alGetEffecti) X(alGetEffectiv) X(alGetEnumValue) X(alGetError) X(alGetFilterf) X(alGetFilterfv) \
    X(alGetFilteri) X(alGetFilteriv) X(alGetFloat) X(alGetFloatv) X(alGetInteger) X(alGetIntegerv) \
    X(alGetListener3f) X(alGetListener3i) X(alGetListenerf) X(alGetListenerfv) X(alGetListeneri) \
    X(alGetListeneriv) X(alGetProcAddress) X(alGetSource3dSOFT) X(alGetSource3f) X(alGetSource3i) \
    X(alGetSource3i64SOFT) X(alGetSourcedSOFT) X(alGetSourcedvSOFT) X(alGetSourcef) X(alGetSourcefv) \
    X(alGetSourcei) X(alGetSourcei64SOFT) X(alGetSourcei64vSOFT) X(alGetSourceiv) X(alGetString) \
    X(alGetStringiSOFT) X(alIsAuxiliaryEffectSlot) X(alIsBuffer) X(alIsEffect) X(alIsEnabled) \
    X(alIsExtensionPresent) X(alIsFilter) X(alIsSource) X(alListener3f) X(alListener3i) X(alListenerf) \
    X(alListenerfv) X(alListeneri) X(alListeneriv) X(alProcessUpdatesSOFT) X(alSource3dSOFT) X(alSource3f) \
    X(alSource3i) X(alSource3i64SOFT) X(alSourcePause) X(alSourcePausev) X(alSourcePlay) X(alSourcePlayv) \
    X(alSourceQueueBuffers) X(alSourceRewind) X(alSourceRewindv) X(alSourceStop) X(alSourceStopv) \
    X(alSourceUnqueueBuffers) X(alSourcedSOFT) X(alSourcedvSOFT) X(alSourcef) X(alSourcefv) X(alSourcei) \
    X(alSourcei64SOFT) X(alSourcei64vSOFT) X(alSourceiv) X(alSpeedOfSound) X(alcCaptureCloseDevice) \
    X(alcCaptureOpenDevice) X(alcCaptureSamples) X(alcCaptureStart) X(alcCaptureStop) X(alcCloseDevice) \
    X(alcCreateContext) X(alcDestroyContext) X(alcDevicePauseSOFT) X(alcDeviceResumeSOFT) \
    X(alcGetContextsDevice) X(alcGetCurrentContext) X(alcGetEnumValue) X(alcGetError) \
    X(alcGetInteger64vSOFT) X(alcGetIntegerv) X(alcGetProcAddress) X(alcGetString) X(alcGetStringiSOFT) \
    X(alcGetThreadContext) X(alcIsExtensionPresent) X(alcIsRenderFormatSupportedSOFT) \
    X(alcLoopbackOpenDeviceSOFT) X(alcMakeContextCurrent) X(alcOpenDevice) X(alcProcessContext) \
    X(alcRenderSamplesSOFT) X(alcResetDeviceSOFT) X(alcSetThreadContext) X(alcSuspendContext)
/* clang-format on */
