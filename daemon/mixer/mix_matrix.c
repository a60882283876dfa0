#include "daemon/mixer/mix_matrix.h"

#include <math.h>

#define HALF_POWER 0.70710678f

enum { LEFT, RIGHT };

int fold_outputs(const struct format *format, int output_channels)
{
    return format->channels > 2 ? output_channels : 2;
}

/* ITU-R BS.775's downmix, which leaves out the LFE. */
static const float stereo_gains[SPEAKER_COUNT][2] = {
    [SPEAKER_LEFT] = {1, 0},
    [SPEAKER_RIGHT] = {0, 1},
    [SPEAKER_CENTRE] = {HALF_POWER, HALF_POWER},
    [SPEAKER_BACK_LEFT] = {HALF_POWER, 0},
    [SPEAKER_BACK_RIGHT] = {0, HALF_POWER},
    [SPEAKER_SIDE_LEFT] = {HALF_POWER, 0},
    [SPEAKER_SIDE_RIGHT] = {0, HALF_POWER},
    [SPEAKER_BACK_CENTRE] = {0.5f, 0.5f},
};

/* The speakers are numbered as 7.1's channels. 5.1 has one pair for back and side. */
static void route_surround(struct fold *fold, int input, enum speaker speaker, const float *sides)
{
    if (speaker == SPEAKER_BACK_CENTRE) {
        fold->gains[SPEAKER_BACK_LEFT][input] = HALF_POWER * sides[LEFT];
        fold->gains[SPEAKER_BACK_RIGHT][input] = HALF_POWER * sides[RIGHT];
        return;
    }
    int output = (int)speaker < fold->outputs ? (int)speaker : (int)speaker - 2;
    fold->gains[output][input] = speaker == SPEAKER_CENTRE || speaker == SPEAKER_LFE ? 1 : sides[output & 1];
}

void fold_init(struct fold *fold, const struct format *format, int outputs, float pan)
{
    *fold = (struct fold){.inputs = format->channels, .outputs = outputs};
    if (format->channels == 1) {
        float angle = (pan + 1) * (float)M_PI_4;
        fold->gains[LEFT][0] = outputs == 1 ? 1 : fmaxf(cosf(angle), 0);
        fold->gains[RIGHT][0] = sinf(angle);
        fold->identity = outputs == 1;
        return;
    }
    float far = fmaxf(cosf(pan * (float)M_PI_2), 0), sides[2] = {pan > 0 ? far : 1, pan < 0 ? far : 1};
    fold->identity = fold->inputs == outputs && pan == 0;
    for (int input = 0; input < fold->inputs; input++) {
        enum speaker speaker = format->speakers[input];
        const float *stereo = stereo_gains[speaker];
        fold->identity &= (int)speaker == input;
        if (outputs == 1)
            fold->gains[0][input] = (stereo[LEFT] + stereo[RIGHT]) / 2;
        else if (outputs == 2)
            for (int side = LEFT; side <= RIGHT; side++)
                fold->gains[side][input] = stereo[side] * sides[side];
        else
            route_surround(fold, input, speaker, sides);
    }
}

/* Inlined with constant counts, this vectorises. */
static inline void multiply(struct fold fold, int inputs, int outputs, const float *restrict in, int frames,
                            float *restrict out)
{
    for (int frame = 0; frame < frames; frame++)
        for (int output = 0; output < outputs; output++) {
            float sum = fold.gains[output][0] * in[frame * inputs];
            for (int input = 1; input < inputs; input++)
                sum += fold.gains[output][input] * in[frame * inputs + input];
            out[frame * outputs + output] = sum;
        }
}

void fold_apply(const struct fold *fold, const float *restrict in, int frames, float *restrict out)
{
    if (fold->inputs == 1 && fold->outputs == 2)
        multiply(*fold, 1, 2, in, frames, out);
    else if (fold->inputs == 2 && fold->outputs == 1)
        multiply(*fold, 2, 1, in, frames, out);
    else
        multiply(*fold, fold->inputs, fold->outputs, in, frames, out);
}

void fold_blend(const struct fold *from, const struct fold *to, const float *restrict in, int frames,
                float *restrict out)
{
    for (int frame = 0; frame < frames; frame++) {
        float along = (float)(frame + 1) / (float)frames;
        for (int output = 0; output < to->outputs; output++) {
            float sum = 0;
            for (int input = 0; input < to->inputs; input++) {
                float start = from->gains[output][input];
                sum += (start + (to->gains[output][input] - start) * along) * in[frame * to->inputs + input];
            }
            out[frame * to->outputs + output] = sum;
        }
    }
}
