#include "tests/support/library_view.h"

#include "client-lib/src/api/instance.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/replica/restore_order.h"

const struct model *library_model(foley *game)
{
    return &game->model;
}

foley_voice library_newest_voice(foley *game)
{
    return (foley_voice){CONTAINER(game->model.voices.all.previous, struct voice, link)->object.id};
}

double library_now_s(foley *game)
{
    return game_clock_now(&game->model.context.clock);
}

double library_voice_offset_s(foley *game, uint64_t voice)
{
    return playhead_offset(&game->model.mix, voices_find(&game->model.voices, voice), library_now_s(game));
}

struct voice_args library_voice_args(foley *game, uint64_t voice)
{
    struct voice_args args = voices_find(&game->model.voices, voice)->args;
    motions_read(&game->model.voices.motions, &args);
    return args;
}

void library_skip_time(foley *game, double seconds)
{
    pthread_mutex_lock(&game->lock);
    game->model.context.clock.offset_s += seconds;
    pthread_mutex_unlock(&game->lock);
}

bool library_has_socket(foley *game)
{
    return replica_state(game->replicas.heard) != LINK_DOWN;
}

bool library_has_standby(foley *game)
{
    return game->replicas.standby;
}

static int count_clips(foley *game, enum record_state state)
{
    int count = 0;
    LIST_EACH (link, &game->model.clips.all) {
        const struct clip *clip = CONTAINER(link, struct clip, link);
        count += backlog_record(replica_backlog(game->replicas.heard), &clip->object)->state == state;
    }
    return count;
}

int library_sent_clips(foley *game)
{
    return game->model.clips.count - count_clips(game, RECORD_UNSENT);
}

int library_unanswered_clips(foley *game)
{
    return count_clips(game, RECORD_LOADING);
}

static struct record *record_of(foley *game, foley_voice voice)
{
    return backlog_record(replica_backlog(game->replicas.heard),
                          &voices_find(&game->model.voices, voice.id)->object);
}

bool library_has_unsent_changes(foley *game, foley_voice voice)
{
    return record_of(game, voice)->changes != 0;
}

bool library_stream_is_suspect(foley *game, foley_voice stream)
{
    return record_of(game, stream)->state == RECORD_JUST_OPENED;
}

void library_prolong_suspicion(foley *game, foley_voice stream, double seconds)
{
    record_of(game, stream)->opened_s += seconds;
}

int library_restore_order(foley *game, uint64_t *voices, int most)
{
    struct list order;
    list_init(&order);
    restore_order_voices(&game->model, &replica_backlog(game->replicas.heard)->records, &order);
    int count = 0;
    LIST_EACH (link, &order) {
        if (count < most)
            voices[count] = CONTAINER(link, struct record, backlog_link)->object->id;
        count++;
        list_remove(link);
    }
    return count;
}
