/* The protocol's level, which is its version number, and the limits that the library and the daemon must
 * agree on. These are constants, for any thread. */
#pragma once

enum { PROTOCOL_LEVEL = 2 };

/* Each row is X(constant, key in the `limits` of the reply to hello, value, meaning). */
#define FIXED_LIMITS(X)                                                                       \
    X(MESSAGE_BYTES, "message_bytes", 1 << 20, "Bytes in one message")                        \
    X(NESTING, "nesting", 16, "Arrays and maps inside each other")                            \
    X(CLIENTS, "clients", 256, "Connections at once, and 8 more for foleyctl")                \
    X(HELLO_S, "hello_seconds", 5, "Seconds from connecting to `hello`")                      \
    X(VOICES, "voices", 16384, "Voices a client, real and virtual")                           \
    X(STREAMS, "streams", 128, "File streams among a client's voices")                        \
    X(RINGS, "rings", 128, "Fed streams of a client that have a shared ring")                 \
    X(RING_BYTES, "ring_bytes", 4 << 20, "Bytes in a shared ring")                            \
    X(QUEUED, "queued", 256, "Clips that have yet to finish in one queue of clips")           \
    X(CLIPS, "clips", 16384, "Clips and variation sets a client; as many may have a `limit`") \
    X(CURVES, "curves", 1024, "Curves a client")                                              \
    X(CURVE_POINTS, "curve_points", 256, "Points in a curve")                                 \
    X(VARIATIONS, "variations", 64, "Clips in a variation set")                               \
    X(CHANNELS, "channels", 64, "Channels a client")                                          \
    X(EFFECTS, "effects", 16, "Effect slots a client")                                        \
    X(SENDS, "sends", 4, "Entries in a voice's `sends`")                                      \
    X(LISTENERS, "listeners", 4, "Listeners a client")                                        \
    X(ZONES, "zones", 1024, "Reverb zones a client")                                          \
    X(DUCKS, "ducks", 16, "Ducking rules a client")                                           \
    X(SCHEDULED_FADES, "scheduled_fades", 16, "Scheduled fades waiting in one voice")         \
    X(METERED_VOICES, "metered_voices", 16, "Voices of a client whose levels are read")       \
    X(DESCRIPTORS, "descriptors", 256, "Descriptors that came before their messages")         \
    X(NAME_BYTES, "name_bytes", 127, "Bytes kept of a name; the rest is cut")

enum {
#define X(constant, key, value, meaning) LIMIT_##constant = (value),
    FIXED_LIMITS(X)
#undef X
};

enum {
    NAME_SIZE = LIMIT_NAME_BYTES + 1,
    RESERVED_CONNECTIONS = 8, /* extra connections for foleyctl, when all the ordinary ones are taken */
    MAX_CONNECTIONS = LIMIT_CLIENTS + RESERVED_CONNECTIONS,
    MAX_LOADS_AT_ONCE = 4096, /* the most loads that one client may have unanswered */
    MAX_SPEAKERS = 8,         /* the most channels that a clip or the output may have */
    MIN_RATE = 1000,
    MAX_RATE = 384000,
    MAX_CLIENT_DUCKS = 16, /* the most rules by which the operator lets one client duck another */
};
