/* The game of "make demo". It plays one short scene, and says what to listen for. demo.sh plays the scenes in
 * turn, and acts as the operator: it kills the daemon, restarts it, and mixes the game.
 *
 * Usage: demo [SCENE [--manual]]. Without a scene, it lists them. With --manual, the game drives a daemon
 * that runs with --clock manual. */
#include "demo_sounds.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { FRAMES_A_SECOND = 40, MOST_DEVICES = 16 };
enum { MUSIC, EFFECTS, VOICES };     /* channels */
enum { CRACKLE = 1, WATER, CANYON }; /* effect slots */

struct game {
    foley *audio;
    int frame;
    float time; /* the seconds since the scene began */
    foley_voice voice;
    foley_clip clip;
    char path[32];
    double disconnected_at;
};

/* Whether this frame is the one at that time. */
static bool at(const struct game *game, double time)
{
    return game->frame == (int)lround(time * FRAMES_A_SECOND);
}

static bool every(const struct game *game, double interval, double first)
{
    return game->frame % (int)lround(interval * FRAMES_A_SECOND) == (int)lround(first * FRAMES_A_SECOND);
}

/* Does `at`, and then prints the line. */
static bool say_at(const struct game *game, double time, const char *line)
{
    if (at(game, time))
        puts(line);
    return at(game, time);
}

static foley_voice loop(const struct game *game, enum sound_name name, int channel)
{
    foley_sound sound = sound_of(game->audio, name, channel);
    sound.tempo = name == CALM ? CALM_TEMPO : name == COMBAT ? COMBAT_TEMPO : 0;
    return foley_loop(game->audio, &sound);
}

static void shoot(const struct game *game, foley_vec3 position)
{
    foley_sound sound = sound_of(game->audio, SHOT, EFFECTS);
    sound.reference = 6;
    foley_play_at(game->audio, &sound, position);
}

static void speak(const struct game *game)
{
    foley_sound sound = sound_of(game->audio, SPEECH, VOICES);
    foley_play(game->audio, &sound);
}

static void place_listener(const struct game *game, int index, foley_vec3 position)
{
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position = position;
    foley_set_nth_listener(game->audio, index, &listener);
}

static void drive_engine(const struct game *game, foley_vec3 position, foley_vec3 velocity)
{
    foley_emitter emitter = FOLEY_EMITTER_INIT;
    emitter.clip = sound_of(game->audio, ENGINE, EFFECTS).clip;
    emitter.channel = EFFECTS;
    emitter.position = position;
    emitter.velocity = velocity;
    foley_set_loops(game->audio, &emitter, 1);
}

/* The game needs no code to recover from the crash. */
static void crash_scene(struct game *game)
{
    if (say_at(game, 0,
               "An engine circles you. When the daemon is killed, every sound comes back in its place.")) {
        foley_set_reverb_preset(game->audio, "forest", 0);
        loop(game, CALM, MUSIC);
    }
    float angle = game->time * 3;
    drive_engine(game, (foley_vec3){8 + 10 * cosf(angle), 1, 10 * sinf(angle)},
                 (foley_vec3){-30 * sinf(angle), 0, 30 * cosf(angle)});
    if (every(game, 1.5, 0.5))
        shoot(game, (foley_vec3){every(game, 3, 0.5) ? -8 : 8, 0, -4});
}

/* Nor does it need any for a planned restart, of which it is not even told. */
static void handover_scene(struct game *game)
{
    if (say_at(game, 0,
               "Music and shots in a cave. Listen for the restart: even the echoes go on through it.")) {
        foley_set_reverb_preset(game->audio, "cave", 0);
        loop(game, CALM, MUSIC);
    }
    if (every(game, 1, 0.5))
        shoot(game, (foley_vec3){every(game, 2, 0.5) ? -6 : 6, 0, -4});
}

