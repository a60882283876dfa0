#include "daemon/session/clips.h"

#include "protocol/base/hash.h"
#include "protocol/rules/variation.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

/* A voice on a clip that is still loading costs the audio thread as much as a stream does. So only this many
 * start early on each clip, and the rest wait for all of it. */
enum { MAX_EARLY_STARTS = 16 };

/* A clip starts as CLIP_LOADING, and load_finished moves it on. A reload makes any clip CLIP_READY. A
 * variation set never changes state. */
enum clip_state { CLIP_LOADING, CLIP_READY, CLIP_FAILED, CLIP_IS_SET };

struct clip {
    uint64_t id;
    UT_hash_handle hh;
    struct clips *clips;
    enum clip_state state;
    int references; /* One for the table, one for each voice, and one for each set that lists it. */
    struct voice_input input;

    struct clip_sound *sound; /* NULL for a set. */
    int voice_count;

    /* CLIP_LOADING */
    struct load *load;
    struct list waiting_voices, early_voices; /* The early ones are playing what has been decoded so far. */
    int early_starts_left;
    /* CLIP_READY and CLIP_FAILED */
    struct list supplied_voices; /* Any other voices that may read the sound, which a reload must reach. */
    char *failure; /* It stays after a reload, for the voices whose end is yet to be reported. */
    /* CLIP_IS_SET */
    struct clip **members;
    struct variation variation;
};

struct clips {
    struct clips_config config;
    struct clip *table;
};

struct clips *clips_open(const struct clips_config *config)
{
    struct clips *clips = malloc(sizeof *clips);
    if (clips)
        *clips = (struct clips){.config = *config};
    return clips;
}

void clips_free(struct clips *clips)
{
    while (clips && clips->table)
        clips_unload(clips, clips->table->id);
    free(clips);
}

static struct clip *find(const struct clips *clips, uint64_t id)
{
    struct clip *found;
    HASH_FIND(hh, clips->table, &id, sizeof id, found);
    return found;
}

bool clips_contain(const struct clips *clips, uint64_t id)
{
    return find(clips, id);
}

int clips_count(const struct clips *clips)
{
    return (int)HASH_COUNT(clips->table);
}

static void release(struct clip *clip)
{
    if (--clip->references)
        return;
    if (clip->load)
        load_cancel(clip->load);
    clip_sound_release(clip->sound);
    free(clip->failure);
    for (int i = 0; i < clip->variation.count; i++)
        release(clip->members[i]);
    free(clip->members);
    free(clip);
}

static void release_voice(struct voice_input *input)
{
    struct clip *clip = CONTAINER(input, struct clip, input);
    if (--clip->voice_count == 0 && clip->state == CLIP_FAILED)
        clip_sound_free_samples(clip->sound);
    release(clip);
}

void clips_unload(struct clips *clips, uint64_t id)
{
    struct clip *clip = find(clips, id);
    if (!clip)
        return;
    HASH_DELETE(hh, clips->table, clip);
    release(clip);
}

/* Returns NULL, and fails the request, unless the id is that of a clip which has loaded. */
static struct clip *find_ready(const struct clips *clips, struct request *request, const char *field,
                               uint64_t id)
{
    static const char *const causes[] = {[CLIP_LOADING] = "is still loading; wait for the reply to `clip`",
                                         [CLIP_FAILED] = "did not load",
                                         [CLIP_IS_SET] = "is a variation set"};
    struct clip *clip = find(clips, id);
    if (!clip)
        REFUSE(request, NOT_FOUND, "%s: there is no clip %" PRIu64, field, id);
    else if (clip->state != CLIP_READY)
        REFUSE(request, STATE, "%s: %" PRIu64 " %s", field, id, causes[clip->state]);
    return clip && clip->state == CLIP_READY ? clip : NULL;
}

bool clips_hold(struct clips *clips, struct request *request, uint64_t id, struct held_clip *held)
{
    const struct clip *clip = find_ready(clips, request, "clip", id);
    if (!clip)
        return false;
    struct clip_sound *sound = clip->sound;
    sound->references++;
    *held = (struct held_clip){sound, &sound->format, &sound->samples.pcm, clip->input.name};
    return true;
}

bool clips_send_samples(struct clips *clips, struct request *request)
{
    struct excerpt_args args;
    const struct clip *clip =
        UNPACK(request, excerpt, &args) ? find_ready(clips, request, "clip", args.clip) : NULL;
    return clip && clip_sound_send_piece(clip->sound, request, &args);
}

static bool check_new_id(const struct clips *clips, struct request *request, uint64_t id)
{
    if (find(clips, id))
        return REFUSE(request, EXISTS, "clip: %" PRIu64 " is in use", id);
    return clips_count(clips) < LIMIT_CLIPS ||
           REFUSE(request, QUOTA, "clip: a client may have at most %d clips; unload some", LIMIT_CLIPS);
}

