#include "client-lib/src/replica/replicas.h"

#include <sys/param.h>

/* `follow` is sent this many times within the daemon's patience. */
enum { FOLLOWS_A_PATIENCE = 5 };

/* Each round of loads lets more voices start. Those that still wait after so many may wait for ever, on a
 * sound that the new daemon has refused. */
enum { MOST_SYNCS = 8 };

bool replicas_init(struct replicas *replicas, struct model *model, const char *path, const char *name,
                   int epoll)
{
    *replicas = (struct replicas){.model = model, .heard = replica_make(model, path, name, epoll)};
    return replicas->heard;
}

void replicas_finish(struct replicas *replicas)
{
    replica_free(replicas->standby);
    replica_free(replicas->heard);
}

void replicas_abandon(const struct replicas *replicas)
{
    replica_abandon(replicas->heard);
    if (replicas->standby)
        replica_abandon(replicas->standby);
}

static void stop_following(struct replicas *replicas)
{
    replica_free(replicas->standby);
    replicas->standby = NULL;
    replicas->step = FOLLOW_NOTHING;
    replicas->model->context.has_standby = false;
}

static void promote_standby(struct replicas *replicas)
{
    struct replica *old = replicas->heard;
    replicas->heard = replicas->standby;
    replicas->standby = old;
    replica_promote(replicas->heard, old);
    stop_following(replicas);
}

void replicas_receive(struct replicas *replicas, double now_s)
{
    if (replicas->standby) {
        replica_receive(replicas->standby, now_s);
        if (replica_state(replicas->standby) == LINK_DOWN)
            stop_following(replicas);
    }
    replica_receive_beside(replicas->heard, replicas->standby, now_s);
    if (replica_is_superseded(replicas->heard))
        promote_standby(replicas);
    else if (replicas->step != FOLLOW_NOTHING && !replica_is_up(replicas->heard))
        stop_following(replicas);
    double patience_s = replica_take_invitation(replicas->heard);
    if (patience_s > 0) {
        stop_following(replicas);
        replicas->step = FOLLOW_INVITED;
        replicas->patience_s = patience_s;
        replicas->told_s = now_s;
    }
}

/* If this fails, the old daemon hears no more, and leaves the game to reconnect. */
static void open_standby(struct replicas *replicas)
{
    int fd;
    replicas->standby = replica_make_standby(replicas->heard, &fd);
    if (!replicas->standby) {
        stop_following(replicas);
        return;
    }
    replica_count_sleepers(replicas->standby, replicas->sleepers);
    replicas->model->context.has_standby = true;
    replicas->step = FOLLOW_RESTORING;
    replicas->syncs = 0;
    replica_follow(replicas->heard, fd, false);
}

static void check_restore(struct replicas *replicas)
{
    struct replica *standby = replicas->standby;
    const struct backlog *backlog = replica_backlog(standby);
    if (!replica_can_ask(standby) || !list_is_empty(&backlog->clips) ||
        (replicas->syncs && !replica_answer(standby)))
        return;
    /* The last `sync` must come after all the voices, since a stream has yet to be opened when it is sent. */
    if (replicas->syncs == MOST_SYNCS) {
        replicas->step = FOLLOW_RESTORED;
        return;
    }
    bool has_sent_all = list_is_empty(&backlog->voices) && !backlog->owes_queues;
    replicas->syncs = has_sent_all ? MOST_SYNCS : replicas->syncs + 1;
    replica_ask(standby, METHOD_sync, NULL, NULL);
}

static double next_follow_s(const struct replicas *replicas)
{
    return replicas->told_s + replicas->patience_s / FOLLOWS_A_PATIENCE;
}

static void follow(struct replicas *replicas)
{
    if (replicas->step == FOLLOW_RESTORING)
        check_restore(replicas);
    double now_s = monotonic_s();
    if (!replica_can_ask(replicas->heard)) {
        /* The daemon has yet to read what it was sent, and the socket says when it has. */
        replicas->told_s = MAX(replicas->told_s, now_s - replicas->patience_s / (2 * FOLLOWS_A_PATIENCE));
        return;
    }
    /* A reload changes the model when one daemon has the new sound, so none runs while there are two. */
    if (replicas->step == FOLLOW_INVITED && list_is_empty(&replicas->model->clips.reloads)) {
        open_standby(replicas);
    } else if (replicas->step == FOLLOW_RESTORED) {
        replica_follow(replicas->heard, -1, true);
        replicas->step = FOLLOW_READY;
    } else if (now_s >= next_follow_s(replicas)) {
        replica_follow(replicas->heard, -1, false);
    } else {
        return;
    }
    replicas->told_s = now_s;
}

static bool is_following(const struct replicas *replicas)
{
    return replicas->step != FOLLOW_NOTHING && replicas->step != FOLLOW_READY;
}

/* The standby goes second, because sending to the heard daemon settles when new voices and fades begin. */
bool replicas_send(struct replicas *replicas, bool frame_is_over)
{
    bool has_sent_changes = replica_send(replicas->heard, frame_is_over);
    if (replicas->standby)
        replica_send(replicas->standby, frame_is_over || has_sent_changes);
    if (is_following(replicas))
        follow(replicas);
    return has_sent_changes;
}

double replicas_deadline_s(const struct replicas *replicas)
{
    double deadline_s = replica_deadline_s(replicas->heard);
    if (replicas->standby)
        deadline_s = MIN(deadline_s, replica_deadline_s(replicas->standby));
    return is_following(replicas) ? MIN(deadline_s, next_follow_s(replicas)) : deadline_s;
}

void replicas_count_sleepers(struct replicas *replicas, int change)
{
    replicas->sleepers += change;
    replica_count_sleepers(replicas->heard, change);
    if (replicas->standby)
        replica_count_sleepers(replicas->standby, change);
}