static void music_scene(struct game *game)
{
    foley *audio = game->audio;
    if (say_at(game, 0, "Music that follows the game. The first note of each bar is the loudest."))
        game->voice = loop(game, CALM, MUSIC);
    if (say_at(game, 2.5, "An enemy appears. A stinger and the combat music wait for the next bar.")) {
        foley_sound accent = sound_of(audio, STINGER, EFFECTS);
        accent.sync = game->voice;
        accent.quantize = FOLEY_ON_BAR;
        foley_play(audio, &accent);
        foley_voice next = loop(game, COMBAT, MUSIC);
        foley_schedule_crossfade(audio, game->voice, next, 0.05, foley_next_bar(game->voice));
        game->voice = next;
    }
    if (say_at(game, 3, "Slow motion begins while they wait, and they still land on the bar."))
        foley_set_channel_pitch(audio, MUSIC, 0.5f, 0.3);
    if (at(game, 5.5))
        foley_set_channel_pitch(audio, MUSIC, 1, 0.3);
    if (say_at(game, 7, "The fight is over, so the music stops at the end of its bar."))
        foley_schedule_stop(audio, game->voice, 0, foley_next_bar(game->voice));
}

static void set_effect(const struct game *game, int slot, foley_effect_type type, const char *preset,
                       const foley_parameter *parameters, uint32_t count)
{
    foley_effect effect = FOLEY_EFFECT_INIT;
    effect.type = (int32_t)type;
    effect.preset = preset;
    effect.parameters = parameters;
    effect.count = count;
    foley_set_effect(game->audio, slot, &effect, 0);
}

static void effects_scene(struct game *game)
{
    static const foley_parameter crackle[] = {
        {"edge", 0.2}, {"distortion_gain", 0.8}, {"eqcenter", 1500}, {"eqbandwidth", 2000}};
    static const foley_parameter echo[] = {
        {"delay", 0.2}, {"lrdelay", 0.3}, {"feedback", 0.4}, {"damping", 0.6}};
    foley *audio = game->audio;
    if (say_at(game, 0, "Effects on channels. First a voice as it is.")) {
        set_effect(game, CRACKLE, FOLEY_EFFECT_DISTORTION, NULL, crackle, 4);
        set_effect(game, WATER, FOLEY_EFFECT_REVERB, "underwater", NULL, 0);
        set_effect(game, CANYON, FOLEY_EFFECT_ECHO, NULL, echo, 4);
        foley_set_channel_parent(audio, VOICES, EFFECTS);
    }
    if (say_at(game, 1.5, "The same voice on a radio: thin and rough.")) {
        foley_set_channel_highpass_hz(audio, VOICES, 400, 0);
        foley_set_channel_lowpass_hz(audio, VOICES, 3000, 0);
        foley_set_channel_effect(audio, VOICES, CRACKLE, 1, 0, 0);
    }
    if (say_at(game, 3, "You dive into a river, and come up again. The low-pass sweeps without steps.")) {
        foley_set_channel_highpass_hz(audio, VOICES, 0, 0);
        foley_set_channel_lowpass_hz(audio, VOICES, 0, 0);
        foley_set_channel_effect(audio, VOICES, -1, 0, 0, 0);
        game->voice = loop(game, RIVER, EFFECTS);
    }
    if (at(game, 3.5) || at(game, 6)) {
        bool dives = at(game, 3.5);
        foley_set_channel_lowpass_hz(audio, EFFECTS, dives ? 500 : 0, 0.8);
        foley_set_channel_effect(audio, EFFECTS, dives ? WATER : -1, 0.2f, 0.7f, 0.8);
    }
    if (at(game, 7))
        foley_stop(audio, game->voice, 0.4);
    if (say_at(game, 7.5, "A canyon echoes the voice."))
        foley_set_channel_effect(audio, EFFECTS, CANYON, 0.5f, 1, 0);
    if (at(game, 0) || at(game, 1.5) || at(game, 4.5) || at(game, 7.5))
        speak(game);
}

