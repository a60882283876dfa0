/* Music that follows the game. An enemy appears in the middle of a bar. On the next bar line a stinger
 * sounds, and the calm music gives way to combat music. When the enemy has gone, the calm music comes back,
 * again on the bar. The game only says what is to happen, and the daemon finds the exact sample.
 *
 * With --manual, the program drives a daemon that runs with --clock manual. */
#include <foley.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { RATE = 48000, FRAMES_A_SECOND = 60, BEATS = 4, NOTES = 16 };
enum { ENEMY_APPEARS = 200, ENEMY_GOES = 500, GAME_ENDS = 780, LAST_FRAME = 930 }; /* in the game's frames */

/* Two bars of eighth notes. A real game would stream a file, which works in the same way. */
struct piece {
    const char *name;
    double tempo, hz;
    int harmonics, semitones[NOTES];
};

static struct piece explore = {"explore", 100, 440, 1, {0, 3, 7, 12, 7, 3, 0, 3, -2, 2, 5, 10, 5, 2, -2, 2}};
static struct piece combat = {"combat", 150, 110, 3, {0, 0, 3, 0, 0, 5, 0, 3, 0, 0, 3, 0, 0, 1, 0, -2}};

static size_t generate_piece(void *user, float *samples, size_t frames)
{
    const struct piece *piece = user;
    size_t note_frames = frames / NOTES;
    for (size_t i = 0; i < NOTES * note_frames; i++) {
        double time = (double)(i % note_frames) / RATE,
               left = 1 - (double)(i % note_frames) / (double)note_frames;
        int semitone = piece->semitones[i / note_frames];
        double hz = piece->hz * exp2(semitone / 12.0), sample = 0;
        for (int harmonic = 1; harmonic <= piece->harmonics; harmonic++)
            sample += sin(2 * M_PI * hz * harmonic * time) / harmonic;
        samples[i] = (float)(0.3 * sample * fmin(time * 300, 1) * left * left);
    }
    return frames;
}

static size_t generate_stinger(void *user, float *samples, size_t frames)
{
    (void)user;
    for (size_t i = 0; i < frames; i++) {
        double time = (double)i / RATE, left = 1 - (double)i / (double)frames;
        samples[i] =
            (float)(0.2 * (sin(2 * M_PI * 1760 * time) + sin(2 * M_PI * 2489 * time)) * pow(left, 4));
    }
    return frames;
}

struct game {
    foley *audio;
    foley_sound explore, combat, stinger;
    foley_voice music; /* the piece that plays, or is about to */
};

static foley_sound load_piece(foley *audio, uint64_t key, struct piece *piece)
{
    float seconds = (float)(2 * BEATS * 60 / piece->tempo);
    foley_generator generator = {sizeof generator, RATE, 1, seconds, generate_piece, NULL, piece};
    foley_sound sound = FOLEY_SOUND_INIT;
    sound.clip = foley_load_keyed(audio, key, &generator);
    sound.tempo = piece->tempo;
    sound.beats = BEATS;
    return sound;
}

static void load(struct game *game)
{
    game->explore = load_piece(game->audio, 1, &explore);
    game->combat = load_piece(game->audio, 2, &combat);
    foley_generator generator = {sizeof generator, RATE, 1, 1.2f, generate_stinger, NULL, NULL};
    game->stinger = (foley_sound)FOLEY_SOUND_INIT;
    game->stinger.clip = foley_load_keyed(game->audio, 3, &generator);
    game->stinger.pan = 0.4f;
}

static void change_music(struct game *game, const foley_sound *piece, double fade)
{
    foley_voice next = foley_loop(game->audio, piece);
    foley_schedule_crossfade(game->audio, game->music, next, fade, foley_next_bar(game->music));
    game->music = next;
}

static void play_frame(struct game *game, int frame)
{
    if (frame == 0)
        game->music = foley_loop(game->audio, &game->explore);
    if (frame == ENEMY_APPEARS) {
        printf("\nAn enemy appears, so %s follows on the next bar.\n", combat.name);
        game->stinger.sync = game->music;
        game->stinger.quantize = FOLEY_ON_BAR;
        foley_play(game->audio, &game->stinger);
        change_music(game, &game->combat, 0.05);
    }
    if (frame == ENEMY_GOES) {
        printf("\nThe enemy has gone, so %s follows on the next bar.\n", explore.name);
        change_music(game, &game->explore, 1);
    }
    if (frame == GAME_ENDS)
        foley_schedule_stop(game->audio, game->music, 0.5, foley_next_bar(game->music));
}

/* A game would flash a light on each beat. This one prints the bar and the beat. */
static void show_beats(const struct game *game)
{
    foley_event event = FOLEY_EVENT_INIT;
    while (foley_poll_event(game->audio, &event))
        if (event.type == FOLEY_EVENT_BEAT)
            printf("%d.%d ", event.bar + 1, event.beat + 1);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    int is_manual = argc > 1 && strcmp(argv[1], "--manual") == 0;
    struct game game = {.audio = foley_open("music", NULL)};
    load(&game);
    if (foley_wait_loaded(game.audio, 10) != FOLEY_OK) {
        fprintf(stderr, "%s\n", foley_last_error());
        foley_close(game.audio);
        return 1;
    }
    for (int frame = 0; frame < LAST_FRAME; frame++) {
        play_frame(&game, frame);
        foley_update(game.audio);
        show_beats(&game);
        if (is_manual)
            foley_wait_advance(game.audio, RATE / FRAMES_A_SECOND, 10);
        else
            nanosleep(&(struct timespec){0, 1000000000 / FRAMES_A_SECOND}, NULL);
    }
    puts("");
    foley_close(game.audio);
    return 0;
}
