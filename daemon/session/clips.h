/* A client's clips and variation sets. Loop thread. */
#pragma once

#include "daemon/session/loads.h"
#include "protocol/rules/variation.h"

struct clip {
    uint64_t id;
    int holders; /* the table, each voice, and each set that it is in */
    name_text name;
    struct load *load; /* while it loads */
    struct clip_args args;
    struct list waiting; /* voices, meanwhile */
    struct pcm pcm;
    char *failure; /* why it did not load */
    bool failed;

    struct clip **members; /* of a set */
    struct variation variation;

    struct list link;
    UT_hash_handle hh;
};

struct clip *clips_find(struct client *client, uint64_t id);
void clips_release(struct client *client, struct clip *clip);
void clips_free_all(struct client *client);

/* What a voice needs of a clip that has loaded. */
struct voice_media clips_material(const struct clip *clip);
