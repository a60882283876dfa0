#include "client-lib/src/model/model.h"

#include "client-lib/src/model/anchors.h"
#include "client-lib/src/model/loops.h"
#include "client-lib/src/model/metronome.h"
#include "client-lib/src/model/outage.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/voices.h"

#define CHECK_VOICES_EVERY_S 0.01

/* The fields of a channel on which its voices' speed depends, and those that can pause its voices. */
#define SPEED_FIELDS (BIT(CHANNEL_pitch) | BIT(CHANNEL_parent))
#define PAUSING_FIELDS (BIT(CHANNEL_parent) | BIT(CHANNEL_paused) | BIT(CHANNEL_pausable))

bool model_init(struct model *model)
{
    struct context *context = &model->context;
    *context = (struct context){.events = events_make()};
    list_init(&context->generators.queue);
    assets_init(&model->assets, context);
    clips_init(&model->clips, context, &model->assets);
    curves_init(&model->curves, context);
    zones_init(&model->zones, context);
    mix_init(&model->mix, context);
    voices_init(&model->voices, context, &model->mix, &model->clips, &model->curves);
    model->loops = loops_make(&model->voices);
    return (context->events && model->loops) || fault_no_memory(last_fault());
}

void model_clear(struct model *model)
{
    voices_finish(&model->voices);
    clips_finish(&model->clips);
    curves_finish(&model->curves);
    zones_finish(&model->zones);
    if (model->loops)
        loops_clear(model->loops);
}

void model_finish(struct model *model)
{
    loops_free(model->loops);
    device_menu_finish(&model->devices);
    assets_finish(&model->assets);
    objects_finish(&model->context.objects);
    events_free(model->context.events);
}

static void for_each_playhead(struct model *model, void (*update)(const struct mix *, struct voice *, double))
{
    double now_s = voices_now(&model->voices);
    LIST_EACH (link, &model->voices.all)
        update(&model->mix, CONTAINER(link, struct voice, link), now_s);
}

void model_set_paused(struct model *model, bool is_paused)
{
    if (is_paused == model->mix.is_paused)
        return;
    mix_set_paused(&model->mix, is_paused);
    for_each_playhead(model, playhead_update_pause);
}

bool model_set_channel(struct model *model, const struct channel_args *args, int field)
{
    if (!channel_args_check(&model->mix.tree, args, last_fault()))
        return false;
    if (!mix_channel_differs(&model->mix, args, field))
        return true;
    if (SPEED_FIELDS & BIT(field))
        for_each_playhead(model, playhead_settle);
    mix_set_channel(&model->mix, args, field);
    if (PAUSING_FIELDS & BIT(field))
        for_each_playhead(model, playhead_update_pause);
    return true;
}

/* Until a daemon answers, the library can only assume the real clock. If the first daemon has the manual
 * clock and the game has not yet read the time, the game is shown that daemon's clock, which starts at 0. */
static void move_origin(struct model *model, double origin_s)
{
    model->context.clock.origin_s = origin_s;
    LIST_EACH (link, &model->voices.all) {
        struct voice *voice = CONTAINER(link, struct voice, link);
        if (voice->playhead.is_timed)
            voice->playhead.at_s = voice->fade_in.start_s = voice->args.at + origin_s;
    }
}

static double follow_clock(struct model *model, bool is_manual, double clock_offset_s)
{
    struct game_clock *clock = &model->context.clock;
    double before_s = game_clock_now(clock);
    double shift_s = before_s - ((is_manual ? 0 : monotonic_s()) + clock_offset_s);
    clock->is_manual = is_manual;
    clock->offset_s = clock_offset_s + shift_s;
    if (is_manual && !clock->is_fixed)
        move_origin(model, shift_s);
    clock->is_fixed = true;
    return shift_s;
}

void model_change_daemon(struct model *model, struct daemon_traits daemon)
{
    model->context.daemon = daemon;
    LIST_EACH (link, &model->voices.fed) {
        struct voice *voice = CONTAINER(link, struct voice, kind_link);
        feed_fit_daemon(voice->feed, &daemon, voice->args.pitch);
    }
}

double model_gain_daemon(struct model *model, struct daemon_traits daemon, bool is_manual,
                         double clock_offset_s)
{
    if (model->context.in_outage)
        outage_pass_time(&model->voices, model->outage_start_s);
    model->context.in_outage = false;
    model_change_daemon(model, daemon);
    return follow_clock(model, is_manual, clock_offset_s);
}

void model_lose_daemon(struct model *model, double silent_for_s)
{
    model->context.in_outage = true;
    device_menu_replace(&model->devices, model->context.events, NULL, 0);
    model->outage_start_s = voices_now(&model->voices);
    double since_s = model->outage_start_s - (model->context.clock.is_manual ? 0 : silent_for_s);
    LIST_EACH (link, &model->voices.all)
        anchor_lose_daemon(&model->voices, CONTAINER(link, struct voice, link), since_s);
}

/* A daemon of level 1 knows no beats or cues, so the library looks after those as it does in an outage. */
static bool keeps_time(const struct model *model)
{
    return model->context.in_outage ||
           (model->context.daemon.level == 1 && !list_is_empty(&model->voices.schedules));
}

void model_pass_time(struct model *model, double now_s)
{
    if (model->mix.awaiting_channels)
        metronome_follow_beats(&model->voices);
    bool is_due = now_s - model->checked_s >= CHECK_VOICES_EVERY_S || model->context.clock.is_manual;
    if (!keeps_time(model) || !is_due)
        return;
    model->checked_s = now_s;
    if (model->context.in_outage)
        outage_pass_time(&model->voices, model->outage_start_s);
    else
        metronome_pass_time(&model->voices);
}

double model_deadline_s(const struct model *model)
{
    return keeps_time(model) && model->voices.count ? model->checked_s + CHECK_VOICES_EVERY_S
                                                    : (double)INFINITY;
}
