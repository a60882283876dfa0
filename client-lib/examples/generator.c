/* Plays three seconds of a siren that is computed as it plays. The library's own thread calls the generator,
 * so the sound goes on whatever the rest of the program is doing. */
#include <foley.h>
#include <math.h>

enum { RATE = 48000 };

struct siren {
    double time, phase;
};

static size_t generate_siren(void *user, float *samples, size_t frames)
{
    struct siren *siren = user;
    for (size_t i = 0; i < frames; i++) {
        siren->time += 1.0 / RATE;
        siren->phase += (700 + 200 * sin(siren->time * 4)) / RATE;
        samples[i] = (float)(0.2 * sin(2 * M_PI * siren->phase));
    }
    return frames;
}

int main(void)
{
    foley_options options = FOLEY_OPTIONS_INIT;
    options.thread = 1;
    foley *audio = foley_open("siren", &options);

    struct siren siren = {0, 0};
    foley_generator generator = FOLEY_GENERATOR_INIT;
    generator.rate = RATE;
    generator.channels = 1;
    generator.generate = generate_siren;
    generator.user = &siren;
    foley_voice voice = foley_stream_generator(audio, NULL, &generator);

    foley_wait_voice(audio, voice, 2);
    foley_stop(audio, voice, 1);
    foley_wait_voice(audio, voice, 2);
    foley_close(audio);
    return 0;
}
