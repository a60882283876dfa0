/* The smallest program that makes a sound. It plays one file a little to the listener's left. Usage: smallest
 * FILE */
#include <foley.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    foley *audio = foley_open("smallest", NULL);
    foley_sound shot = FOLEY_SOUND_INIT;
    shot.clip = foley_load_file(audio, argc > 1 ? argv[1] : "shot.ogg");
    foley_vec3 left = {-2, 0, -1};
    /* This waits up to 10 s for the sound to end. A game would call foley_update each frame instead. */
    foley_wait_voice(audio, foley_play_at(audio, &shot, left), 10);

    foley_event event = FOLEY_EVENT_INIT;
    while (foley_poll_event(audio, &event))
        if (event.type == FOLEY_EVENT_ERROR)
            fprintf(stderr, "%s\n", event.message);
    foley_close(audio);
    return 0;
}
