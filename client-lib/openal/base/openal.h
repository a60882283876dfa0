/* OpenAL's types and constants, from the system's headers. The functions that those headers declare are the
 * ones that this library defines and exports. */
#pragma once

#define EXPORTED __attribute__((visibility("default")))
#define AL_API EXPORTED
#define ALC_API EXPORTED

#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <AL/efx.h>
