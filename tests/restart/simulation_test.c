/* Library and daemon in one thread, driven from a seed through random calls, clock steps, partial writes,
 * crashes and handovers. FOLEY_SEED=N traces one seed, and FOLEY_SEEDS=N runs so many from FOLEY_FIRST_SEED.
 * Every feature belongs in `act`. */
#include "client-lib/src/model/model.h"
#include "client-lib/src/model/records/schedule.h"
#include "client-lib/src/model/sound.h"
#include "tests/restart/orderly_decoders.h"
#include "tests/support/embedded_view.h"
#include "tests/support/library_view.h"
#include "tests/support/process.h"
#include "tests/support/soundfile.h"

#include <errno.h>
#include <poll.h>

enum { GAMES = 2, CLIPS = 6, CHANNELS = 5, KEYS = 6, STEPS = 500, MAX_HANDLES = 4096, CAP = 6, BLOCK = 256 };
enum { EFFECTS = 3, ZONES = 3 };

struct game {
    foley *audio;
    const char *name;
    foley_clip clips[CLIPS];
    foley_curve curve;
    foley_zone zones[ZONES];
    foley_voice handles[MAX_HANDLES];
    int ends[MAX_HANDLES], handle_count;
    int disconnections;
};

static struct {
    uint64_t seed, random;
    int step, generators;
    double time_s;
    struct game games[GAMES];
} sim;

/* What goes wrong in a handover. */
enum mishap {
    NO_MISHAP,
    BAD_CONFIGURATION,
    NEW_IS_MISSING,
    NEW_CRASHES,
    NEW_HANGS,
    OLD_DIES,
    GAME_FREEZES,
    MISHAPS
};

/* How often each has struck, over all seeds. */
static int mishap_counts[MISHAPS];

#define CHECK(condition, ...)                                                                                \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            fail_msg("FOLEY_SEED=%llu, step %d: %s: %s", (unsigned long long)sim.seed, sim.step, #condition, \
                     formatted(__VA_ARGS__));                                                                \
    } while (0)

static int below(int bound)
{
    sim.random = sim.random * 6364136223846793005U + 1442695040888963407U;
    return (int)((sim.random >> 33) % (uint64_t)bound);
}

static float between(float low, float high)
{
    return low + (high - low) * (float)below(1000) / 1000;
}

static double some_fade(void)
{
    return below(2) ? 0 : between(0.01f, 0.5f);
}

static foley_vec3 somewhere(float reach)
{
    return (foley_vec3){between(-reach, reach), between(-reach, reach), between(-reach, reach)};
}

ssize_t __real_socket_send(int socket, const void *bytes, size_t size, const int *fds, size_t fd_count);

ssize_t __wrap_socket_send(int socket, const void *bytes, size_t size, const int *fds, size_t fd_count)
{
    if (below(8) == 0) {
        errno = EAGAIN;
        return -1;
    }
    return __real_socket_send(socket, bytes, below(4) ? size : 1 + (size_t)below((int)size), fds, fd_count);
}

/* Whenever the library would sleep, the daemon has a turn instead. */
int __wrap_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    (void)fds, (void)count, (void)timeout, (void)mask;
    sim.time_s += 0.0005;
    embedded_pump();
    return 0;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    *now = (struct timespec){(time_t)sim.time_s, (long)(fmod(sim.time_s, 1) * 1e9)};
    return 0;
}

static size_t generate(void *user, float *samples, size_t frames)
{
    (void)user;
    samples[0] = 0.1f;
    return below(10) ? frames : 1;
}

static void release(void *user)
{
    (void)user;
    sim.generators--;
}

static const foley_generator *generator(float seconds)
{
    static foley_generator made;
    made = (foley_generator){sizeof made, 8000, 1, seconds, generate, release, NULL};
    sim.generators++;
    return &made;
}

static void remember(struct game *game, foley_voice voice)
{
    for (int i = 0; i < game->handle_count; i++)
        if (game->handles[i].id == voice.id)
            return;
    if (voice.id)
        game->handles[game->handle_count++] = voice;
}

