/* The entry point and the callbacks of the ioplug plugin, through which libasound drives a card. Any of the
 * program's threads may call. libasound holds its own lock around only some of the callbacks, so the device
 * has another, under which nothing calls a function that takes libasound's. */
#include "client-lib/alsa/card.h"
#include "client-lib/alsa/redirect.h"

#include <pthread.h>
#include <sys/param.h>

/* libasound takes limits only in bytes, whatever the rate and format. */
enum { MIN_PERIOD_BYTES = 64, MAX_BUFFER_BYTES = 2 << 20, MAX_PERIODS = 1024 };
enum { MIN_RATE = 4000, MAX_RATE = 384000 };

struct device {
    snd_pcm_ioplug_t io;
    pthread_mutex_t lock;
    struct card card;
    struct speakers speakers;
    bool is_surround41;         /* The fifth channel of that device is the subwoofer, and not the centre. */
    int64_t boundary;           /* libasound's two pointers wrap round at this. */
    snd_pcm_uframes_t reported; /* This is the hardware pointer that libasound was last given. */
};

static struct device *lock(snd_pcm_ioplug_t *io)
{
    struct device *device = io->private_data;
    pthread_mutex_lock(&device->lock);
    return device;
}

static int unlock(struct device *device, int result)
{
    card_set_timer(&device->card);
    pthread_mutex_unlock(&device->lock);
    return result;
}

/* snd_pcm_reset, snd_pcm_rewind and snd_pcm_forward move libasound's pointers and tell the plugin nothing. */
static struct device *lock_and_catch_up(snd_pcm_ioplug_t *io)
{
    struct device *device = lock(io);
    struct card *card = &device->card;
    if (!card_has_frames(card))
        return device;
    if (io->hw_ptr != device->reported)
        card_reset(card);
    device->reported = io->hw_ptr;
    int64_t moved = (int64_t)io->appl_ptr - card->track.written % device->boundary;
    if (llabs(moved) > device->boundary / 2)
        moved += moved < 0 ? device->boundary : -device->boundary;
    card_seek(card, moved);
    return device;
}

static int on_hw_params(snd_pcm_ioplug_t *io, snd_pcm_hw_params_t *params)
{
    (void)params;
    struct device *device = lock(io);
    card_stop(&device->card);
    if (device->speakers.channels != io->channels) {
        device->speakers = speakers_usual(io->channels);
        if (device->is_surround41 && io->channels == 5)
            device->speakers.positions[4] = SND_CHMAP_LFE;
    }
    speakers_route(&device->speakers, &device->card.track.routing);
    return unlock(device, track_configure(&device->card.track, io) ? 0 : -ENOMEM);
}

static int on_sw_params(snd_pcm_ioplug_t *io, snd_pcm_sw_params_t *params)
{
    snd_pcm_uframes_t avail_min, stop_threshold, boundary;
    snd_pcm_sw_params_get_avail_min(params, &avail_min);
    snd_pcm_sw_params_get_stop_threshold(params, &stop_threshold);
    snd_pcm_sw_params_get_boundary(params, &boundary);
    if (!boundary)
        return -EINVAL;
    struct device *device = lock(io);
    device->card.avail_min = (int64_t)MIN(avail_min, boundary);
    device->card.stop_threshold = (int64_t)MIN(stop_threshold, boundary);
    device->boundary = (int64_t)boundary;
    return unlock(device, 0);
}

static int on_prepare(snd_pcm_ioplug_t *io)
{
    struct device *device = lock(io);
    card_prepare(&device->card);
    device->reported = 0;
    return unlock(device, 0);
}

static int on_start(snd_pcm_ioplug_t *io)
{
    struct device *device = lock_and_catch_up(io);
    return unlock(device, device->card.state == CARD_PREPARED ? card_start(&device->card) : -EPIPE);
}

static int on_stop(snd_pcm_ioplug_t *io)
{
    struct device *device = lock(io);
    card_stop(&device->card);
    return unlock(device, 0);
}

static int on_pause(snd_pcm_ioplug_t *io, int is_paused)
{
    struct device *device = lock_and_catch_up(io);
    card_pause(&device->card, is_paused);
    return unlock(device, 0);
}

static int error_of(const struct card *card)
{
    return card->state == CARD_UNDERRUN ? -EPIPE : card->state == CARD_LOST ? -ENODEV : 0;
}

