#include "daemon/mixer/mix_matrix.h"

#include <math.h>

#define HALF_POWER 0.70710678f

enum { LEFT, RIGHT };

int mix_matrix_outputs(const struct format *format, int output_channels)
{
    return format->channels > 2 ? output_channels : 2;
}

static bool has_usual_speakers(const struct format *format)
{
    struct format usual = {.channels = format->channels};
    format_default_speakers(&usual);
    unsigned has = 0, needs = 0;
    for (int i = 0; i < format->channels; i++) {
        has |= 1u << format->speakers[i];
        needs |= 1u << usual.speakers[i];
    }
    return has == needs;
}

/* OpenAL has formats for mono, stereo, quadraphonic sound, 5.1, 6.1 and 7.1. */
int mix_matrix_virtual_speakers(const struct format *format)
{
    int channels = format->channels;
    if (channels <= 2 || ((channels == 4 || channels == 7) && has_usual_speakers(format)))
        return channels;
    return channels <= 6 ? 6 : 8;
}

/* The stereo downmix of ITU-R BS.775, which leaves out the low-frequency channel. */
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

/* The speakers are numbered as the channels of 7.1. With four or six outputs, the last pair serves for both
 * back and side. 6.1 has one back speaker in place of the pair. */
static int output_of(enum speaker speaker, int outputs)
{
    if (outputs == 7 && speaker > SPEAKER_LFE)
        return speaker == SPEAKER_BACK_CENTRE ? 4 : (int)speaker - 1;
    return (int)speaker < outputs ? (int)speaker : (int)speaker - 2;
}

static void route_surround(struct mix_matrix *matrix, int input, enum speaker speaker, const float *sides)
{
    if (speaker == SPEAKER_BACK_CENTRE && matrix->outputs != 7) {
        matrix->gains[SPEAKER_BACK_LEFT][input] = HALF_POWER * sides[LEFT];
        matrix->gains[SPEAKER_BACK_RIGHT][input] = HALF_POWER * sides[RIGHT];
        return;
    }
    bool in_middle = speaker == SPEAKER_CENTRE || speaker == SPEAKER_LFE || speaker == SPEAKER_BACK_CENTRE;
    matrix->gains[output_of(speaker, matrix->outputs)][input] = in_middle ? 1 : sides[speaker & 1];
}

void mix_matrix_init(struct mix_matrix *matrix, const struct format *format, int outputs, float pan)
{
    *matrix = (struct mix_matrix){.inputs = format->channels, .outputs = outputs};
    if (format->channels == 1) {
        float angle = (pan + 1) * (float)M_PI_4;
        matrix->gains[LEFT][0] = outputs == 1 ? 1 : fmaxf(cosf(angle), 0);
        matrix->gains[RIGHT][0] = sinf(angle);
        matrix->identity = outputs == 1;
        return;
    }
    float far = fmaxf(cosf(pan * (float)M_PI_2), 0), sides[2] = {pan > 0 ? far : 1, pan < 0 ? far : 1};
    matrix->identity = matrix->inputs == outputs && pan == 0;
    for (int input = 0; input < matrix->inputs; input++) {
        enum speaker speaker = format->speakers[input];
        const float *stereo = stereo_gains[speaker];
        matrix->identity &= (int)speaker == input;
        if (outputs == 1)
            matrix->gains[0][input] = (stereo[LEFT] + stereo[RIGHT]) / 2;
        else if (outputs == 2)
            for (int side = LEFT; side <= RIGHT; side++)
                matrix->gains[side][input] = stereo[side] * sides[side];
        else
            route_surround(matrix, input, speaker, sides);
    }
}

/* This vectorises when it is inlined with constant channel counts. */
static inline void multiply(struct mix_matrix matrix, int inputs, int outputs, const float *restrict in,
                            int frames, float *restrict out)
{
    for (int frame = 0; frame < frames; frame++)
        for (int output = 0; output < outputs; output++) {
            float sum = matrix.gains[output][0] * in[frame * inputs];
            for (int input = 1; input < inputs; input++)
                sum += matrix.gains[output][input] * in[frame * inputs + input];
            out[frame * outputs + output] = sum;
        }
}

void mix_matrix_apply(const struct mix_matrix *matrix, const float *restrict in, int frames,
                      float *restrict out)
{
    if (matrix->inputs == 1 && matrix->outputs == 2)
        multiply(*matrix, 1, 2, in, frames, out);
    else if (matrix->inputs == 2 && matrix->outputs == 1)
        multiply(*matrix, 2, 1, in, frames, out);
    else
        multiply(*matrix, matrix->inputs, matrix->outputs, in, frames, out);
}

void mix_matrix_blend(const struct mix_matrix *from, const struct mix_matrix *to, const float *restrict in,
                      int frames, float *restrict out)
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