static foley_voice some_voice(const struct game *game)
{
    int recent = game->handle_count < 12 ? game->handle_count : 12;
    return recent ? game->handles[game->handle_count - 1 - below(recent)] : (foley_voice){0};
}

static foley_clip some_clip(struct game *game)
{
    static const float samples[24000] = {0.5f};
    switch (below(8)) {
    case 0:
        return foley_load_file(game->audio, sandbox_path(below(4) ? "a.wav" : "bad.wav"));
    case 1:
        return foley_load_keyed(game->audio, (uint64_t)below(1000), generator(between(0.01f, 1)));
    case 2:
        return foley_make_variations(game->audio, &(foley_variations){sizeof(foley_variations), 2,
                                                                      game->clips, 0.5f, 1, 0.8f, 1.2f, 1});
    default:
        return foley_load_pcm(game->audio, samples, 1 + (size_t)below(24000), FOLEY_F32,
                              below(2) ? 48000 : 22050, 1);
    }
}

/* Now and then each float of the table strays from its default, so a new property is covered by its row
 * alone. */
static float some_value(int field)
{
    const struct field *row = &voice_table.fields[field];
    float low = (float)fmax(row->min, row->initial[0] - 1), high = (float)fmin(row->max, row->initial[0] + 1);
    return below(8) ? (float)row->initial[0] : between(low, high);
}

