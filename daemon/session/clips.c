#include "daemon/session/clips.h"

#include "daemon/session/curves.h"
#include "daemon/session/voices.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Unmapping a larger clip would hold up the loop thread for over a millisecond. */
enum { SLOW_TO_FREE_BYTES = 8 << 20 };

struct freeing {
    struct chore chore;
    struct pcm pcm;
};

static void free_samples(struct chore *chore)
{
    pcm_finish(&CONTAINER(chore, struct freeing, chore)->pcm);
}

static void free_chore(struct chore *chore)
{
    free(CONTAINER(chore, struct freeing, chore));
}

static void destroy(struct client *client, struct clip *clip)
{
    struct freeing *freeing = clip->pcm.bytes >= SLOW_TO_FREE_BYTES ? malloc(sizeof *freeing) : NULL;
    client_take_memory(client, -(int64_t)clip->pcm.bytes, NULL);
    if (freeing) {
        *freeing = (struct freeing){{.run = free_samples, .done = free_chore}, clip->pcm};
        hub_start_chore(client->hub, &freeing->chore);
    } else {
        pcm_finish(&clip->pcm);
    }
    list_remove(&clip->link);
    free(clip->failure);
    free(clip->members);
    free(clip);
}

struct clip *clips_find(struct client *client, uint64_t id)
{
    struct clip *found;
    HASH_FIND(hh, client->clips, &id, sizeof id, found);
    return found;
}

void clips_release(struct client *client, struct clip *clip)
{
    if (!clip || --clip->holders)
        return;
    for (int i = 0; clip->members && i < clip->variation.count; i++)
        clips_release(client, clip->members[i]);
    if (clip->load && client->connection)
        loads_cancel(clip->load);
    destroy(client, clip);
}

void clips_free_all(struct client *client)
{
    HASH_CLEAR(hh, client->clips);
    LIST_EACH (link, &client->all_clips)
        destroy(client, CONTAINER(link, struct clip, link));
}

struct voice_media clips_material(const struct clip *clip)
{
    return (struct voice_media){.format = &clip->pcm.format, .pcm = &clip->pcm};
}

static bool has_room(struct request *request, uint64_t id)
{
    if (clips_find(request->client, id))
        return REFUSE(request, EXISTS, "clip: %" PRIu64 " is in use", id);
    return HASH_COUNT(request->client->clips) < LIMIT_CLIPS ||
           REFUSE(request, QUOTA, "clip: a client may have at most %d clips; unload some", LIMIT_CLIPS);
}

static struct clip *add(struct request *request, uint64_t id)
{
    struct client *client = request->client;
    struct clip *clip = calloc(1, sizeof *clip);
    if (clip) {
        clip->id = id;
        clip->holders = 1;
        list_init(&clip->waiting);
        list_init(&clip->link);
        HASH_ADD(hh, client->clips, id, sizeof id, clip);
        if (clip->hh.tbl) {
            list_append(&client->all_clips, &clip->link);
            return clip;
        }
    }
    free(clip);
    fault_no_memory(&request->fault);
    return NULL;
}

static void finish_load(struct load *load)
{
    struct clip *clip = load->owner;
    clip->load = NULL;
    clip->pcm = load->pcm;
    load->pcm = (struct pcm){0};
    clip->failed = !load->succeeded;
    clip->failure = clip->failed ? strdup(load->fault.message) : NULL;
    if (!clip->failed && (HAS(&clip->args, CLIP_loop_start) || HAS(&clip->args, CLIP_loop_end)))
        loads_check_loop(load, clip->args.loop_start, clip->args.loop_end, &clip->pcm.format);
    loads_announce(load, &clip->pcm.format);
    struct voice_media ready = clips_material(clip);
    LIST_EACH (link, &clip->waiting)
        voices_supply(CONTAINER(link, struct held_voice, waiting_link), clip->failed ? NULL : &ready);
}

bool method_clip(struct request *request)
{
    struct clip_args args;
    struct source_args source;
    name_text name;
    if (!UNPACK(request, clip, &args) || !UNPACK(request, source, &source) ||
        !loop_points_check(args.loop_start, args.loop_end, &request->fault) ||
        !loads_check_source(request, &source, "clip", args.clip, name) || !has_room(request, args.clip))
        return false;
    if (!source.fd && !HAS(&source, SOURCE_data))
        return REFUSE(request, INVALID, "data: a clip needs it, or fd");
    struct load *load = loads_make(request, &source, name);
    struct clip *clip = load ? add(request, args.clip) : NULL;
    if (!clip) {
        if (load)
            loads_discard(load);
        return false;
    }
    memcpy(clip->name, name, sizeof name);
    clip->args = args;
    clip->load = load;
    load->id = clip->id;
    load->owner = clip;
    load->finish = finish_load;
    loads_queue(request, load);
    return true;
}

bool method_variations(struct request *request)
{
    struct variations_args args;
    struct variation variation;
    struct clip *members[LIMIT_VARIATIONS];
    if (!UNPACK(request, variations, &args) ||
        !variations_read(&variation, &args, args.clips->via.array.size, &request->fault) ||
        !has_room(request, args.clip))
        return false;
    for (int i = 0; i < variation.count; i++) {
        const msgpack_object *id = &args.clips->via.array.ptr[i];
        members[i] =
            id->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? clips_find(request->client, id->via.u64) : NULL;
        if (!members[i] || members[i]->members)
            return REFUSE(request, NOT_FOUND, "clips: entry %d is not the id of a clip", i);
    }
    size_t bytes = (size_t)variation.count * sizeof(struct clip *);
    struct clip **copy = malloc(bytes);
    struct clip *set = copy ? add(request, args.clip) : NULL;
    if (!set) {
        free(copy);
        return fault_no_memory(&request->fault);
    }
    set->members = memcpy(copy, members, bytes);
    set->variation = variation;
    for (int i = 0; i < variation.count; i++)
        members[i]->holders++;
    return true;
}

bool method_unload(struct request *request)
{
    struct client *client = request->client;
    struct unload_args args;
    if (!UNPACK(request, unload, &args))
        return false;
    if (!args.present)
        return REFUSE(request, INVALID, "clip: give it, or curve");
    struct clip *clip = clips_find(client, args.clip);
    if (HAS(&args, UNLOAD_clip) && !clip)
        return REFUSE(request, NOT_FOUND, "clip: there is no clip %" PRIu64, args.clip);
    if (HAS(&args, UNLOAD_curve) && !shared_forget(client, &client->curves, args.curve))
        return REFUSE(request, NOT_FOUND, "curve: there is no curve %" PRIu64, args.curve);
    if (clip) {
        shared_forget(client, &client->groups, clip->id);
        HASH_DELETE(hh, client->clips, clip);
        clips_release(client, clip);
    }
    return true;
}
