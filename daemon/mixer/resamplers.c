#include "daemon/mixer/resamplers.h"

#include "daemon/base/openal.h"
#include "daemon/mixer/shaping/antialias.h"

#include <string.h>

/* These differ so that a 96 kHz clip with a little doppler does not change its resampler all the time. */
#define LEAVE_SHORT_SINC_STEP 2.05
#define RETURN_TO_SHORT_SINC_STEP 1.8

/* A resampler is found by its name, because its number differs between versions of OpenAL Soft. */
static int find(enum resampler resampler)
{
    static const char *const names[] = {"Nearest", "Linear", "Cubic", "11th order Sinc", "23rd order Sinc"};
    const char *name = names[resampler];
    int found = alGetInteger(AL_DEFAULT_RESAMPLER_SOFT);
    for (int i = alGetInteger(AL_NUM_RESAMPLERS_SOFT) - 1, exact = false; i >= 0 && !exact; i--) {
        const char *offered = alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, i);
        exact = strcmp(offered, name) == 0;
        found = strncmp(offered, name, strlen(name)) == 0 ? i : found;
    }
    return found;
}

struct resamplers resamplers_find(enum resampler choice)
{
    return (struct resamplers){.chosen = find(choice),
                               .long_sinc = find(RESAMPLER_BEST),
                               .cubic = find(RESAMPLER_CUBIC),
                               .band_limited = choice == RESAMPLER_SINC || choice == RESAMPLER_BEST};
}

int resamplers_pick(const struct resamplers *resamplers, double step, int current)
{
    double most = current == resamplers->chosen ? LEAVE_SHORT_SINC_STEP : RETURN_TO_SHORT_SINC_STEP;
    if (step <= most || !resamplers->band_limited)
        return resamplers->chosen;
    return step < ANTIALIAS_CLOSED_STEP ? resamplers->long_sinc : resamplers->cubic;
}