#define VARY(prefix, name, type, ...) \
    if (FIELD_##type == FIELD_FLOAT)  \
        memcpy(&sound.name, &(float){some_value(prefix##_##name)}, sizeof(float));

static foley_sound some_sound(struct game *game)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    SOUND_FIELDS(VARY, VOICE)
    sound.sends[below(FOLEY_SENDS)] =
        (foley_send){below(EFFECTS + 1) - 1, between(0, 1), 1, 0.5f, below(2), 1};
    sound.clip = game->clips[below(CLIPS)];
    sound.channel = below(CHANNELS);
    sound.gain = below(6) ? between(0, 2) : 0;
    sound.pitch = below(2) ? 1 : between(0.5f, 2);
    sound.pan = below(3) ? 0 : between(-1, 1);
    sound.positioned = below(2);
    sound.relative = !below(5);
    sound.position = somewhere(30);
    sound.velocity = somewhere(below(2) ? 0 : 30);
    sound.direction = somewhere(1);
    sound.cone_inner = below(4) ? 360 : 40;
    sound.model = below(2) ? FOLEY_MODEL_INVERSE_CLAMPED : below(FOLEY_MODEL_NONE + 1);
    sound.virtual_speakers = !below(4);
    sound.cull = below(4) ? 0 : 25;
    sound.curve = below(4) ? (foley_curve){0} : game->curve;
    sound.priority = below(3);
    sound.when_virtual = below(2) ? FOLEY_VIRTUAL_RUN : below(3);
    sound.paused = !below(10);
    sound.hold = !below(4);
    sound.repeat = below(4) ? 1 : below(4);
    sound.fade = some_fade();
    sound.offset = below(5) ? 0 : between(0, 0.3f);
    sound.at = below(6) ? -1 : foley_clock(game->audio) + between(-0.1f, 0.3f);
    sound.after = below(8) ? (foley_voice){0} : some_voice(game);
    sound.loop_start = below(6) ? -1 : below(2000);
    sound.tempo = below(2) ? 0 : between(100, 1000);
    sound.beats = 1 + below(4);
    sound.first_beat = between(-0.1f, 0.1f);
    sound.quantize = below(2);
    sound.sync = below(5) || sound.at >= 0 || sound.after.id ? (foley_voice){0} : some_voice(game);
    return sound;
}

static void schedule(struct game *game, foley *audio, foley_voice voice)
{
    foley_moment when = below(3)   ? foley_at_time(foley_clock(audio) + between(-0.05f, 0.4f))
                        : below(2) ? foley_next_beat(some_voice(game))
                                   : foley_next_bar(some_voice(game));
    int choice = below(7);
    if (choice == 0)
        foley_set_tempo(audio, voice, below(4) ? between(100, 1000) : 0, 1 + below(4), between(0, 0.1f));
    else if (choice == 1)
        foley_schedule_stop(audio, voice, some_fade(), when);
    else if (choice == 2)
        foley_schedule_crossfade(audio, some_voice(game), voice, some_fade(), when);
    else if (choice == 3)
        foley_cancel(audio, voice, 1 + below(FOLEY_SCHEDULED_ALL));
    else
        foley_schedule_fade(audio, voice, (foley_property)below(3), between(0.5f, 1), some_fade(), when);
}

static void post_loops(struct game *game)
{
    foley_emitter set[KEYS];
    int count = below(KEYS);
    for (int i = 0; i < count; i++) {
        int key = below(KEYS);
        set[i] = (foley_emitter){(uint64_t)key,
                                 game->clips[key],
                                 somewhere(20),
                                 somewhere(10),
                                 below(2) ? 1 : between(0, 1),
                                 1,
                                 0,
                                 !below(8),
                                 NULL};
    }
    foley_set_loops(game->audio, set, (size_t)count);
    for (int key = 0; key < KEYS; key++)
        remember(game, foley_loop_voice(game->audio, (uint64_t)key));
}

static void act_on_voice(struct game *game, foley *audio, foley_voice voice)
{
    foley_sound sound = some_sound(game);
    switch (below(12)) {
    case 0:
        foley_set_gain(audio, voice, between(0, 1), some_fade());
        break;
    case 1:
        foley_set_pitch(audio, voice, between(0.5f, 2), some_fade());
        break;
    case 2:
        foley_set_position(audio, voice, somewhere(40), somewhere(20));
        foley_move_voices(audio, &(foley_motion){some_voice(game), somewhere(40), somewhere(20)}, 1);
        break;
    case 3:
        foley_set_paused(audio, voice, below(2));
        foley_set_sends(audio, voice, sound.sends, (size_t)below(FOLEY_SENDS + 1));
        foley_set_filter(audio, voice, between(0, 1), 1, between(0, 1));
        break;
    case 4:
        foley_seek(audio, voice, between(0, 0.4f));
        break;
    case 5:
        foley_set_looping(audio, voice, below(2));
        break;
    case 6:
        foley_set_sound(audio, voice, &sound, some_fade());
        break;
    case 7:
        foley_set_occlusion(audio, voice, between(0, 1), between(0, 1), some_fade());
        break;
    case 8:
        foley_crossfade(audio, some_voice(game), voice, some_fade());
        break;
    case 9:
        foley_stream_push(audio, voice, (int16_t[2000]){9000}, (size_t)below(2000), FOLEY_S16);
        foley_enqueue(audio, voice, game->clips[below(CLIPS)]);
        if (below(2))
            foley_stream_end(audio, voice);
        break;
    default:
        foley_stop(audio, voice, some_fade());
    }
}

static void change_effect(foley *audio)
{
    foley_effect effect = FOLEY_EFFECT_INIT;
    effect.type = below(2) ? FOLEY_EFFECT_ECHO : below(EFFECT_TYPE_COUNT);
    effect.gain = between(0, 1);
    if (below(2))
        foley_set_effect(audio, below(EFFECTS), &effect, some_fade());
    else if (below(2))
        foley_set_effect_parameter(audio, below(EFFECTS), below(2) ? "delay" : "feedback", between(0, 0.2f));
    else
        foley_set_reverb_preset(audio, preset_words[below(4)], some_fade());
}

static void change_zone(foley *audio, foley_zone *zone)
{
    foley_area area = {sizeof area, somewhere(20), between(1, 20), {0, 0, 0}, between(0, 5)};
    foley_reverb reverb = FOLEY_REVERB_INIT;
    reverb.preset = preset_words[below(4)];
    if (!below(4))
        foley_free_zone(audio, *zone);
    else if (foley_set_zone(audio, *zone, &area, &reverb, some_fade()) == FOLEY_ERROR_NOT_FOUND)
        *zone = foley_make_zone(audio, &area, &reverb);
}

static void treat_channel(foley *audio, int channel)
{
    float hz = below(3) ? between(1, 30000) : 0;
    switch (below(5)) {
    case 0:
        foley_set_channel_lowpass(audio, channel, between(0, 1), some_fade());
        break;
    case 1:
        foley_set_channel_lowpass_hz(audio, channel, hz, some_fade());
        break;
    case 2:
        foley_set_channel_highpass_hz(audio, channel, hz / 10, some_fade());
        break;
    default:
        foley_set_channel_effect(audio, channel, below(EFFECTS + 1) - 1, between(0, 2), below(2) ? 0 : 1,
                                 some_fade());
    }
}

static void act_on_mix(struct game *game, foley *audio, int channel)
{
    foley_listener listener = {
        sizeof listener, somewhere(20), somewhere(1), {0, 1, 0}, somewhere(10), 1, 1, 1, below(2) ? 0 : 500};
    switch (below(14)) {
    case 0:
        if (below(2))
            foley_set_channel_gain(audio, channel, below(4) ? between(0, 2) : 0, some_fade());
        else if (below(3))
            foley_schedule_channel_gain(audio, channel, between(0, 2), some_fade(),
                                        below(2) ? foley_next_beat(some_voice(game))
                                                 : foley_at_time(foley_clock(audio) + (double)between(0, 1)));
        else
            foley_cancel_channel_gain(audio, channel);
        break;
    case 1:
        foley_set_channel_pitch(audio, channel, between(0.8f, 1.2f), some_fade());
        break;
    case 2:
        treat_channel(audio, channel);
        break;
    case 3:
        foley_set_channel_parent(audio, channel, below(CHANNELS + 1) - 1);
        break;
    case 4:
        below(2) ? foley_set_channel_paused(audio, channel, !below(3))
                 : foley_set_channel_pausable(audio, channel, below(2));
        break;
    case 5:
        foley_set_state(audio, !below(3), &(foley_channel_gain){channel, between(0, 1)}, 1, some_fade());
        break;
    case 6:
        foley_limit_channel(audio, channel, below(6), (foley_steal)below(3), below(3) ? 0 : 0.05);
        break;
    case 7:
        foley_limit_clip(audio, game->clips[below(CLIPS)], below(3), (foley_steal)below(3),
                         below(3) ? 0 : 0.05);
        break;
    case 8:
        foley_duck(audio, channel, below(CHANNELS), below(3) ? 0.3f : 1, 0.05f, 0.1f);
        break;
    case 9:
        below(2) ? change_effect(audio) : change_zone(audio, &game->zones[below(ZONES)]);
        break;
    case 10:
        below(2) ? foley_stop_one_shots(audio, channel, some_fade())
                 : foley_stop_channel(audio, channel, some_fade());
        break;
    case 11:
        foley_free_curve(audio, game->curve);
        game->curve = foley_make_curve(audio, (foley_point[]){{0, 1}, {between(5, 50), 0}}, 2);
        break;
    default:
        if (!below(8))
            below(2) ? foley_list_devices(audio, NULL, 0) : foley_set_device(audio, NULL);
        below(2) ? foley_set_listener(audio, &listener)
                 : foley_set_nth_listener(audio, below(LIMIT_LISTENERS), below(3) ? &listener : NULL);
    }
}

static void reload(foley *audio, foley_clip clip)
{
    static const float samples[24000] = {0.5f};
    foley_data data = FOLEY_DATA_INIT;
    if (below(2)) {
        data.path = sandbox_path(below(2) ? "a.wav" : "bad.wav");
    } else {
        data = (foley_data){sizeof data,
                            FOLEY_F32,
                            NULL,
                            samples,
                            0,
                            sizeof(float) * (1 + (size_t)below(24000)),
                            below(2) ? 48000 : 22050,
                            1,
                            below(3) ? -1 : below(2000),
                            -1,
                            NULL};
    }
    foley_reload(audio, clip, below(4) ? &data : NULL);
}

static void read_meters(struct game *game)
{
    foley_meter meter = FOLEY_METER_INIT;
    float level = 0;
    foley_result result = !below(3)  ? foley_get_meter(game->audio, &meter)
                          : below(2) ? foley_get_channel_level(game->audio, below(CHANNELS), &level)
                                     : foley_get_voice_level(game->audio, some_voice(game), &level);
    CHECK(result == FOLEY_OK || result == FOLEY_ERROR_QUOTA, "%s", foley_last_error());
    CHECK(level >= 0 && meter.rms <= meter.max_peak && meter.max_peak <= 1, "%g", (double)meter.max_peak);
}

static void act(struct game *game)
{
    foley *audio = game->audio;
    foley_sound sound = some_sound(game);
    int choice = below(20), clip = below(CLIPS);
    if (choice < 5) {
        remember(game, choice ? foley_play(audio, &sound) : foley_loop(audio, &sound));
    } else if (choice == 5) {
        remember(game, below(2)
                           ? foley_stream_file(audio, &sound, sandbox_path(below(6) ? "a.wav" : "bad.wav"))
                       : !below(3) ? foley_queue(audio, &sound)
                       : below(2)  ? foley_stream_generator(audio, &sound, generator(0.19f))
                                   : foley_stream_live(audio, &sound, 8000, 1, between(0.02f, 0.3f)));
    } else if (choice == 6) {
        below(4) ? post_loops(game) : read_meters(game);
    } else if (choice == 7 && below(2)) {
        reload(audio, game->clips[clip]);
    } else if (choice == 7) {
        foley_unload(audio, game->clips[clip]);
        game->clips[clip] = some_clip(game);
    } else if (choice < 10) {
        schedule(game, audio, some_voice(game));
    } else if (choice < 15) {
        act_on_voice(game, audio, some_voice(game));
    } else {
        act_on_mix(game, audio, below(CHANNELS));
    }
}

static void take_events(struct game *game)
{
    for (foley_event event = FOLEY_EVENT_INIT; foley_poll_event(game->audio, &event);) {
        CHECK(event.type != FOLEY_EVENT_ERROR || event.result == FOLEY_ERROR_BAD_FILE, "%s", event.message);
        game->disconnections += event.type == FOLEY_EVENT_DISCONNECTED;
        if (event.type != FOLEY_EVENT_ENDED)
            continue;
        CHECK(event.reason != FOLEY_END_FAILED || strstr(event.message, "bad.wav") ||
                  strstr(event.message, "died"),
              "%s", event.message);
        remember(game, event.voice);
        for (int i = 0; i < game->handle_count; i++)
            if (game->handles[i].id == event.voice.id)
                CHECK(++game->ends[i] == 1, "voice %llu", (unsigned long long)event.voice.id);
    }
}

static void compare_voice(struct game *game, const struct voice *voice)
{
    struct seen_voice seen;
    unsigned long long id = voice->object.id;
    CHECK(embedded_see_voice(game->name, id, &seen), "voice %llu", id);
    CHECK(!library_has_unsent_changes(game->audio, (foley_voice){id}), "voice %llu", id);
    uint64_t fields =
        (SOUND_LIVE_FIELDS | BIT(VOICE_channel) | BIT(VOICE_gain_scale) | BIT(VOICE_pitch_scale)) &
        ~(voice->kind == KIND_ONE_SHOT ? BIT(VOICE_hold) : 0) & ~(voice->feed ? BIT(VOICE_first_beat) : 0);
    struct voice_args args = library_voice_args(game->audio, id);
    uint64_t different = table_differences(&voice_table, &args, &seen.args, fields);
    CHECK(!different, "voice %llu, %s", id, voice_table.fields[mask_take(&different)].name);
    /* A loop that had waited for room may have been started again since the last block. */
    if (voice->keeper && seen.is_new)
        return;
    CHECK(seen.paused == voice->playhead.is_paused, "voice %llu", id);
    CHECK(seen.stopping == voice->is_stopping || voice->crossfade.to, "voice %llu", id);
    int cues = 0;
    for (int slot = CUE_STOP; voice->schedule && slot < CUE_SLOTS; slot++)
        cues += voice->schedule->cues[slot].serial != 0;
    CHECK(seen.cues == cues, "voice %llu has %d stops and fades waiting, not %d", id, seen.cues, cues);
    double offset_s = library_voice_offset_s(game->audio, id);
    CHECK(voice->feed || !seen.placed || fabs(offset_s - seen.offset_s) < 0.01 * fmax(seen.speed, 1),
          "voice %llu at %g, not %g", id, offset_s, seen.offset_s);
}

static void compare_effect(const struct effect *effect, const struct effect *seen)
{
    bool is_off = effect->args.type == EFFECT_REVERB && effect_preset(effect) == PRESET_OFF;
    CHECK(seen->args.type == (is_off ? EFFECT_NONE : effect->args.type), "effect %d", effect->args.effect);
    CHECK(seen->args.type == EFFECT_NONE ||
              (seen->args.gain == effect->args.gain &&
               !table_differences(effect_parameter_table(effect), &effect->parameters, &seen->parameters,
                                  effect->parameters.present)),
          "effect %d", effect->args.effect);
}

static void compare_world(struct game *game)
{
    const struct model *model = library_model(game->audio);
    const struct mix *mix = &model->mix;
    struct seen_world seen;
    embedded_see_world(game->name, &seen);
    int clips = library_sent_clips(game->audio), ducks = 0;
    for (int i = 0; i < LIMIT_DUCKS; i++)
        ducks += mix->ducks[i].present != 0;
    CHECK(seen.voices == model->voices.count, "%d, not %d", seen.voices, model->voices.count);
    CHECK(seen.clips == clips && seen.curves == model->curves.count && seen.ducks == ducks,
          "%d clips, not %d", seen.clips, clips);
    CHECK(seen.zones == model->zones.count, "%d zones, not %d", seen.zones, model->zones.count);
    LIST_EACH (link, &model->zones.all) {
        const struct zone *zone = CONTAINER(link, struct zone, link);
        CHECK(embedded_has_zone(game->name, zone->object.id, zone->setting.area.position,
                                zone->setting.reverb.preset),
              "zone %llu", (unsigned long long)zone->object.id);
    }
    CHECK(seen.paused == mix->is_paused, "the world");
    CHECK(seen.is_metered == model->meters.is_on && seen.metered_channels == model->meters.channels,
          "meters");
    for (int slot = 0; slot < EFFECTS; slot++)
        compare_effect(&mix->effects[slot], &seen.effects[slot]);
    for (int index = 0; seen.voices && index < LIMIT_LISTENERS; index++)
        CHECK(!table_differences(&listener_table, &seen.listeners[index], &mix->listeners[index],
                                 mix->listeners[index].active ? ALL_FIELDS(LISTENER) : BIT(LISTENER_active)),
              "listener %d", index);
    for (int number = 0; number < CHANNELS; number++) {
        const struct channel *channel = &mix->channels[number];
        for (size_t i = 0; i < CHANNEL_FADES; i++) {
            bool is_scheduled = channel->has_next_gain && i == channel_fade_index(CHANNEL_gain);
            CHECK(seen.channels[number].targets[i] ==
                      (is_scheduled ? channel->next_gain : channel->fades[i]).to,
                  "channel %d", number);
        }
        CHECK(seen.channels[number].state == mix->gains[number].to &&
                  seen.channels[number].parent == channel->args.parent &&
                  seen.channels[number].effect == channel->args.effect &&
                  seen.channels[number].instances == channel->limit.instances,
              "channel %d", number);
    }
    LIST_EACH (link, &model->voices.all)
        compare_voice(game, CONTAINER(link, struct voice, link));
}

static void sync_all(void)
{
    for (int i = 0; i < GAMES; i++)
        CHECK(foley_wait_loaded(sim.games[i].audio, 10) == FOLEY_OK, "%s", foley_last_error());
}

static void advance(int blocks)
{
    sync_all();
    CHECK(foley_wait_advance(sim.games[0].audio, (uint64_t)blocks * BLOCK, 100) == FOLEY_OK, "%s",
          foley_last_error());
    /* One round may start a waiting loop again, and the next bring the news of its refusal. */
    for (int round = 0; round < 2 * KEYS; round++)
        sync_all();
    CHECK(embedded_sources_are_sound(), "sources");
}

/* Returns whether it could strike at this step of the handover. */
static bool strike(enum mishap mishap)
{
    bool is_in_time = embedded_has_successor() && !embedded_has_retired();
    if (mishap == OLD_DIES && embedded_has_successor()) {
        embedded_stop();
        return true;
    }
    if (mishap == NEW_CRASHES && is_in_time)
        embedded_kill_successor();
    else if (mishap == NEW_HANGS && is_in_time)
        embedded_hang_successor();
    return is_in_time && (mishap == NEW_CRASHES || mishap == NEW_HANGS);
}

/* The games play on while the daemons take their steps. Returns what has in fact gone wrong. */
static enum mishap play_through_restart(enum mishap planned)
{
    bool is_timed = planned == NEW_CRASHES || planned == NEW_HANGS || planned == OLD_DIES;
    enum mishap mishap = is_timed ? NO_MISHAP : planned;
    int strike_at = below(24);
    double until_s = sim.time_s + 10;
    for (int turn = 0; embedded_is_restarting(); turn++) {
        CHECK(sim.time_s < until_s, "the restart has no answer");
        if (is_timed && !mishap && turn >= strike_at && strike(planned))
            mishap = planned;
        else if (!below(16))
            embedded_ask_for_restart(HITCH_NONE);
        for (struct game *game = sim.games + (mishap == GAME_FREEZES); game < sim.games + GAMES; game++) {
            if (turn < 40 && below(2))
                act(game);
            foley_update(game->audio);
        }
        embedded_pump();
        sim.time_s += turn < 40 ? 0.001 : 0.05;
    }
    return mishap;
}

static void check_answers(enum mishap mishap, struct restart_tally tally)
{
    static const char *const causes[MISHAPS] = {[BAD_CONFIGURATION] = "a bad configuration",
                                                [NEW_IS_MISSING] = "a missing program",
                                                [NEW_CRASHES] = "the new daemon ended while",
                                                [NEW_HANGS] = "the new daemon"};
    CHECK(tally.started == (mishap != BAD_CONFIGURATION && mishap != NEW_IS_MISSING), "%d", tally.started);
    /* A daemon that fails just after it has said that it is heard has taken over. */
    if (mishap == OLD_DIES || tally.granted == tally.asked)
        CHECK(!tally.refused, "%s", tally.why);
    else
        CHECK(causes[mishap] && tally.refused == tally.asked && strstr(tally.why, causes[mishap]),
              "mishap %d: %s", mishap, tally.why);
}

static void restart(void)
{
    enum mishap planned = below(3) ? (enum mishap)below(MISHAPS) : NO_MISHAP;
    sync_all();
    for (struct game *game = sim.games; game < sim.games + GAMES; game++) {
        take_events(game);
        game->disconnections = 0;
    }
    CHECK(embedded_ask_for_restart(planned == BAD_CONFIGURATION ? HITCH_BAD_CONFIGURATION
                                   : planned == NEW_IS_MISSING  ? HITCH_MISSING
                                                                : HITCH_NONE),
          "a restart is under way");
    enum mishap mishap = play_through_restart(planned);
    struct restart_tally tally = embedded_restart_tally();
    check_answers(mishap, tally);
    mishap_counts[mishap]++;
    bool may_be_outage = mishap == OLD_DIES || (mishap == NEW_CRASHES && tally.granted);
    CHECK(embedded_is_up() || (mishap == NEW_CRASHES && tally.granted), "no daemon is left");
    if (!embedded_is_up())
        return;
    advance(1 + below(4));
    for (int i = 0; i < GAMES; i++) {
        struct game *game = &sim.games[i];
        take_events(game);
        compare_world(game);
        CHECK(may_be_outage || game->disconnections == (mishap == GAME_FREEZES && i == 0),
              "mishap %d, game %d", mishap, i);
    }
}

static void step(void)
{
    struct game *game = &sim.games[below(GAMES)];
    int choice = below(100);
    if (choice < 70) {
        act(game);
    } else if (choice < 82) {
        foley_update(game->audio);
    } else if (choice < 88) {
        embedded_pump();
    } else if (choice == 88 && embedded_is_up() && below(2)) {
        restart();
    } else if (choice < 90 || (choice < 93 && !embedded_is_up())) {
        embedded_is_up() ? embedded_stop() : embedded_start(CAP);
    } else if (embedded_is_up()) {
        advance(1 + below(30));
        for (int i = 0; i < GAMES; i++)
            compare_world(&sim.games[i]);
    } else {
        foley_update(game->audio);
        if (library_model(game->audio)->context.in_outage)
            library_skip_time(game->audio, between(0, 0.6f));
    }
    take_events(game);
}

static void wind_down(void)
{
    if (!embedded_is_up())
        embedded_start(CAP);
    for (struct game *game = sim.games; game < sim.games + GAMES; game++) {
        foley_stop_all(game->audio, 0);
        foley_free_curve(game->audio, game->curve);
        for (int i = 0; i < CLIPS; i++)
            foley_unload(game->audio, game->clips[i]);
    }
    advance(20);
    CHECK(embedded_sources_in_use() == 0, "%d", embedded_sources_in_use());
    for (struct game *game = sim.games; game < sim.games + GAMES; game++) {
        const struct model *model = library_model(game->audio);
        take_events(game);
        compare_world(game);
        for (int i = 0; i < game->handle_count; i++)
            CHECK(game->ends[i] == 1, "voice %llu", (unsigned long long)game->handles[i].id);
        CHECK(!model->voices.count && !model->voices.stream_count && !model->clips.count &&
                  !model->curves.count && !model->assets.loading && !model->assets.settled,
              "counts");
        foley_close(game->audio);
    }
    CHECK(sim.generators == 0, "%d", sim.generators);
    embedded_stop();
}

static void simulate(uint64_t seed)
{
    memset(&sim, 0, sizeof sim);
    sim.seed = sim.random = seed;
    sim.time_s = 1000;
    embedded_start(CAP);
    for (struct game *game = sim.games; game < sim.games + GAMES; game++) {
        game->name = game == sim.games ? "one" : "other";
        game->audio = foley_open(game->name, NULL);
        for (int i = 0; i < CLIPS; i++)
            game->clips[i] = some_clip(game);
    }
    for (; sim.step < STEPS; sim.step++)
        step();
    wind_down();
}

static uint64_t number_in(const char *variable, uint64_t otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

TEST(daemon_state_equals_the_librarys_whatever_happens)
{
    const char *one = getenv("FOLEY_SEED");
    uint64_t first = number_in("FOLEY_SEED", number_in("FOLEY_FIRST_SEED", 1));
    uint64_t count = one ? 1 : number_in("FOLEY_SEEDS", UNDER_TSAN ? 3 : SANITIZED ? 50 : 100);
    if (one)
        setenv("FOLEY_DEBUG", "1", 1);
    soundfile_save(&(struct soundfile){.rate = 22050, .frames = 9000, .loop_start = 1000, .loop_end = 5000},
                   sandbox_path("a.wav"));
    file_write(sandbox_path("bad.wav"), "no sound", 8);
    for (uint64_t seed = first; seed < first + count; seed++) {
        /* So that a crash shows its seed too. */
        print_message("FOLEY_SEED=%llu\n", (unsigned long long)seed);
        simulate(seed);
    }
    for (int mishap = 0; count >= 100 && mishap < MISHAPS; mishap++)
        assert_true(mishap_counts[mishap] > 0);
}

RUN_TESTS(SANDBOXED(daemon_state_equals_the_librarys_whatever_happens))