static struct clip *add(struct clips *clips, uint64_t id, enum clip_state state)
{
    struct clip *clip = malloc(sizeof *clip);
    if (!clip)
        return NULL;
    *clip = (struct clip){.id = id,
                          .clips = clips,
                          .state = state,
                          .references = 1,
                          .input.release = release_voice,
                          .early_starts_left = clips->config.plays_while_loading ? MAX_EARLY_STARTS : 0};
    list_init(&clip->waiting_voices);
    list_init(&clip->early_voices);
    list_init(&clip->supplied_voices);
    HASH_ADD(hh, clips->table, id, sizeof id, clip);
    if (clip->hh.tbl)
        return clip;
    free(clip);
    return NULL;
}

static struct voice_media media_of(const struct clip *clip)
{
    return (struct voice_media){.format = &clip->sound->format, .pcm = &clip->sound->samples.pcm};
}

static void start_early(struct clip *clip)
{
    struct clip_progress *progress = clip->sound->samples.progress;
    if (!progress)
        return;
    struct voice_media media = {.format = clip_progress_format(progress),
                                .pcm = &clip->sound->samples.pcm,
                                .progress = progress,
                                .capacity = clip_progress_window_frames(progress)};
    clip->early_starts_left -=
        voices_supply_waiting(&clip->waiting_voices, &media, clip->early_starts_left, &clip->early_voices);
}

static bool long_clip_opened(void *clip, struct remote_file *file, const struct format *format)
{
    (void)file, (void)format;
    start_early(clip);
    return true;
}

static void load_finished(void *owner, const struct load_result *result)
{
    struct clip *clip = owner;
    clip->load = NULL;
    if (result->outcome == LOAD_CANCELLED) {
        clip->state = CLIP_FAILED;
        return;
    }
    list_splice(&clip->waiting_voices, &clip->early_voices);
    if (result->outcome == LOAD_SUCCEEDED) {
        clip->state = CLIP_READY;
        clip->sound->format = result->format;
        clip->sound->memory_bytes = result->memory_bytes;
        struct voice_media media = media_of(clip);
        voices_supply_waiting(&clip->waiting_voices, &media, INT_MAX, &clip->supplied_voices);
        return;
    }
    clip->state = CLIP_FAILED;
    clip->input.failure = clip->failure = strdup(result->fault.message);
    voices_supply_waiting(&clip->waiting_voices, NULL, INT_MAX, &clip->supplied_voices);
    if (!clip->voice_count)
        clip_sound_free_samples(clip->sound);
}

static bool read_speakers(struct request *request, struct span given, struct load_spec *spec)
{
    if (given.size > MAX_SPEAKERS)
        return REFUSE(request, INVALID, "speakers: a sound has at most %d channels", MAX_SPEAKERS);
    for (; spec->speaker_count < (int)given.size; spec->speaker_count++) {
        unsigned char speaker = (unsigned char)given.data[spec->speaker_count];
        if (speaker >= SPEAKER_COUNT)
            return REFUSE(request, INVALID, "speakers: %d is not between 0 and %d", speaker,
                          SPEAKER_COUNT - 1);
        spec->speakers[spec->speaker_count] = (enum speaker)speaker;
    }
    return true;
}

bool clips_load(struct clips *clips, struct request *request)
{
    struct clip_args args;
    struct source_args source;
    name_text name;
    if (!UNPACK(request, clip, &args) || !UNPACK(request, source, &source) ||
        !loop_points_check(args.loop_start, args.loop_end, &request->fault) ||
        !load_check_source(request, &source, LOAD_CLIP, args.clip, name) ||
        !check_new_id(clips, request, args.clip))
        return false;
    if (!source.fd && !HAS(&source, SOURCE_data))
        return REFUSE(request, INVALID, "data: a clip needs it, or fd");
    struct clip *clip = add(clips, args.clip, CLIP_LOADING);
    if (!clip)
        return fault_no_memory(&request->fault);
    if (!(clip->sound = clip_sound_make(clips->config.memory, clips->config.tasks))) {
        clips_unload(clips, args.clip);
        return fault_no_memory(&request->fault);
    }
    memcpy(clip->input.name, name, sizeof name);
    struct load_spec spec = {.kind = LOAD_CLIP,
                             .id = args.clip,
                             .name = name,
                             .overrides_loop = HAS(&args, CLIP_loop_start) || HAS(&args, CLIP_loop_end),
                             .loop_start = args.loop_start,
                             .loop_end = args.loop_end,
                             .samples = &clip->sound->samples,
                             .opened = long_clip_opened,
                             .finished = load_finished,
                             .owner = clip};
    if (!read_speakers(request, args.speakers, &spec) ||
        !(clip->load = load_make(clips->config.loads, request, &source, &spec))) {
        clips_unload(clips, args.clip);
        return false;
    }
    load_queue(clip->load, request);
    return true;
}

