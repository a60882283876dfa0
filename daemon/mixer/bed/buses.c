#include "daemon/mixer/bed/buses.h"

#include "daemon/mixer/bed/head.h"
#include "daemon/mixer/bed/quad.h"

#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h>

enum { FIRST_SLOT_BUS = BUS_RIGHT + 1, BUSES = FIRST_SLOT_BUS + 4 * BUS_SLOTS };

struct slot_input {
    ALuint slot;
    struct outlet outlets[OUTLETS_A_SLOT];
};

struct buses {
    struct outlet_setup setup;
    int block_frames;
    ptrdiff_t stride;
    bool is_fed,
        sounded;       /* These say whether any bus has frames, and whether the last block had any sound. */
    int frames[BUSES]; /* Each bus is silent after this many frames. */
    struct head *head; /* If there is one, the points need no outlets. */
    struct outlet points[GRID_POINTS];
    int slot_count;
    struct slot_input slots[BUS_SLOTS];
    _Alignas(quad) float samples[];
};

struct buses *buses_open(const struct outlet_setup *setup, bool hrtf)
{
    const struct mixer_config *config = setup->config;
    int frames = MAX(config->fade_blocks * config->block_frames,
                     config->block_frames + HEAD_FRAMES + HEAD_SLACK_FRAMES);
    /* The padding keeps the buses from all falling on the same lines of the cache. */
    int stride = roundup(frames, 16) + 16;
    struct buses *buses = calloc(1, sizeof *buses + BUSES * (size_t)stride * sizeof(float));
    if (!buses)
        return NULL;
    buses->setup = *setup;
    buses->block_frames = config->block_frames;
    buses->stride = stride;
    buses->head = hrtf ? head_record(config) : NULL;
    return buses;
}

void buses_close(struct buses *buses)
{
    if (buses)
        head_free(buses->head);
    free(buses);
}

/* A slot is never deleted, so it keeps its buses for good. */
int buses_of_slot(struct buses *buses, ALuint slot)
{
    int number = 0;
    while (number < buses->slot_count && buses->slots[number].slot != slot)
        number++;
    if (number == buses->slot_count)
        buses->slots[buses->slot_count++].slot = slot;
    return FIRST_SLOT_BUS + 4 * number;
}

static float *samples_of(struct buses *buses, int bus)
{
    return buses->samples + bus * buses->stride;
}

/* A gain that moves in a straight line, and the bus that gets the sound at that gain. */
struct ramp {
    float *sum;
    float from, to;
};

static struct ramp start_ramp(struct buses *buses, int bus, int frames, float from, float to)
{
    buses->frames[bus] = MAX(buses->frames[bus], frames);
    buses->is_fed = true;
    return (struct ramp){samples_of(buses, bus), from, to};
}

/* This is inlined with a constant `count`, so that the gains stay in registers. */
__attribute__((always_inline)) static inline void add_ramps(const struct ramp *ramps, int count,
                                                            const float *samples, int frames)
{
    float *sums[MAX_SHARES];
    quad gains[MAX_SHARES], slopes[MAX_SHARES];
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        float slope = (ramps[i].to - ramps[i].from) / (float)frames;
        sums[i] = ramps[i].sum;
        gains[i] = ramps[i].from + slope * (quad){1, 2, 3, 4};
        slopes[i] = slope * (quad){4, 4, 4, 4};
    }
    int done = 0;
    for (; done + 4 <= frames; done += 4) {
        quad sound = quad_load(samples + done);
#pragma GCC unroll 4
        for (int i = 0; i < count; i++) {
            quad_store(sums[i] + done, quad_load(sums[i] + done) + sound * gains[i]);
            gains[i] += slopes[i];
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        float last_gains[4];
        quad_store(last_gains, gains[i]);
        for (int frame = done; frame < frames; frame++)
            sums[i][frame] += samples[frame] * last_gains[frame - done];
    }
}

static const struct share *find_share(const struct shares *shares, int bus)
{
    for (const struct share *share = shares->items; share < shares->items + shares->count; share++)
        if (share->bus == bus)
            return share;
    return NULL;
}

