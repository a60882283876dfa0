/* An ALSA hook that lets only one process at a time have a device open, as a card without dmix does. It
 * locks the folder XDG_RUNTIME_DIR. */
#include <alsa/asoundlib.h>
#include <sys/file.h>

static int lock_fd;

static int on_close(snd_pcm_hook_t *hook)
{
    (void)hook;
    return close(lock_fd);
}

int single_card_install(snd_pcm_t *pcm, snd_config_t *argument);

int single_card_install(snd_pcm_t *pcm, snd_config_t *argument)
{
    (void)argument;
    const char *folder = getenv("XDG_RUNTIME_DIR");
    int fd = folder ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        close(fd);
        return -EBUSY;
    }
    lock_fd = fd;
    snd_pcm_hook_t *hook;
    return snd_pcm_hook_add(&hook, pcm, SND_PCM_HOOK_TYPE_CLOSE, on_close, NULL);
}

SND_DLSYM_BUILD_VERSION(single_card_install, SND_PCM_DLSYM_VERSION)
