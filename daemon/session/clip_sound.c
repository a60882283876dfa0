#include "daemon/session/clip_sound.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Unmapping a larger clip would hold up the loop thread for over a millisecond, so a task does it. */
enum { SLOW_TO_FREE_BYTES = 8 << 20 };

/* A reply of this size fits into a socket's buffer. */
enum { PIECE_BYTES = 192 * 1024 };

struct free_task {
    struct task task;
    struct pcm pcm;
};

struct clip_sound *clip_sound_make(struct memory_quota *memory, const struct task_runner *tasks)
{
    struct clip_sound *sound = malloc(sizeof *sound);
    if (sound)
        *sound = (struct clip_sound){.references = 1, .memory = memory, .tasks = tasks};
    return sound;
}

static void run_free_task(struct task *task)
{
    pcm_finish(&CONTAINER(task, struct free_task, task)->pcm);
}

static void free_task_done(struct task *task)
{
    free(CONTAINER(task, struct free_task, task));
}

void clip_sound_free_samples(struct clip_sound *sound)
{
    struct pcm *pcm = &sound->samples.pcm;
    struct free_task *task = pcm->bytes >= SLOW_TO_FREE_BYTES ? malloc(sizeof *task) : NULL;
    if (task) {
        *task = (struct free_task){.task = {.run = run_free_task, .done = free_task_done}, .pcm = *pcm};
        task_start(sound->tasks, &task->task);
    } else {
        pcm_finish(pcm);
    }
    clip_progress_free(sound->samples.progress);
    sound->samples = (struct clip_samples){0};
}

void clip_sound_release(struct clip_sound *sound)
{
    if (!sound || --sound->references)
        return;
    memory_quota_give_back(sound->memory, sound->memory_bytes);
    clip_sound_free_samples(sound);
    free(sound);
}

static void release_deferred(struct deferred_release *deferred)
{
    clip_sound_release(CONTAINER(deferred, struct clip_sound, deferred));
}

void clip_sound_release_later(struct clip_sound *sound, struct command_batches *batches)
{
    command_batch_defer(batches, &sound->deferred, release_deferred);
}

/* The floats came from samples of at most 16 bits, so nothing is lost. */
static void narrow_in_place(float *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy((char *)samples + i * sizeof(int16_t), &(int16_t){(int16_t)(samples[i] * 32768)},
               sizeof(int16_t));
}

bool clip_sound_send_piece(const struct clip_sound *sound, struct request *request,
                           const struct excerpt_args *wanted)
{
    const struct format *format = &sound->format;
    const struct pcm *pcm = &sound->samples.pcm;
    if (wanted->first >= format->frames)
        return REFUSE(request, INVALID, "first: the clip has only %" PRId64 " frames", format->frames);
    if (!request->call.wants_reply)
        return true;
    enum sample_format width = pcm->sample_bytes <= (int)sizeof(int16_t) ? SAMPLES_S16 : SAMPLES_F32;
    size_t bytes_a_frame = frame_bytes(width, format->channels);
    size_t frames = MIN((size_t)(format->frames - wanted->first), PIECE_BYTES / bytes_a_frame);
    size_t count = frames * (size_t)format->channels;
    float *samples = malloc(count * sizeof *samples);
    if (!samples)
        return fault_no_memory(&request->fault);
    pcm_read(pcm, wanted->first, (int64_t)frames, samples);
    if (width == SAMPLES_S16)
        narrow_in_place(samples, count);
    char speakers[MAX_SPEAKERS];
    for (int i = 0; i < format->channels; i++)
        speakers[i] = (char)format->speakers[i];
    struct piece_args piece = {.present = ALL_FIELDS(PIECE),
                               .clip = wanted->clip,
                               .first = wanted->first,
                               .format = (int32_t)width,
                               .speakers = {speakers, (size_t)format->channels},
                               .data = {(const char *)samples, frames * bytes_a_frame}};
    outbox_reply(request->outbox, request->call, &piece_table, &piece);
    request->answered = true;
    free(samples);
    return true;
}
