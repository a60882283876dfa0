#include "daemon/mixer/bed/bed.h"

#include "daemon/scene/records/attenuation.h"
#include "protocol/base/mask.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Under HRTF, a voice leaves its point only for one that is nearer by about a degree. */
#define NEARER_BY 0.004f

/* A route whose frames wait in a row of the bed until there are enough to filter. */
struct waiting {
    struct shares from, to;
};

struct bed {
    const struct mixer_config *config;
    bool hrtf;
    struct buses *buses;
    struct interpolator *interpolator;
    struct shelf_corners corners;
    struct vec3 points[GRID_POINTS];
    int waiting_count, waiting_frames;
    struct waiting waiting[SHELVES_AT_ONCE];
    struct tone *waiting_tones[SHELVES_AT_ONCE];
    int stride;       /* Each row has this many floats. */
    float *rows;      /* There is one for each waiting route. */
    float *resampled; /* This is one more row. */
    float *input, *one_channel;
    _Alignas(16) float memory[];
};

/* The interpolator makes up to three frames too many, and its rounding may reach one frame further. */
static int input_frames(double step, int frames)
{
    return (int)((frames + 3) * step) + 2 * INTERPOLATOR_REACH + 3;
}

struct bed *bed_open(const struct outlet_setup *setup, bool hrtf, double highest_step)
{
    const struct mixer_config *config = setup->config;
    int fade_frames = config->fade_blocks * config->block_frames, stride = roundup(fade_frames, 16) + 80;
    size_t rows = (SHELVES_AT_ONCE + 1) * (size_t)stride,
           input = (size_t)input_frames(highest_step, fade_frames);
    struct bed *bed = calloc(1, sizeof *bed + (rows + (BED_CHANNELS + 1) * input) * sizeof(float));
    if (!bed)
        return NULL;
    *bed = (struct bed){.config = config,
                        .hrtf = hrtf,
                        .buses = buses_open(setup, hrtf),
                        .interpolator = interpolator_open(config->resampler, alGetString(AL_VERSION)),
                        .corners = shelf_corners_at(config->rate),
                        .stride = stride,
                        .resampled = bed->memory,
                        .rows = bed->memory + stride,
                        .one_channel = bed->memory + rows,
                        .input = bed->memory + rows + input};
    for (int point = 0; point < GRID_POINTS; point++)
        bed->points[point] = grid_direction(point);
    if (bed->buses && bed->interpolator)
        return bed;
    bed_close(bed);
    return NULL;
}

void bed_close(struct bed *bed)
{
    if (!bed)
        return;
    buses_close(bed->buses);
    interpolator_close(bed->interpolator);
    free(bed);
}

void bed_voice_init(struct bed_voice *voice, int channels, bool has_direction, const float *downmix)
{
    memset(voice, 0, offsetof(struct bed_voice, routes));
    voice->is_new = true;
    voice->has_direction = has_direction;
    voice->channels = channels;
    memcpy(voice->downmix, downmix, (size_t)channels * sizeof *downmix);
}

struct bed_input bed_input(struct bed *bed, double place, double step, int frames)
{
    double whole = floor(place);
    return (struct bed_input){(int64_t)whole - INTERPOLATOR_REACH,
                              input_frames(step, frames),
                              bed->input,
                              place - whole,
                              step,
                              frames};
}

static int channels_played(const struct bed_voice *voice)
{
    return voice->has_direction ? 1 : voice->channels;
}

static void resample(struct bed *bed, const struct bed_voice *voice, const struct bed_input *input,
                     int channel)
{
    const float *samples = input->samples;
    if (voice->channels == 2) {
        float left = voice->has_direction ? voice->downmix[0] : channel == 0;
        float right = voice->has_direction ? voice->downmix[1] : channel == 1;
        float *restrict one = bed->one_channel;
        for (ptrdiff_t i = 0; i < input->count; i++)
            one[i] = samples[2 * i] * left + samples[2 * i + 1] * right;
        samples = one;
    }
    interpolator_run(bed->interpolator, samples + INTERPOLATOR_REACH, input->fraction, input->step,
                     input->frames, bed->resampled);
}

static float *row_of(const struct bed *bed, int number)
{
    return bed->rows + (ptrdiff_t)number * bed->stride;
}

static void filter_waiting(struct bed *bed)
{
    int frames = bed->waiting_frames;
    if (!bed->waiting_count)
        return;
    shelves_run(&bed->corners, bed->waiting_tones, bed->waiting_count, bed->rows, bed->stride, frames);
    for (int i = 0; i < bed->waiting_count; i++)
        buses_add(bed->buses, row_of(bed, i), frames, &bed->waiting[i].from, &bed->waiting[i].to);
    bed->waiting_count = 0;
}

/* Sends the resampled frames along a route. This skips a filter, or a whole route, that could not be heard.
 */
static void follow_route(struct bed *bed, struct bed_route *route, const struct shares *to, int frames)
{
    struct tone *tone = &route->tone;
    if ((!route->shares.count && !to->count) ||
        (shelf_is_flat(&tone->treble) && shelf_is_flat(&tone->bass))) {
        *tone = (struct tone){{.gain = tone->treble.gain}, {.gain = tone->bass.gain}};
        buses_add(bed->buses, bed->resampled, frames, &route->shares, to);
    } else {
        if (bed->waiting_count == SHELVES_AT_ONCE || frames != bed->waiting_frames)
            filter_waiting(bed);
        bed->waiting_frames = frames;
        memcpy(row_of(bed, bed->waiting_count), bed->resampled, (size_t)frames * sizeof(float));
        bed->waiting[bed->waiting_count] = (struct waiting){route->shares, *to};
        bed->waiting_tones[bed->waiting_count++] = tone;
    }
    route->shares = *to;
}