/* libasound learns of an underrun from an error here. */
static snd_pcm_sframes_t on_pointer(snd_pcm_ioplug_t *io)
{
    struct device *device = lock_and_catch_up(io);
    struct card *card = &device->card;
    card_update(card);
    card_move_pointer(card);
    if (card->state == CARD_LOST)
        snd_pcm_ioplug_set_state(io, SND_PCM_STATE_DISCONNECTED);
    if (card->state == CARD_UNDERRUN)
        return unlock(device, -EPIPE);
    snd_pcm_uframes_t pointer = device->reported = (snd_pcm_uframes_t)(card->pointer % device->boundary);
    unlock(device, 0);
    return (snd_pcm_sframes_t)pointer;
}

static snd_pcm_sframes_t on_transfer(snd_pcm_ioplug_t *io, const snd_pcm_channel_area_t *areas,
                                     snd_pcm_uframes_t offset, snd_pcm_uframes_t frames)
{
    struct device *device = lock_and_catch_up(io);
    int error = device->card.state == CARD_DRAINING ? -EBADFD : error_of(&device->card);
    if (!error)
        track_write(&device->card.track, areas, offset, (int64_t)frames);
    return unlock(device, error ? error : (int)frames);
}

static int on_delay(snd_pcm_ioplug_t *io, snd_pcm_sframes_t *delay)
{
    struct device *device = lock_and_catch_up(io);
    card_update(&device->card);
    if (device->card.state == CARD_UNDERRUN && io->state == SND_PCM_STATE_RUNNING)
        snd_pcm_ioplug_set_state(io, SND_PCM_STATE_XRUN);
    *delay = (snd_pcm_sframes_t)card_delay(&device->card);
    return unlock(device, error_of(&device->card));
}

/* Asking libasound for the free space makes it call on_pointer, and bring its own state up to date. */
static unsigned short find_events(snd_pcm_ioplug_t *io)
{
    if (io->state != SND_PCM_STATE_OPEN)
        snd_pcm_avail_update(io->pcm);
    struct device *device = lock(io);
    return (unsigned short)unlock(device, card_events(&device->card));
}

static int on_poll_revents(snd_pcm_ioplug_t *io, struct pollfd *fds, unsigned count, unsigned short *events)
{
    if (count != 1 || fds->fd != io->poll_fd)
        return -EINVAL;
    *events = find_events(io);
    return 0;
}

static int on_drain(snd_pcm_ioplug_t *io)
{
    struct device *device = lock_and_catch_up(io);
    int error = unlock(device, card_drain(&device->card));
    while (!error && !find_events(io)) {
        /* snd_pcm_abort sets this too, from a handler of the signal that ends the poll. */
        if (io->nonblock)
            return -EAGAIN;
        poll(&(struct pollfd){io->poll_fd, POLLIN, 0}, 1, -1);
    }
    return error;
}

static snd_pcm_chmap_query_t **on_query_chmaps(snd_pcm_ioplug_t *io)
{
    (void)io;
    return speakers_list_usual();
}

static snd_pcm_chmap_t *on_get_chmap(snd_pcm_ioplug_t *io)
{
    struct device *device = lock(io);
    snd_pcm_chmap_t *map = device->speakers.channels ? speakers_to_chmap(&device->speakers) : NULL;
    unlock(device, 0);
    return map;
}

static int on_set_chmap(snd_pcm_ioplug_t *io, const snd_pcm_chmap_t *map)
{
    struct device *device = lock(io);
    struct speakers speakers = {.channels = device->speakers.channels};
    struct routing routing;
    if (!speakers.channels || device->card.track.voice.id)
        return unlock(device, -EBADFD);
    if (map->channels != speakers.channels)
        return unlock(device, -EINVAL);
    memcpy(speakers.positions, map->pos, map->channels * sizeof *map->pos);
    if (!speakers_route(&speakers, &routing))
        return unlock(device, -EINVAL);
    device->speakers = speakers;
    device->card.track.routing = routing;
    return unlock(device, 0);
}

static int on_close(snd_pcm_ioplug_t *io)
{
    struct device *device = io->private_data;
    card_close(&device->card);
    pthread_mutex_destroy(&device->lock);
    free(device);
    return 0;
}