void buses_add(struct buses *buses, const float *samples, int frames, const struct shares *from,
               const struct shares *to)
{
    struct ramp ramps[2 * MAX_SHARES];
    int count = 0;
    for (const struct share *share = to->items; share < to->items + to->count; share++) {
        const struct share *before = find_share(from, share->bus);
        ramps[count++] = start_ramp(buses, share->bus, frames, before ? before->gain : 0, share->gain);
    }
    for (const struct share *share = from->items; share < from->items + from->count; share++)
        if (!find_share(to, share->bus))
            ramps[count++] = start_ramp(buses, share->bus, frames, share->gain, 0);
    for (; count >= 4; count -= 4)
        add_ramps(ramps + count - 4, 4, samples, frames);
    if (count >= 2)
        add_ramps(ramps + count - 2, 2, samples, frames);
    if (count % 2)
        add_ramps(ramps, 1, samples, frames);
}

/* Drops a bus's first block. */
static void advance(struct buses *buses, int bus)
{
    float *samples = samples_of(buses, bus);
    int now = MIN(buses->frames[bus], buses->block_frames), later = buses->frames[bus] - now;
    memmove(samples, samples + now, (size_t)later * sizeof(float));
    memset(samples + later, 0, (size_t)now * sizeof(float));
    buses->frames[bus] = later;
    buses->is_fed |= later > 0;
}

static void send_point(struct buses *buses, int point)
{
    struct outlet *outlet = &buses->points[point];
    if (!buses->frames[point]) {
        outlet_rest(outlet, &buses->setup);
        return;
    }
    const float *samples = samples_of(buses, point);
    if (buses->head) {
        for (int bus = BUS_LEFT; bus <= BUS_RIGHT; bus++) {
            int frames = head_add(buses->head, point, bus - BUS_LEFT, samples, samples_of(buses, bus));
            buses->frames[bus] = MAX(buses->frames[bus], frames);
        }
    } else {
        struct vec3 direction = outlet->source ? (struct vec3){0} : grid_direction(point);
        float *block = outlet_sound(outlet, &buses->setup, direction, 0);
        if (block)
            memcpy(block, samples, (size_t)buses->block_frames * sizeof(float));
    }
    advance(buses, point);
}

/* OpenAL encodes each outlet into the slot, and the six add up to just what the four buses hold. */
static void send_slot(struct buses *buses, int number)
{
    static const struct vec3 ends[OUTLETS_A_SLOT] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                                     {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    struct slot_input *input = &buses->slots[number];
    int first = FIRST_SLOT_BUS + 4 * number;
    bool sounds = buses->frames[first] > 0;
    for (int end = 0; end < OUTLETS_A_SLOT; end++) {
        if (!sounds) {
            outlet_rest(&input->outlets[end], &buses->setup);
            continue;
        }
        float *restrict block = outlet_sound(&input->outlets[end], &buses->setup, ends[end], input->slot);
        const float *whole = samples_of(buses, first), *along_axis = samples_of(buses, first + 1 + end / 2);
        float side = end % 2 ? -0.5f : 0.5f;
        for (int i = 0, frames = block ? buses->block_frames : 0; i < frames; i++)
            block[i] = whole[i] * (1.0f / OUTLETS_A_SLOT) + along_axis[i] * side;
    }
    for (int bus = first; sounds && bus < first + 4; bus++)
        advance(buses, bus);
}

void buses_send(struct buses *buses)
{
    if (!buses->is_fed && !buses->sounded)
        return;
    buses->sounded = buses->is_fed;
    buses->is_fed = false;
    for (int point = 0; point < GRID_POINTS; point++) {
        send_point(buses, point);
        buses->sounded |= buses->points[point].blocks_left > 0;
    }
    for (int number = 0; number < buses->slot_count; number++) {
        send_slot(buses, number);
        for (int end = 0; end < OUTLETS_A_SLOT; end++)
            buses->sounded |= buses->slots[number].outlets[end].blocks_left > 0;
    }
}

void buses_add_2d(struct buses *buses, float *block)
{
    int channels = buses->setup.config->channels;
    for (int bus = BUS_LEFT; bus <= BUS_RIGHT; bus++) {
        const float *samples = samples_of(buses, bus);
        for (int i = 0; i < MIN(buses->frames[bus], buses->block_frames); i++)
            block[i * channels + bus - BUS_LEFT] += samples[i];
        advance(buses, bus);
    }
}

bool buses_sounded(const struct buses *buses)
{
    return buses->sounded;
}