/* On two speakers, OpenAL makes an azimuth in front half as large again, up to a right angle. It does that to
 * a source's sends too. */
static struct vec3 widened(struct vec3 direction)
{
    float radius = sqrtf(direction.x * direction.x + direction.z * direction.z);
    if (direction.z >= 0 || radius == 0)
        return direction;
    float cosine = MIN(MAX(-direction.z / radius, 0.5f), 1);
    float half_sine = copysignf(sqrtf((1 - cosine) / 2), direction.x), half_cosine = sqrtf((1 + cosine) / 2);
    return (struct vec3){radius * half_sine * (2 * cosine + 1), direction.y,
                         radius * half_cosine * (1 - 2 * cosine)};
}

static void turn(const struct bed *bed, struct bed_voice *voice, struct vec3 direction)
{
    voice->direction = direction;
    voice->send_direction = bed->config->channels == 2 && !bed->hrtf ? widened(direction) : direction;
    if (!bed->hrtf) {
        voice->points = grid_between(direction);
        return;
    }
    int nearest = grid_nearest(direction);
    if (voice->is_new)
        voice->nearest = voice->from = voice->to = nearest;
    else if (vec3_dot(direction, vec3_minus(bed->points[nearest], bed->points[voice->nearest])) > NEARER_BY)
        voice->nearest = nearest;
}

/* Under HRTF, a voice crosses from one point to the next in half the time of a fade. */
static void move_between_points(const struct bed *bed, struct bed_voice *voice)
{
    int blocks = bed->config->fade_blocks / 2;
    if (!voice->left && voice->nearest != voice->to) {
        voice->from = voice->to;
        voice->to = voice->nearest;
        voice->left = blocks;
    }
    voice->left = MAX(voice->left - 1, 0);
    float behind = (float)voice->left / (float)blocks;
    voice->points = (struct shares){voice->left ? 2 : 1, {{voice->to, 1 - behind}, {voice->from, behind}}};
}

/* OpenAL sends a 2D sound to an effect from two speakers, each 30 degrees from the front. */
static struct shares shares_of(struct bed *bed, const struct bed_voice *voice, const struct bed_sound *sound,
                               int channel, const struct bed_output *output)
{
    float left = sound->matrix[0][channel], right = sound->matrix[1][channel];
    if (!output->slot)
        return voice->has_direction ? voice->points
                                    : (struct shares){2, {{BUS_LEFT, left}, {BUS_RIGHT, right}}};
    int bus = buses_of_slot(bed->buses, output->slot);
    float whole = voice->has_direction ? 1 : left + right;
    struct vec3 way = voice->has_direction ? voice->send_direction
                                           : (struct vec3){0.5f * (right - left), 0, -0.866025f * whole};
    return (struct shares){4, {{bus, whole}, {bus + 1, way.x}, {bus + 2, way.y}, {bus + 3, way.z}}};
}

static void play_output(struct bed *bed, struct bed_voice *voice, const struct bed_sound *sound, int channel,
                        int number)
{
    const struct bed_output *output = &sound->outputs[number];
    struct bed_route *route = &voice->routes[number][channel];
    struct shares to = {0};
    if (output->gain >= AUDIBLE_FLOOR)
        to = shares_of(bed, voice, sound, channel, output);
    for (int i = 0; i < to.count; i++)
        to.items[i].gain *= output->gain;
    if (!(voice->outputs & BIT(number)))
        *route = (struct bed_route){.shares = voice->is_new ? to : (struct shares){0}};
    route->tone.treble.gain = output->gain_hf;
    route->tone.bass.gain = output->gain_lf;
    follow_route(bed, route, &to, bed->config->block_frames);
}

void bed_play(struct bed *bed, struct bed_voice *voice, const struct bed_input *input,
              const struct bed_sound *sound)
{
    if (voice->has_direction) {
        /* A voice in the listener's own spot is heard from the front. */
        bool is_here = vec3_equal(sound->direction, (struct vec3){0});
        struct vec3 direction = is_here ? (struct vec3){0, 0, -1} : sound->direction;
        if (!vec3_equal(direction, voice->direction))
            turn(bed, voice, direction);
        if (bed->hrtf)
            move_between_points(bed, voice);
    }
    for (int channel = 0; channel < channels_played(voice); channel++) {
        resample(bed, voice, input, channel);
        for (uint64_t used = sound->used; used;)
            play_output(bed, voice, sound, channel, mask_take(&used));
    }
    voice->outputs = sound->used;
    voice->is_new = false;
}

void bed_play_out(struct bed *bed, struct bed_voice *voice, const struct bed_input *input, bool fades)
{
    for (int channel = 0; channel < channels_played(voice); channel++) {
        resample(bed, voice, input, channel);
        for (uint64_t used = voice->outputs; used;) {
            struct bed_route *route = &voice->routes[mask_take(&used)][channel];
            struct shares to = fades ? (struct shares){0} : route->shares;
            follow_route(bed, route, &to, input->frames);
        }
    }
}

void bed_before_render(struct bed *bed)
{
    filter_waiting(bed);
    buses_send(bed->buses);
}

bool bed_after_render(struct bed *bed, float *block)
{
    if (!buses_sounded(bed->buses))
        return false;
    buses_add_2d(bed->buses, block);
    return true;
}
