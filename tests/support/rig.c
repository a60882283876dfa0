#include "tests/support/rig.h"

#include "tests/support/library_view.h"

#include <signal.h>

#define RULER_SCALE 0.02 /* a second */

struct rig rig;

static bool connects(void)
{
    if (rig.wire.zone)
        session_close(&rig.wire);
    return session_open(&rig.wire, NULL, "wire");
}

void rig_start_daemon(const char *flags)
{
    rig.flags = flags;
    rig.frames_read = 0;
    rig.pid = process_start("%s %s --clock manual --output file:%s %s 2>>%s", rig.prefix ? rig.prefix : "",
                            FOLEYD, sandbox_path("mix.wav"), flags, sandbox_path("log"));
    AWAIT(connects());
    rig.wire.timeout_s = TIMEOUT_S;
}

foley *rig_game(const char *name)
{
    foley *game = rig.games[rig.game_count++] = foley_open(name, NULL);
    assert_non_null(game);
    if (rig.pid)
        assert_int_equal(foley_wait_connected(game, TIMEOUT_S), FOLEY_OK);
    return game;
}

foley *rig_start(const char *flags)
{
    rig_start_daemon(flags);
    for (int i = 0; i < rig.game_count; i++)
        assert_int_equal(foley_wait_loaded(rig.games[i], TIMEOUT_S), FOLEY_OK);
    return rig.game_count ? rig.games[0] : rig_game("game");
}

pid_t rig_daemon_pid(void)
{
    json_t *status = json_loads(process_run(FOLEYCTL " status --json").text, 0, NULL);
    pid_t pid = (pid_t)number_at(status, "pid");
    json_decref(status);
    assert_true(pid > 0);
    return pid;
}

int rig_kill(int signal)
{
    int status = process_end(rig.pid, signal);
    rig.pid = 0;
    return status;
}

/* A library that last knew a manual clock stands still in an outage, so this moves its clock. */
void rig_outage(double seconds)
{
    if (rig.pid)
        rig_kill(SIGKILL);
    for (int i = 0; i < rig.game_count; i++) {
        foley_update(rig.games[i]);
        library_skip_time(rig.games[i], seconds);
        foley_update(rig.games[i]);
    }
}

void rig_close_game(foley *game)
{
    int i = 0;
    while (rig.games[i] != game)
        i++;
    rig.games[i] = rig.games[--rig.game_count];
    foley_close(game);
}

char *rig_log(void)
{
    return file_text(sandbox_path("log"));
}

struct samples rig_output(int64_t first_frame)
{
    return samples_read(sandbox_path("mix.wav"), first_frame);
}

struct samples rig_render(double seconds)
{
    int64_t frames = llround(seconds * number_at(rig.wire.welcome, "rate"));
    for (int i = 1; i < rig.game_count; i++)
        assert_int_equal(foley_wait_loaded(rig.games[i], TIMEOUT_S), FOLEY_OK);
    if (rig.game_count)
        assert_int_equal(foley_wait_advance(rig.games[0], (uint64_t)frames, 4 * TIMEOUT_S), FOLEY_OK);
    else
        rig_call("advance", "{'frames': %lld}", (long long)frames);
    for (int i = 1; i < rig.game_count; i++)
        assert_int_equal(foley_wait_loaded(rig.games[i], TIMEOUT_S), FOLEY_OK);
    struct samples output = rig_output(rig.frames_read);
    assert_int_equal(output.frames, frames);
    rig.frames_read += frames;
    return output;
}

double settled_level(double hz)
{
    return samples_level(samples_part(rig_render(0.2), 0.1, 0.2), LEFT, hz) / CENTRED;
}

json_t *rig_args(const char *text)
{
    char *copy = keep(strdup(text));
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *args = json_loads(copy, JSON_ALLOW_NUL, NULL);
    if (!args)
        fail_msg("not JSON: %s", copy);
    return args;
}

static json_t *hold(json_t *value)
{
    rig.results = rig.results ? rig.results : json_array();
    if (value)
        json_array_append_new(rig.results, value);
    return value;
}

