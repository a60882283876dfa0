/* A game that is played by ear. A car laps a track, and you press the space bar as it passes you. */
#include <foley.h>
#include <math.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#define TWO_PI 6.2831853f

enum { RATE = 48000, FRAME_MS = 16, CTRL_C = 3 };
enum { MUSIC, EFFECTS, MENU }; /* the game's channels */

struct game {
    foley *audio;
    foley_clip beep;
    foley_voice engine;
    float angle; /* where the car is on its lap, in radians; 0 is nearest to the player */
    int score;
    bool in_menu, music_off, over;
};

/* Makes a clip of a tone. With more harmonics it buzzes like an engine. */
static foley_clip make_tone(foley *audio, int hz, int harmonics, int frames)
{
    static float samples[RATE];
    for (int i = 0; i < frames; i++) {
        float phase = TWO_PI * (float)(i * hz % RATE) / RATE;
        samples[i] = 0;
        for (int k = 1; k <= harmonics; k++)
            samples[i] += 0.2f * sinf((float)k * phase) / (float)k;
    }
    return foley_load_pcm(audio, samples, (size_t)frames, FOLEY_F32, RATE, 1);
}

/* The track is a circle with a radius of 10 m, whose centre is 12 m ahead of the player. */
static foley_vec3 car_position(float angle)
{
    return (foley_vec3){10 * sinf(angle), 0, 10 * cosf(angle) - 12};
}

static void start_sounds(struct game *game, const char *music_path)
{
    foley_set_channel_pausable(game->audio, MENU, 0);
    game->beep = make_tone(game->audio, 1200, 1, RATE / 10);

    foley_sound music = FOLEY_SOUND_INIT;
    music.channel = MUSIC;
    music.gain = 0.5f;
    music.repeat = 0; /* without end */
    foley_stream_file(game->audio, &music, music_path);

    foley_sound engine = FOLEY_SOUND_INIT;
    engine.channel = EFFECTS;
    engine.clip = make_tone(game->audio, 100, 8, RATE);
    engine.positioned = 1;
    engine.position = car_position(game->angle);
    game->engine = foley_loop(game->audio, &engine);
}

static void play_beep(struct game *game, int channel, float pitch)
{
    foley_sound beep = FOLEY_SOUND_INIT;
    beep.clip = game->beep;
    beep.channel = channel;
    beep.pitch = pitch;
    foley_play(game->audio, &beep);
}

static void drive_car(struct game *game, float seconds)
{
    game->angle += seconds; /* one radian a second, which is 10 m/s */
    foley_vec3 velocity = {10 * cosf(game->angle), 0, -10 * sinf(game->angle)};
    foley_set_position(game->audio, game->engine, car_position(game->angle), velocity);
}

static void set_menu(struct game *game, bool in_menu)
{
    foley_channel_gain quiet_music = {MUSIC, 0.25f};
    foley_set_state(game->audio, in_menu, &quiet_music, in_menu ? 1 : 0, 0.2);
    play_beep(game, MENU, 1);
    game->in_menu = in_menu;
    puts(in_menu ? "Paused. p: resume, m: music on or off, q: quit" : "Resumed.");
}

static void handle_key(struct game *game, char key)
{
    if (key == 'q' || key == CTRL_C) {
        game->over = true;
    } else if (key == 'p') {
        set_menu(game, !game->in_menu);
    } else if (key == 'm' && game->in_menu) {
        game->music_off = !game->music_off;
        foley_set_channel_gain(game->audio, MUSIC, game->music_off ? 0 : 1, 0.2);
    } else if (key == ' ' && !game->in_menu) {
        bool hit = cosf(game->angle) > 0.95f; /* the car is within 4 m */
        game->score += hit;
        play_beep(game, EFFECTS, hit ? 2 : 0.5f);
        printf("%s Score: %d\n", hit ? "Hit!" : "Missed.", game->score);
    }
}

static void run_frame(struct game *game, char key)
{
    handle_key(game, key);
    if (!game->in_menu)
        drive_car(game, FRAME_MS / 1000.0f);
    foley_update(game->audio);

    foley_event event = FOLEY_EVENT_INIT;
    while (foley_poll_event(game->audio, &event))
        if (event.type == FOLEY_EVENT_ERROR)
            fprintf(stderr, "%s\n", event.message);
}

/* Waits up to one frame for a key. Returns 0 if none came, and 'q' if the input has ended. */
static char read_key(void)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    char key = 0;
    if (poll(&input, 1, FRAME_MS) > 0 && read(STDIN_FILENO, &key, 1) != 1)
        return 'q';
    return key;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: %s MUSIC_FILE\n", argv[0]);
        return 2;
    }
    struct game game = {.audio = foley_open("tutorial", NULL), .angle = -1.5f};
    if (foley_wait_connected(game.audio, 1) != FOLEY_OK)
        fprintf(stderr, "No sound yet: %s\n", foley_last_error());
    start_sounds(&game, argv[1]);

    /* Have the terminal pass on each key at once, without showing it. */
    struct termios usual = {0};
    tcgetattr(STDIN_FILENO, &usual);
    struct termios raw = usual;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);

    puts("Press space as the car passes you. p: pause, q: quit");
    while (!game.over)
        run_frame(&game, read_key());

    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    foley_close(game.audio);
    return 0;
}
