/* Shows how a game can test its own sound. It checks that a sound on the listener's left is louder in the
 * left speaker. With --clock manual the daemon mixes only when asked, so the test needs no sound card, takes
 * no real time, and gives the same samples on every run.
 *
 *     foleyd --clock manual --output file:mix.wav &
 *     audio_check mix.wav
 */
#include <foley.h>
#include <math.h>
#include <stdio.h>

enum { RATE = 48000, FRAMES = 4800 };

int main(int argc, char **argv)
{
    static float beep[FRAMES], mix[FRAMES][2];
    for (int i = 0; i < FRAMES; i++)
        beep[i] = (float)(0.5 * sin(2 * M_PI * 440 * i / RATE));

    foley *audio = foley_open("audio check", NULL);
    /* Connect before playing, because the library follows real time until it knows of the manual clock. */
    foley_wait_connected(audio, 10);
    foley_sound sound = FOLEY_SOUND_INIT;
    sound.clip = foley_load_pcm(audio, beep, FRAMES, FOLEY_F32, RATE, 1);
    foley_play_at(audio, &sound, (foley_vec3){-3, 0, 0});
    foley_result result = foley_wait_advance(audio, FRAMES, 10);
    foley_close(audio);

    /* The output is a float WAV, whose last bytes are the frames just rendered. */
    FILE *file = result == FOLEY_OK && argc > 1 ? fopen(argv[1], "rb") : NULL;
    int complete =
        file && fseek(file, -(long)sizeof mix, SEEK_END) == 0 && fread(mix, sizeof mix, 1, file) == 1;
    if (file)
        fclose(file);
    float left = 0, right = 0;
    for (int i = 0; i < FRAMES; i++) {
        left = fmaxf(left, mix[i][0]);
        right = fmaxf(right, mix[i][1]);
    }
    printf("left %.3f, right %.3f %s\n", (double)left, (double)right,
           result == FOLEY_OK ? "" : foley_last_error());
    return complete && left > 4 * right ? 0 : 1;
}
