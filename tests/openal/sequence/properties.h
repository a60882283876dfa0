/* The properties of sources, buffers, the listener and the context, and the calls that set and get them in
 * every type and arity. Test thread. */
#pragma once

#include "tests/openal/sequence/run.h"

enum property_flag {
    WHOLE = 1,     /* Its values are whole numbers. */
    READ_ONLY = 2, /* Setting it is a mistake. */
    /* It changes how fast sources play. An extreme value is undone before time passes, because each version
     * of OpenAL Soft has a top speed of its own. */
    CHANGES_SPEED = 4,
    OFFSET = 8,
    FOREIGN = 16, /* This kind of object does not have it. */
};

struct property {
    enum object_kind kind;
    ALenum name;
    const char *text;
    int count;
    float low, high; /* Ordinary values lie between these. */
    unsigned flags;
};

const struct property *find_property(enum object_kind kind, ALenum name);
const struct property *random_property(struct run *run, enum object_kind kind);
/* Whether the call's arity suits its property. */
bool has_right_arity(const struct call *call);

/* Makes the call that `call` describes on both sides. It fills in `function`. */
enum verdict access_property(struct run *run, struct call *call);