static void zones_scene(struct game *game)
{
    const foley_vec3 cave = {0, 0, -16};
    if (say_at(game, 0, "Reverb zones. You stand in a field, where a shot is dry.")) {
        foley_area area = FOLEY_AREA_INIT;
        area.position = cave;
        area.radius = 6;
        area.blend = 6;
        foley_reverb reverb = FOLEY_REVERB_INIT;
        reverb.preset = "cave";
        foley_make_zone(game->audio, &area, &reverb);
    }
    if (say_at(game, 1.5, "A shot in the cave ahead has the cave's tail, though you are outside."))
        shoot(game, cave);
    say_at(game, 4, "You walk in, and the cave closes around your own shots.");
    float z = fmaxf(-4 * fmaxf(game->time - 4, 0), cave.z);
    place_listener(game, 0, (foley_vec3){0, 0, z});
    if (at(game, 0.25) || (game->time >= 4 && game->time < 8 && every(game, 0.75, 0.25)))
        shoot(game, (foley_vec3){1, 0, z - 2});
}

static void size_scene(struct game *game)
{
    bool is_point =
        say_at(game, 0, "Sounds with size. You cross a river that is a point, so it jumps from ear to ear.");
    if (is_point ||
        say_at(game, 4, "The same river with a radius. It opens around you, and passes smoothly.")) {
        foley_sound sound = sound_of(game->audio, RIVER, EFFECTS);
        sound.positioned = 1;
        sound.reference = 8;
        sound.radius = is_point ? 0 : 8;
        sound.width = !is_point;
        sound.fade = 0.2;
        game->voice = foley_loop(game->audio, &sound);
    }
    if (at(game, 3.5) || at(game, 7.5))
        foley_stop(game->audio, game->voice, 0.3);
    place_listener(game, 0, (foley_vec3){6 * fmodf(game->time, 4) - 10.5f, 0, 0});
}

static void split_scene(struct game *game)
{
    if (say_at(game, 0, "Split screen. A car passes the first player, from left to right.")) {
        place_listener(game, 0, (foley_vec3){0, 0, 0});
        place_listener(game, 1, (foley_vec3){24, 0, 0});
    }
    say_at(game, 3, "It is nearer to the second player now, so it glides to the left and passes again.");
    drive_engine(game, (foley_vec3){8 * game->time - 12, 0, -3}, (foley_vec3){8, 0, 0});
}

/* demo.sh changes the mix from outside. The game only plays, and reads its own meter. */
static void mixing_scene(struct game *game)
{
    if (say_at(game, 0, "Mixing while the game runs. It plays music, an engine and a voice.")) {
        loop(game, CALM, MUSIC);
        foley_set_gain(game->audio, loop(game, ENGINE, EFFECTS), 0.7f, 0);
    }
    if (every(game, 1.25, 0))
        speak(game);
    foley_meter meter = FOLEY_METER_INIT;
    foley_get_meter(game->audio, &meter);
    if (every(game, 2, 1.5))
        printf("    The game's own meter reads %.0f LUFS.\n", (double)meter.momentary);
}

/* Saves raw samples over the scene's file, as an editor would. With no frames, the file cannot be played. */
static void save_hum(const struct game *game, double hz, int harmonics, int frames)
{
    FILE *file = fopen(game->path, "we");
    if (!file)
        return;
    for (int i = 0; i < frames; i++) {
        double throb = 0.2 - 0.1 * cos(2 * M_PI * i / frames);
        fwrite(&(float){(float)(throb * buzz(hz, harmonics, (double)i / RATE))}, sizeof(float), 1, file);
    }
    fclose(file);
}

static void reload_scene(struct game *game)
{
    if (say_at(game, 0, "Reloading. A machine hums in a loop, from a file.")) {
        strcpy(game->path, "/tmp/foley-demo-XXXXXX");
        close(mkstemp(game->path));
        save_hum(game, 150, 2, RATE);
        foley_data data = FOLEY_DATA_INIT;
        data.path = game->path;
        data.name = "hum.raw";
        data.format = FOLEY_F32;
        data.rate = RATE;
        data.channels = 1;
        foley_sound sound = FOLEY_SOUND_INIT;
        sound.clip = game->clip = foley_load(game->audio, &data);
        foley_loop(game->audio, &sound);
    }
    if (say_at(game, 2,
               "The designer saves a shorter, brighter hum. The loop goes on with it, without a click.")) {
        save_hum(game, 200, 8, RATE / 4);
        foley_reload(game->audio, game->clip, NULL);
    }
    if (say_at(game, 4, "The next export goes wrong. The game is told why, and the hum plays on.")) {
        save_hum(game, 0, 0, 0);
        foley_reload(game->audio, game->clip, NULL);
    }
}

