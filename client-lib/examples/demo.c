/* A twelve-second scene with music, an engine that circles the player, shots, and a walk from a forest into a
 * cave. demo.sh kills the daemon in the middle of it. This program needs no code to recover from that; it
 * only prints how long the daemon was away. */
#include <foley.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum { RATE = 48000, FRAMES_A_SECOND = 60, SECONDS = 12 };
enum { MUSIC, EFFECTS };
enum { ENGINE, SHOT };

static size_t music(void *user, float *samples, size_t frames)
{
    static const int semitones[] = {0, 3, 7, 12, 10, 7, 3, 5};
    long *frame = user;
    for (size_t i = 0; i < frames; i++, ++*frame) {
        long note = *frame / (RATE / 4);
        double time = (double)(*frame % (RATE / 4)) / RATE, hz = 440 * exp2(semitones[note % 8] / 12.0);
        double sample = 0.2 * sin(2 * M_PI * hz * time) * fmin(time * 200, 1) * pow(1 - time * 4, 2);
        samples[2 * i] = (float)(sample * (note % 2 ? 0.5 : 1));
        samples[2 * i + 1] = (float)(sample * (note % 2 ? 1 : 0.5));
    }
    return frames;
}

static size_t engine(void *user, float *samples, size_t frames)
{
    (void)user;
    for (size_t i = 0; i < frames; i++)
        for (int harmonic = 1; harmonic <= 24; harmonic++)
            samples[i] += (float)(0.3 / harmonic * sin(2 * M_PI * 110 * harmonic * (double)i / RATE));
    return frames;
}

static size_t shot(void *user, float *samples, size_t frames)
{
    (void)user;
    for (unsigned i = 0, noise = 1; i < frames; i++, noise = noise * 1664525 + 1013904223)
        samples[i] = ((float)(noise >> 16) / 32768 - 1) * expf(-(float)i / 1200);
    return frames;
}

static foley_clip synthesised_clip(foley *audio, uint64_t key, size_t (*generate)(void *, float *, size_t),
                                   float seconds)
{
    foley_generator generator = {sizeof generator, RATE, 1, seconds, generate, NULL, NULL};
    return foley_load_keyed(audio, key, &generator);
}

static void play_frame(foley *audio, int frame)
{
    float time = (float)frame / FRAMES_A_SECOND, angle = time * 3;
    foley_listener player = FOLEY_LISTENER_INIT;
    player.position.z = -1.5f * time;
    player.velocity.z = -1.5f;
    foley_set_listener(audio, &player);
    foley_set_reverb_preset(audio, player.position.z > -10 ? "forest" : "cave", 1);

    foley_emitter emitter = FOLEY_EMITTER_INIT;
    emitter.clip = synthesised_clip(audio, ENGINE, engine, 1);
    emitter.channel = EFFECTS;
    emitter.position = (foley_vec3){8 + 10 * cosf(angle), 1, player.position.z + 10 * sinf(angle)};
    emitter.velocity = (foley_vec3){-30 * sinf(angle), 0, player.velocity.z + 30 * cosf(angle)};
    foley_set_loops(audio, &emitter, 1);

    if (frame % 90 == 30) {
        foley_sound sound = FOLEY_SOUND_INIT;
        sound.clip = synthesised_clip(audio, SHOT, shot, 0.2f);
        sound.channel = EFFECTS;
        foley_play_at(audio, &sound, (foley_vec3){frame % 180 == 30 ? -4 : 4, 0, player.position.z - 2});
    }
}

static void report_events(foley *audio, double *disconnected_at)
{
    foley_event event = FOLEY_EVENT_INIT;
    while (foley_poll_event(audio, &event)) {
        if (event.type == FOLEY_EVENT_DISCONNECTED)
            *disconnected_at = foley_clock(audio);
        if (event.type == FOLEY_EVENT_CONNECTED && *disconnected_at > 0)
            printf("The game was without a daemon for %.0f ms, and plays on.\n",
                   (foley_clock(audio) - *disconnected_at) * 1000);
        if (event.type == FOLEY_EVENT_ERROR)
            printf("%s\n", event.message);
    }
    fflush(stdout);
}

int main(void)
{
    foley *audio = foley_open("demo", NULL);
    foley_set_channel_name(audio, MUSIC, "music");
    foley_set_channel_name(audio, EFFECTS, "effects");
    long music_frame = 0;
    foley_generator generator = FOLEY_GENERATOR_INIT;
    generator.generate = music;
    generator.user = &music_frame;
    foley_stream_generator(audio, NULL, &generator);

    double disconnected_at = 0;
    for (int frame = 0; frame < SECONDS * FRAMES_A_SECOND; frame++) {
        play_frame(audio, frame);
        foley_update(audio);
        report_events(audio, &disconnected_at);
        nanosleep(&(struct timespec){0, 1000000000 / FRAMES_A_SECOND}, NULL);
    }
    foley_close(audio);
    return 0;
}