static json_t *call(const char *method, const char *format, va_list arguments)
{
    char *text = NULL;
    keep(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    return hold(session_call(&rig.wire, method, rig_args(text)));
}

json_t *rig_call(const char *method, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *result = call(method, format, arguments);
    va_end(arguments);
    if (!result)
        fail_msg("%s failed: %s", method, rig.wire.fault.message);
    return result;
}

const char *rig_refusal(const char *method, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *result = call(method, format, arguments);
    va_end(arguments);
    if (result)
        fail_msg("%s was accepted: %s", method, format);
    return formatted("%s: %s", fault_name(rig.wire.fault.code), rig.wire.fault.message);
}

double rig_status(const char *path)
{
    json_t *status = rig_call("status", "{}");
    if (!json_at(status, path))
        fail_msg("status has no %s", path);
    return number_at(status, path);
}

json_t *rig_event(const char *name)
{
    for (json_t *event; (event = hold(session_event(&rig.wire, TIMEOUT_S)));)
        if (strcmp(text_at(event, "0"), name) == 0)
            return json_array_get(event, 1);
    fail_msg("no %s event came: %s", name, rig.wire.fault.message);
    return NULL;
}

static float *sine(double hz, double seconds, double peak, double base)
{
    size_t frames = (size_t)llround(seconds * RATE);
    float *samples = keep(calloc(frames, sizeof(float)));
    for (size_t i = 0; i < frames; i++)
        samples[i] = (float)(base + peak * sin(2 * M_PI * hz * (double)i / RATE));
    return samples;
}

void rig_wire_tone(int clip, double hz, double seconds, double peak)
{
    json_t *args =
        rig_args(formatted("{'clip': %d, 'format': 'f32', 'rate': %d, 'channels': 1}", clip, RATE));
    size_t size = (size_t)llround(seconds * RATE) * sizeof(float);
    json_object_set_new(args, "data", json_stringn_nocheck((const char *)sine(hz, seconds, peak, 0), size));
    assert_non_null(hold(session_call(&rig.wire, "clip", args)));
}

static foley_clip load(foley *game, const float *samples, double seconds)
{
    foley_clip clip = foley_load_pcm(game, samples, (size_t)llround(seconds * RATE), FOLEY_F32, RATE, 1);
    assert_int_not_equal(clip.id, 0);
    return clip;
}

foley_clip tone(foley *game, double hz, double seconds, double peak)
{
    return load(game, sine(hz, seconds, peak, 0), seconds);
}

foley_clip steady(foley *game, double level, double seconds)
{
    return load(game, sine(0, seconds, 0, level), seconds);
}

float *ruler_samples(double seconds)
{
    float *samples = sine(0, seconds, 0, 0);
    for (int64_t i = 0; i < llround(seconds * RATE); i++)
        samples[i] = (float)(RULER_SCALE * (1 + (double)i / RATE));
    return samples;
}

foley_clip ruler(foley *game, double seconds)
{
    return load(game, ruler_samples(seconds), seconds);
}

double heard_position(struct samples output, int64_t frame)
{
    return samples_at(output, frame < 0 ? output.frames + frame : frame, LEFT) / CENTRED / RULER_SCALE - 1;
}

foley_sound sound_of(foley_clip clip)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    sound.clip = clip;
    return sound;
}

foley_sound sound_at(foley_clip clip, float x, float y, float z)
{
    return *WITH(sound_of(clip), s.positioned = true, s.position = (foley_vec3){x, y, z});
}

foley_event next_event(foley *game, foley_event_type type)
{
    foley_event event = FOLEY_EVENT_INIT;
    while (foley_poll_event(game, &event))
        if (event.type == (int32_t)type)
            return event;
    return (foley_event)FOLEY_EVENT_INIT;
}

int end_of(foley *game, foley_voice voice)
{
    for (foley_event event; (event = next_event(game, FOLEY_EVENT_ENDED)).type;)
        if (event.voice.id == voice.id)
            return event.reason;
    return -1;
}

int rig_teardown(void **state)
{
    while (rig.game_count)
        foley_close(rig.games[--rig.game_count]);
    if (rig.wire.zone)
        session_close(&rig.wire);
    json_decref(rig.results);
    if (rig.pid)
        kill(rig.pid, SIGCONT);
    int status = rig.pid ? rig_kill(SIGTERM) : 0;
    if (status || strstr(rig_log(), "Sanitizer"))
        print_error("foleyd ended with status %d:\n%s", status |= 1 << 8, rig_log());
    rig = (struct rig){0};
    sandbox_teardown(state);
    return status ? -1 : 0;
}
