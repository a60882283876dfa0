#include "client-lib/alsa/speakers.h"

enum {
    MONO = SND_CHMAP_MONO,
    FL = SND_CHMAP_FL,
    FR = SND_CHMAP_FR,
    FC = SND_CHMAP_FC,
    LFE = SND_CHMAP_LFE,
    RL = SND_CHMAP_RL,
    RR = SND_CHMAP_RR,
    RC = SND_CHMAP_RC,
    SL = SND_CHMAP_SL,
    SR = SND_CHMAP_SR,
};

struct speakers speakers_usual(unsigned channels)
{
    static const struct speakers usual[MAX_CHANNELS] = {
        {1, {MONO}},
        {2, {FL, FR}},
        {3, {FL, FR, LFE}},
        {4, {FL, FR, RL, RR}},
        {5, {FL, FR, RL, RR, FC}},
        {6, {FL, FR, RL, RR, FC, LFE}},
        {7, {FL, FR, RL, RR, FC, LFE, RC}},
        {8, {FL, FR, RL, RR, FC, LFE, SL, SR}},
    };
    return usual[channels - 1];
}

static int find(const struct speakers *speakers, unsigned position)
{
    for (unsigned i = 0; i < speakers->channels; i++)
        if (speakers->positions[i] == position)
            return (int)i;
    return SILENT;
}

/* A layout with one pair of surround speakers uses it for the rear or the sides, whichever the program has.
 */
static unsigned stand_in(unsigned position)
{
    return position == RL ? SL : position == RR ? SR : position == SL ? RL : position == SR ? RR : position;
}

static bool route_to(const struct speakers *speakers, const struct speakers *layout, struct routing *routing)
{
    unsigned unrouted = 0;
    for (unsigned i = 0; i < speakers->channels; i++)
        unrouted += speakers->positions[i] != SND_CHMAP_NA;
    routing->channels = (int)layout->channels;
    for (unsigned i = 0; i < layout->channels; i++) {
        unsigned position = layout->positions[i];
        int source = find(speakers, position);
        if (source == SILENT && find(layout, stand_in(position)) == SILENT)
            source = find(speakers, stand_in(position));
        routing->sources[i] = source;
        unrouted -= source != SILENT;
    }
    return !unrouted;
}

bool speakers_route(const struct speakers *speakers, struct routing *routing)
{
    static const struct speakers layouts[] = {
        {2, {FL, FR}},
        {3, {FL, FR, FC}},
        {4, {FL, FR, RL, RR}},
        {5, {FL, FR, FC, RL, RR}},
        {6, {FL, FR, FC, LFE, RL, RR}},
        {7, {FL, FR, FC, LFE, RC, SL, SR}},
        {8, {FL, FR, FC, LFE, RL, RR, SL, SR}},
    };
    /* ALSA plays mono at full level on both front speakers, where Foley would lower it by 3 dB. */
    if (speakers->channels == 1 && speakers->positions[0] == MONO) {
        *routing = (struct routing){2, {0, 0}};
        return true;
    }
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (route_to(speakers, &layouts[i], routing))
            return true;
    return false;
}

static void fill_chmap(snd_pcm_chmap_t *map, const struct speakers *speakers)
{
    map->channels = speakers->channels;
    memcpy(map->pos, speakers->positions, speakers->channels * sizeof *map->pos);
}

snd_pcm_chmap_t *speakers_to_chmap(const struct speakers *speakers)
{
    snd_pcm_chmap_t *map = malloc(sizeof *map + sizeof speakers->positions);
    if (map)
        fill_chmap(map, speakers);
    return map;
}

snd_pcm_chmap_query_t **speakers_list_usual(void)
{
    snd_pcm_chmap_query_t **list = calloc(MAX_CHANNELS + 1, sizeof(snd_pcm_chmap_query_t *));
    for (unsigned i = 0; list && i < MAX_CHANNELS; i++) {
        struct speakers usual = speakers_usual(i + 1);
        if (!(list[i] = malloc(sizeof *list[i] + sizeof usual.positions))) {
            snd_pcm_free_chmaps(list);
            return NULL; /* NOLINT(clang-analyzer-unix.Malloc): ALSA has just freed the list. */
        }
        list[i]->type = SND_CHMAP_TYPE_VAR;
        fill_chmap(&list[i]->map, &usual);
    }
    return list;
}