/* The voices have been sent to the new sound. They read the old one until the audio thread has run that. */
static void take_sound(struct clip *clip, struct clip *from)
{
    if (clip->load)
        load_cancel(clip->load);
    if (clip->sound)
        clip_sound_release_later(clip->sound, clip->clips->config.batches);
    clip->sound = from->sound;
    from->sound = NULL;
    clip->state = CLIP_READY;
    memcpy(clip->input.name, from->input.name, NAME_SIZE);
    clip->input.reloads++;
    list_splice(&clip->supplied_voices, &clip->early_voices);
    list_splice(&clip->supplied_voices, &clip->waiting_voices);
}

bool clips_reload(struct clips *clips, struct request *request)
{
    struct reload_args args;
    struct clip *from = UNPACK(request, reload, &args) ? find_ready(clips, request, "from", args.from) : NULL;
    if (!from)
        return false;
    struct clip *clip = find(clips, args.clip);
    if (from == clip || from->references > 1)
        return REFUSE(request, STATE, "from: %" PRIu64 " is in use", args.from);
    if (clip && clip->state == CLIP_IS_SET)
        return REFUSE(request, INVALID, "clip: %" PRIu64 " is a variation set; reload its members",
                      args.clip);
    struct voice_media media = media_of(from);
    if (clip) {
        struct list *lists[] = {&clip->supplied_voices, &clip->early_voices, &clip->waiting_voices};
        if (!voices_reload(clips->config.voices, request, lists, sizeof lists / sizeof(struct list *),
                           &media))
            return false;
    } else if (!(clip = add(clips, args.clip, CLIP_READY))) {
        return fault_no_memory(&request->fault);
    }
    take_sound(clip, from);
    clips_unload(clips, args.from);
    return true;
}

bool clips_define_set(struct clips *clips, struct request *request)
{
    struct variations_args args;
    struct variation variation;
    struct clip *members[LIMIT_VARIATIONS];
    if (!UNPACK(request, variations, &args) ||
        !variations_read(&variation, &args, args.clips->via.array.size, &request->fault) ||
        !check_new_id(clips, request, args.clip))
        return false;
    for (int i = 0; i < variation.count; i++) {
        const msgpack_object *id = &args.clips->via.array.ptr[i];
        members[i] = id->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? find(clips, id->via.u64) : NULL;
        if (!members[i] || members[i]->state == CLIP_IS_SET)
            return REFUSE(request, NOT_FOUND, "clips: entry %d is not the id of a clip", i);
    }
    size_t bytes = (size_t)variation.count * sizeof(struct clip *);
    struct clip **copy = malloc(bytes);
    struct clip *set = copy ? add(clips, args.clip, CLIP_IS_SET) : NULL;
    if (!set) {
        free(copy);
        return fault_no_memory(&request->fault);
    }
    set->members = memcpy(copy, members, bytes);
    set->variation = variation;
    for (int i = 0; i < variation.count; i++)
        members[i]->references++;
    return true;
}

bool clips_play(struct clips *clips, struct request *request)
{
    struct voice_args args;
    if (!voices_check_new(clips->config.voices, request, &args))
        return false;
    struct clip *named = find(clips, args.clip);
    if (!named)
        return HAS(&args, VOICE_clip)
                   ? REFUSE(request, NOT_FOUND, "clip: there is no clip %" PRIu64, args.clip)
                   : REFUSE(request, INVALID, "clip: it is missing");

    /* The draw is made on a copy, so that a play that fails does not move the set's random sequence on. */
    struct variation variation = named->variation;
    struct clip *clip =
        named->state == CLIP_IS_SET ? named->members[variations_draw(&variation, &args)] : named;
    enum voice_kind kind = request->method == METHOD_loop || args.repeat == 0 ? KIND_LOOP : KIND_ONE_SHOT;
    struct client_voice *voice = voices_add(clips->config.voices, request, kind, &args, &clip->input);
    if (!voice)
        return false;
    named->variation = variation;
    clip->references++;
    clip->voice_count++;

    struct voice_media media = media_of(clip);
    client_voice_start(voice, request, clip->state == CLIP_READY ? &media : NULL);
    if (clip->state == CLIP_READY) {
        client_voice_wait_in(voice, &clip->supplied_voices);
    } else if (clip->state == CLIP_LOADING) {
        client_voice_wait_in(voice, &clip->waiting_voices);
        load_hurry(clip->load, args.restored);
        start_early(clip);
    } else {
        client_voice_supply(voice, NULL);
    }
    return true;
}