static void devices_scene(struct game *game)
{
    foley_device devices[MOST_DEVICES];
    size_t count = foley_list_devices(game->audio, devices, MOST_DEVICES);
    const char *other = NULL;
    if (say_at(game, 0, "An options menu. The game lists the sound devices while its music plays."))
        loop(game, CALM, MUSIC);
    for (size_t i = 0; at(game, 1) && i < count && i < MOST_DEVICES; i++) {
        printf("    (%c) %s%s\n", devices[i].chosen ? '*' : ' ', i ? devices[i].name : "System default",
               devices[i].in_use ? ", in use" : "");
        if (i && !other && !devices[i].in_use)
            other = devices[i].name;
    }
    if (other) {
        printf("The music moves to %s for two seconds, and comes back.\n", other);
        foley_set_device(game->audio, other);
    } else {
        say_at(game, 1, "With a second device, the music would move there now.");
    }
    if (at(game, 3))
        foley_set_device(game->audio, NULL);
}

static const struct scene {
    const char *name;
    double seconds;
    void (*play_frame)(struct game *game);
} scenes[] = {{"crash", 8, crash_scene},
              {"handover", 7, handover_scene},
              {"music", 9, music_scene},
              {"effects", 10, effects_scene},
              {"zones", 10, zones_scene},
              {"size", 8, size_scene},
              {"split", 6, split_scene},
              {"mixing", 10, mixing_scene},
              {"reload", 6, reload_scene},
              {"devices", 4, devices_scene},
              {NULL, 0, NULL}};

static void report_events(struct game *game)
{
    foley_event event = FOLEY_EVENT_INIT;
    while (foley_poll_event(game->audio, &event)) {
        if (event.type == FOLEY_EVENT_DISCONNECTED)
            game->disconnected_at = foley_clock(game->audio);
        if (event.type == FOLEY_EVENT_CONNECTED && game->disconnected_at > 0)
            printf("    The game was without a daemon for %.0f ms, and plays on.\n",
                   (foley_clock(game->audio) - game->disconnected_at) * 1000);
        if (event.type == FOLEY_EVENT_ERROR)
            printf("    Error: %s\n", event.message);
    }
    fflush(stdout);
}

static void await_next_frame(struct timespec *next)
{
    next->tv_nsec += 1000000000 / FRAMES_A_SECOND;
    next->tv_sec += next->tv_nsec / 1000000000;
    next->tv_nsec %= 1000000000;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, next, NULL);
}

static void play(const struct scene *scene, bool is_manual)
{
    struct game game = {.audio = foley_open("demo", NULL)};
    foley_set_channel_name(game.audio, MUSIC, "music");
    foley_set_channel_name(game.audio, EFFECTS, "effects");
    foley_set_channel_name(game.audio, VOICES, "voices");
    foley_wait_connected(game.audio, 2);
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (; !at(&game, scene->seconds); game.frame++) {
        game.time = (float)game.frame / FRAMES_A_SECOND;
        scene->play_frame(&game);
        foley_update(game.audio);
        report_events(&game);
        if (is_manual)
            foley_wait_advance(game.audio, RATE / FRAMES_A_SECOND, 10);
        else
            await_next_frame(&next);
    }
    foley_close(game.audio);
    if (*game.path)
        unlink(game.path);
}

int main(int argc, char **argv)
{
    for (const struct scene *scene = scenes; scene->name; scene++) {
        if (argc < 2) {
            puts(scene->name);
        } else if (strcmp(argv[1], scene->name) == 0) {
            play(scene, argc > 2 && strcmp(argv[2], "--manual") == 0);
            return 0;
        }
    }
    if (argc > 1)
        fprintf(stderr, "There is no scene \"%s\". Run %s alone to list them.\n", argv[1], argv[0]);
    return argc > 1;
}