static const snd_pcm_ioplug_callback_t callbacks = {
    .hw_params = on_hw_params,
    .hw_free = on_stop,
    .sw_params = on_sw_params,
    .prepare = on_prepare,
    .start = on_start,
    .stop = on_stop,
    .pause = on_pause,
    .pointer = on_pointer,
    .transfer = on_transfer,
    .delay = on_delay,
    .poll_revents = on_poll_revents,
    .drain = on_drain,
    .query_chmaps = on_query_chmaps,
    .get_chmap = on_get_chmap,
    .set_chmap = on_set_chmap,
    .close = on_close,
};

static int offer_parameters(snd_pcm_ioplug_t *io)
{
    static const unsigned access[] = {SND_PCM_ACCESS_RW_INTERLEAVED, SND_PCM_ACCESS_RW_NONINTERLEAVED,
                                      SND_PCM_ACCESS_MMAP_INTERLEAVED, SND_PCM_ACCESS_MMAP_NONINTERLEAVED};
    static const struct {
        int parameter;
        unsigned min, max;
    } ranges[] = {{SND_PCM_IOPLUG_HW_CHANNELS, 1, MAX_CHANNELS},
                  {SND_PCM_IOPLUG_HW_RATE, MIN_RATE, MAX_RATE},
                  {SND_PCM_IOPLUG_HW_PERIOD_BYTES, MIN_PERIOD_BYTES, MAX_BUFFER_BYTES / 2},
                  {SND_PCM_IOPLUG_HW_BUFFER_BYTES, 2 * MIN_PERIOD_BYTES, MAX_BUFFER_BYTES},
                  {SND_PCM_IOPLUG_HW_PERIODS, 2, MAX_PERIODS}};
    int error =
        snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_ACCESS, sizeof access / sizeof *access, access);
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges && error >= 0; i++)
        error = snd_pcm_ioplug_set_param_minmax(io, ranges[i].parameter, ranges[i].min, ranges[i].max);
    return error < 0 ? error : formats_offer(io);
}

static int open_playback(snd_pcm_t **pcm, const char *name, const char *replaced, int mode)
{
    struct device *device = calloc(1, sizeof *device);
    const char *client_name = getenv("FOLEY_NAME");
    int error = device ? card_open(&device->card, client_name && *client_name ? client_name : NULL) : -ENOMEM;
    if (error < 0) {
        free(device);
        return error;
    }
    pthread_mutex_init(&device->lock, NULL);
    device->is_surround41 = replaced && strcmp(replaced, "surround41") == 0;
    device->boundary = 1;
    device->io = (snd_pcm_ioplug_t){.version = SND_PCM_IOPLUG_VERSION,
                                    .name = "Foley",
                                    .flags = SND_PCM_IOPLUG_FLAG_MONOTONIC | SND_PCM_IOPLUG_FLAG_BOUNDARY_WA,
                                    .poll_fd = device->card.timer,
                                    .poll_events = POLLIN,
                                    .callback = &callbacks,
                                    .private_data = device,
                                    .nonblock = mode & SND_PCM_NONBLOCK};
    if ((error = snd_pcm_ioplug_create(&device->io, name, SND_PCM_STREAM_PLAYBACK, mode)) < 0)
        on_close(&device->io);
    else if ((error = offer_parameters(&device->io)) < 0)
        snd_pcm_ioplug_delete(&device->io);
    else
        *pcm = device->io.pcm;
    return error;
}

#pragma GCC visibility push(default)
SND_PCM_PLUGIN_DEFINE_FUNC(foley);
SND_DLSYM_BUILD_VERSION(SND_PCM_PLUGIN_ENTRY(foley), SND_PCM_DLSYM_VERSION)
#pragma GCC visibility pop

SND_PCM_PLUGIN_DEFINE_FUNC(foley)
{
    const char *replaced = redirect_replaced_name(conf);
    if (stream == SND_PCM_STREAM_CAPTURE && replaced)
        return redirect_open_capture(pcmp, name, root, replaced, mode);
    if (stream == SND_PCM_STREAM_CAPTURE) {
        SNDERR("Foley only plays sound; record from another device");
        return -EINVAL;
    }
    if (is_inside_daemon()) {
        SNDERR("foleyd cannot play through Foley's own ALSA device; give it another with --device");
        return -ENODEV;
    }
    return open_playback(pcmp, name, replaced, mode);
}
