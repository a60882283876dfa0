#include "daemon/mixer/bed/head.h"

#include "daemon/base/openal.h"
#include "daemon/mixer/bed/grid.h"
#include "daemon/mixer/bed/quad.h"

#include <stdlib.h>
#include <sys/param.h>

#define SILENT 1e-6f

/* This many sums fit in the processor's registers. */
enum { QUADS_AT_ONCE = HEAD_SLACK_FRAMES / 4 };

/* The weights before `first` and from `end` on are silent. */
struct response {
    int first, end;
    float weights[HEAD_FRAMES];
};

struct head {
    int block_frames;
    struct response responses[GRID_POINTS][2];
    float padded[]; /* This holds a block, with HEAD_FRAMES of silence before it and more after it. */
};

/* Returns false if the response has not ended. */
static bool take_response(struct response *response, float frames[][2], int ear)
{
    for (int frame = 0; frame < HEAD_FRAMES; frame++) {
        response->weights[frame] = frames[frame][ear];
        if (fabsf(frames[frame][ear]) < SILENT)
            continue;
        response->first = response->end ? response->first : frame;
        response->end = frame + 1;
    }
    return response->end > 0 && response->end < HEAD_FRAMES;
}

static bool record_points(struct head *head, ALuint source)
{
    ALCdevice *device = alcGetContextsDevice(alcGetThreadContext());
    for (int point = 0; point < GRID_POINTS; point++) {
        float frames[HEAD_FRAMES][2];
        struct vec3 direction = grid_direction(point);
        alSource3f(source, AL_POSITION, direction.x, direction.y, direction.z);
        alSourcePlay(source);
        alcRenderSamplesSOFT(device, frames, HEAD_FRAMES);
        alSourceRewind(source);
        for (int ear = 0; ear < 2; ear++)
            if (!take_response(&head->responses[point][ear], frames, ear))
                return false;
    }
    return true;
}

struct head *head_record(const struct mixer_config *config)
{
    static const float click[2 * HEAD_FRAMES] = {1};
    size_t padded = 2 * HEAD_FRAMES + HEAD_SLACK_FRAMES + (size_t)config->block_frames;
    struct head *head = calloc(1, sizeof *head + padded * sizeof(float));
    if (!head)
        return NULL;
    head->block_frames = config->block_frames;
    ALuint buffer = 0, source = 0;
    alGenBuffers(1, &buffer);
    alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, click, sizeof click, config->rate);
    alGenSources(1, &source);
    alSourcei(source, AL_BUFFER, (ALint)buffer);
    alSourcei(source, AL_SOURCE_RELATIVE, AL_TRUE);
    bool is_whole = record_points(head, source);
    alDeleteSources(1, &source);
    alDeleteBuffers(1, &buffer);
    if (openal_succeeded() && is_whole)
        return head;
    free(head);
    return NULL;
}

void head_free(struct head *head)
{
    free(head);
}

int head_add(struct head *head, int point, int ear, const float *block, float *sum)
{
    const struct response *response = &head->responses[point][ear];
    const float *in = memcpy(head->padded + HEAD_FRAMES, block, (size_t)head->block_frames * sizeof *block);
    int frames = head->block_frames + response->end - 1;
    for (int frame = response->first; frame < frames; frame += 4 * QUADS_AT_ONCE) {
        quad sums[QUADS_AT_ONCE] = {0};
        for (int tap = response->first; tap < response->end; tap++) {
#pragma GCC unroll 8
            for (int i = 0; i < QUADS_AT_ONCE; i++)
                sums[i] += quad_load(in + frame - tap + 4 * i) * response->weights[tap];
        }
#pragma GCC unroll 8
        for (int i = 0; i < QUADS_AT_ONCE; i++)
            quad_store(sum + frame + 4 * i, quad_load(sum + frame + 4 * i) + sums[i]);
    }
    return frames;
}
