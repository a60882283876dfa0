#include "daemon/session/clip_queues.h"

#include "daemon/media/clip_chain.h"
#include "daemon/media/ring.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

struct clip_queue {
    struct voice_input input;
    struct memory_quota *memory;
    struct format format;
    struct ring ring;
    bool is_ended;
    struct clip_chain chain;
};

static void let_go_before(struct clip_queue *queue, int64_t place)
{
    for (struct clip_sound *sound; (sound = clip_chain_remove(&queue->chain, place));)
        clip_sound_release(sound);
}

static void played(struct voice_input *input)
{
    let_go_before(CONTAINER(input, struct clip_queue, input), input->played_frames);
}

static void release(struct voice_input *input)
{
    struct clip_queue *queue = CONTAINER(input, struct clip_queue, input);
    let_go_before(queue, INT64_MAX);
    memory_quota_give_back(queue->memory, sizeof *queue);
    free(queue);
}

static struct clip_queue *make_queue(struct memory_quota *memory, struct fault *fault)
{
    if (!memory_quota_take(memory, sizeof(struct clip_queue), fault))
        return NULL;
    struct clip_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        memory_quota_give_back(memory, sizeof *queue);
        fault_no_memory(fault);
        return NULL;
    }
    queue->input = (struct voice_input){.played = played, .release = release};
    queue->memory = memory;
    queue->ring.chain = &queue->chain;
    return queue;
}

static bool start(const struct clip_queues *queues, struct request *request, struct clip_queue *queue,
                  struct voice_args *args)
{
    struct held_clip first;
    if (!clips_hold(queues->clips, request, args->clip, &first))
        return false;
    queue->format = *first.format;
    memcpy(queue->input.name, first.name, NAME_SIZE);
    int64_t skipped = MIN(llround(args->offset * first.format->rate), first.format->frames);
    clip_chain_add(&queue->chain, first.pcm, skipped, first.format->frames, first.sound);
    /* The scene counts a fed stream's frames from its first, and a clip's limit on instances is not the
     * queue's. */
    args->offset = 0;
    args->clip = 0;
    struct client_voice *voice = voices_add(queues->voices, request, KIND_FED_STREAM, args, &queue->input);
    if (!voice)
        return false;
    struct voice_media media = {.format = &queue->format,
                                .ring = &queue->ring,
                                .capacity = MAX_FRAMES,
                                .is_live = true,
                                .offered = clip_chain_end(&queue->chain)};
    client_voice_start(voice, request, &media);
    return true;
}

bool clip_queues_play(const struct clip_queues *queues, struct request *request)
{
    struct voice_args args;
    if (!voices_check_new(queues->voices, request, &args))
        return false;
    if (args.repeat != 1)
        return REFUSE(request, INVALID, "loop: a queue of clips cannot loop");
    struct clip_queue *queue = make_queue(queues->memory, &request->fault);
    if (queue && start(queues, request, queue, &args))
        return true;
    if (queue)
        release(&queue->input);
    return false;
}

static bool add_clip(const struct clip_queues *queues, struct request *request, struct clip_queue *queue,
                     uint64_t id)
{
    struct held_clip held;
    if (queue->is_ended)
        return REFUSE(request, STATE, "clip: the queue has been given its end");
    if (clip_chain_is_full(&queue->chain))
        return REFUSE(request, QUOTA, "clip: a queue holds at most %d clips; wait for played", LIMIT_QUEUED);
    if (!clips_hold(queues->clips, request, id, &held))
        return false;
    if (!queued_clip_check(held.format->rate, held.format->channels, queue->format.rate,
                           queue->format.channels, &request->fault)) {
        clip_sound_release(held.sound);
        return false;
    }
    clip_chain_add(&queue->chain, held.pcm, 0, held.format->frames, held.sound);
    return true;
}

bool clip_queues_enqueue(const struct clip_queues *queues, struct request *request)
{
    struct enqueue_args args;
    if (!UNPACK(request, enqueue, &args))
        return false;
    struct client_voice *voice = voices_find(queues->voices, args.voice);
    if (!voice)
        return true;
    struct voice_input *input = client_voice_summary(voice)->input;
    if (input->release != release)
        return REFUSE(request, INVALID, "voice: %" PRIu64 " is not a queue of clips", args.voice);
    struct clip_queue *queue = CONTAINER(input, struct clip_queue, input);
    if (!command_batch_reserve(queues->batches, sizeof(struct feed_command), &request->fault) ||
        (HAS(&args, ENQUEUE_clip) && !add_clip(queues, request, queue, args.clip)))
        return false;
    queue->is_ended |= args.end;
    client_voice_feed(
        voice, (struct feed_command){.supplied = clip_chain_end(&queue->chain), .ended = queue->is_ended});
    return true;
}
