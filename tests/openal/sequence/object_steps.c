#include "tests/openal/sequence/steps.h"
#include "tests/openal/sequence/timing.h"

#include <sys/param.h>

struct format {
    const char *text;
    ALenum name;
    int frame_bytes;
};

#define NAMED(name) #name, name

static const struct format formats[] = {
    {NAMED(AL_FORMAT_MONO16), 2},          {NAMED(AL_FORMAT_STEREO16), 4},
    {NAMED(AL_FORMAT_MONO8), 1},           {NAMED(AL_FORMAT_STEREO8), 2},
    {NAMED(AL_FORMAT_MONO_FLOAT32), 4},    {NAMED(AL_FORMAT_STEREO_FLOAT32), 8},
    {NAMED(AL_FORMAT_QUAD8), 4},           {NAMED(AL_FORMAT_QUAD16), 8},
    {NAMED(AL_FORMAT_QUAD32), 16},         {NAMED(AL_FORMAT_REAR16), 4},
    {NAMED(AL_FORMAT_51CHN8), 6},          {NAMED(AL_FORMAT_51CHN16), 12},
    {NAMED(AL_FORMAT_51CHN32), 24},        {NAMED(AL_FORMAT_61CHN16), 14},
    {NAMED(AL_FORMAT_71CHN16), 16},        {NAMED(AL_FORMAT_71CHN32), 32},
    {NAMED(AL_FORMAT_MONO_DOUBLE_EXT), 8}, {NAMED(AL_FORMAT_STEREO_MULAW_EXT), 2},
    {NAMED(AL_FORMAT_MONO_ALAW_EXT), 1},   {NAMED(AL_GAIN), 1}};

enum { LEAST_FRAMES = 300, MOST_FRAMES = 7300, MOST_FRAME_BYTES = 32 };

static const char zeros[MOST_FRAMES * MOST_FRAME_BYTES];

static ALuint *table_of(struct side *side, enum object_kind kind)
{
    return kind == OF_SOURCE ? side->sources : side->buffers;
}

/* Each side may give out a deleted name again, at a time of its own. An index that still holds that name
 * would then be valid on one side only. */
static void take_name(struct run *run, enum object_kind kind, int object, const ALuint names[SIDES])
{
    struct side *real = &run->sides[REAL], *ours = &run->sides[DROP_IN];
    for (int other = 0; other < (kind == OF_SOURCE ? SOURCES : BUFFERS); other++) {
        bool exists = kind == OF_SOURCE ? source_exists(run, other) : buffer_exists(run, other);
        bool was_stale = !exists || table_of(real, kind)[other] == names[REAL];
        if (was_stale && (exists || table_of(ours, kind)[other] == names[DROP_IN]))
            table_of(real, kind)[other] = table_of(ours, kind)[other] = UNKNOWN_NAME;
    }
    table_of(real, kind)[object] = names[REAL];
    table_of(ours, kind)[object] = names[DROP_IN];
}

void renew_source(struct run *run, int source)
{
    ALuint names[SIDES] = {0};
    if (source >= SOURCES)
        return;
    if (source_exists(run, source))
        ALIKE(run, al->alDeleteSources(1, &side->sources[source]), "alDeleteSources(s%d)", source);
    if (ALIKE(run, al->alGenSources(1, &names[side - run->sides]), "alGenSources(s%d)", source) == ACCEPTED)
        take_name(run, OF_SOURCE, source, names);
    run->lists[source].count = 0;
}

static void upload(struct run *run, struct call *call, const struct format *format, int size, int rate)
{
    call->function = "alBufferData";
    call->kind = OF_BUFFER;
    call->values[0] = size, call->values[1] = rate;
    ON_BOTH(run, call,
            al->alBufferData(side->buffers[call->object], format->name, call->null_pointer ? NULL : zeros,
                             size, rate),
            "alBufferData(b%d, %s, %s, %d, %d)", call->object, format->text,
            call->null_pointer ? "NULL" : "data", size, rate);
}

static void generate_buffer(struct run *run, int buffer)
{
    ALuint names[SIDES] = {0};
    if (ALIKE(run, al->alGenBuffers(1, &names[side - run->sides]), "alGenBuffers(b%d)", buffer) == ACCEPTED)
        take_name(run, OF_BUFFER, buffer, names);
}

/* Most buffers have this format, so that most can join one queue. */
void add_buffer(struct run *run, int buffer)
{
    generate_buffer(run, buffer);
    upload(run, &(struct call){.object = buffer}, formats, 2 * (700 + 731 * buffer), 22050);
}

void generate_names(struct run *run)
{
    int source = random_below(run, SOURCES), buffer = random_below(run, BUFFERS);
    if (!source_exists(run, source))
        renew_source(run, source);
    bool stays_empty = one_in(run, 4);
    if (!buffer_exists(run, buffer))
        (stays_empty ? generate_buffer : add_buffer)(run, buffer);

    struct call call = {.function = "alGen", .kind = random_below(run, 2), .null_pointer = one_in(run, 2)};
    call.count = random_below(run, call.null_pointer ? 3 : 2) - 1;
    ALuint name;
    ON_BOTH(run, &call,
            (call.kind == OF_SOURCE ? al->alGenSources : al->alGenBuffers)(call.count,
                                                                           call.null_pointer ? NULL : &name),
            "alGen%s(%d, %s)", call.kind == OF_SOURCE ? "Sources" : "Buffers", call.count,
            call.null_pointer ? "NULL" : "names");
}

/* A list of up to `most` names. Now and then it is empty, has a negative length, or is NULL. */
static struct call random_list(struct run *run, const char *function, enum object_kind kind, int most)
{
    struct call call = {.function = function, .kind = kind};
    call.count = one_in(run, 12) ? -random_below(run, 2) : 1 + random_below(run, most);
    call.null_pointer = one_in(run, 30);
    call.mistakes = (call.count < 0) + call.null_pointer;
    for (int i = 0; i < call.count; i++) {
        call.names[i] = kind == OF_SOURCE ? random_source(run) : random_buffer(run);
        call.mistakes +=
            kind == OF_SOURCE ? !source_exists(run, call.names[i]) : !buffer_exists(run, call.names[i]);
    }
    return call;
}

static const ALuint *names_of(struct side *side, const struct call *call, ALuint names[MOST_VALUES])
{
    for (int i = 0; i < call->count; i++)
        names[i] = table_of(side, call->kind)[call->names[i]];
    return call->null_pointer ? NULL : names;
}

static const char *list_text(const struct call *call, char text[64])
{
    int length = sprintf(text, "%d,%s", call->count, call->null_pointer ? " NULL" : "");
    for (int i = 0; !call->null_pointer && i < call->count; i++)
        length += sprintf(text + length, " %c%d", call->kind == OF_SOURCE ? 's' : 'b', call->names[i]);
    return text;
}

#define NAMES(call) names_of(side, &(call), (ALuint[MOST_VALUES]){0})
#define LIST_TEXT(call) list_text(&(call), (char[64]){0})

void delete_names(struct run *run)
{
    bool sources = one_in(run, 3);
    struct call call =
        random_list(run, sources ? "alDeleteSources" : "alDeleteBuffers", sources ? OF_SOURCE : OF_BUFFER, 2);
    call.mistakes += !sources && call.count > 1; /* Another of them may be in use. */
    ON_BOTH(run, &call, (sources ? al->alDeleteSources : al->alDeleteBuffers)(call.count, NAMES(call)),
            "%s(%s)", call.function, LIST_TEXT(call));
    for (int source = 0; source < SOURCES; source++)
        if (!source_exists(run, source))
            run->lists[source].count = 0;
}

void check_names(struct run *run)
{
    int source = random_source(run), buffer = random_buffer(run);
    ALIKE(run, answer_with(side, al->alIsSource(side->sources[source])), "alIsSource(s%d)", source);
    ALIKE(run, answer_with(side, al->alIsBuffer(side->buffers[buffer])), "alIsBuffer(b%d)", buffer);
}

void fill_buffer(struct run *run)
{
    static const int rates[] = {8000, 11025, 22050, 44100, 48000, 96000, 0, -1};
    struct call call = {.object = random_buffer(run), .null_pointer = one_in(run, 20)};
    bool is_usual = one_in(run, 2) || call.object < BUFFERS - 2;
    const struct format *format = is_usual ? formats : &RANDOM_ITEM(run, formats);
    int rate = is_usual ? 22050 : RANDOM_ITEM(run, rates);
    int frames = one_in(run, 10) ? random_below(run, 3) - 1
                                 : LEAST_FRAMES + random_below(run, MOST_FRAMES - LEAST_FRAMES);
    int size = frames * format->frame_bytes + one_in(run, 15);

    call.mistakes = !buffer_exists(run, call.object) + (rate <= 0) +
                    (size < 0 || size % format->frame_bytes) + (format->name == AL_GAIN);
    upload(run, &call, format, size, rate);
}

static void attach(struct run *run, int source, int buffer)
{
    struct call call = {.function = "attach", .object = source, .count = 1, .names = {buffer}};
    int state = real_source_value(run, source, AL_SOURCE_STATE);
    call.mistakes =
        (state != AL_INITIAL && state != AL_STOPPED) + (buffer != NULL_BUFFER && !buffer_exists(run, buffer));
    enum verdict verdict =
        ON_BOTH(run, &call, al->alSourcei(side->sources[source], AL_BUFFER, (ALint)side->buffers[buffer]),
                "alSourcei(s%d, AL_BUFFER, b%d)", source, buffer);
    if (verdict == ACCEPTED)
        run->lists[source] = (struct buffer_list){.count = buffer != NULL_BUFFER, .buffers = {buffer}};
    else if (verdict == EXCUSED)
        renew_source(run, source);
}

void attach_buffer(struct run *run)
{
    int source = random_source(run);
    attach(run, source, one_in(run, 3) ? NULL_BUFFER : random_buffer(run));
}

void get_attached_buffer(struct run *run)
{
    struct call call = {.function = "get attached", .object = random_source(run)};
    ON_BOTH(run, &call,
            answer_with(side, buffer_index(side, (ALuint)openal_source_int(al, side->sources[call.object],
                                                                           AL_BUFFER))),
            "alGetSourcei(s%d, AL_BUFFER)", call.object);
}

static void queue_some(struct run *run, int source)
{
    struct call call = random_list(run, "alSourceQueueBuffers", OF_BUFFER, 4);
    call.object = source;
    struct buffer_list *list = &run->lists[call.object];
    if (list->count + call.count > MOST_QUEUED)
        return;
    /* With a bad name, another buffer may also have the wrong format. */
    call.mistakes += !source_exists(run, call.object) + (call.mistakes && call.count > 1) +
                     (real_source_value(run, call.object, AL_SOURCE_TYPE) == AL_STATIC);
    enum verdict verdict =
        ON_BOTH(run, &call, al->alSourceQueueBuffers(side->sources[call.object], call.count, NAMES(call)),
                "alSourceQueueBuffers(s%d, %s)", call.object, LIST_TEXT(call));
    for (int i = 0; verdict == ACCEPTED && i < call.count; i++)
        list->buffers[list->count++] = call.names[i];
    if (verdict == EXCUSED)
        renew_source(run, call.object);
}

void queue_buffers(struct run *run)
{
    queue_some(run, random_source(run));
}

static void unqueue_on_side(struct side *side, const struct call *call)
{
    ALuint names[MOST_VALUES];
    for (int i = 0; i < MOST_VALUES; i++)
        names[i] = UNKNOWN_NAME;
    side->al->alSourceUnqueueBuffers(side->sources[call->object], call->count,
                                     call->null_pointer ? NULL : names);
    for (int i = 0; i < MOST_VALUES && names[i] != UNKNOWN_NAME; i++)
        answer_with(side, buffer_index(side, names[i]));
}

static void unqueue(struct run *run, int source, int count)
{
    struct call call = {.function = "alSourceUnqueueBuffers", .object = source, .count = count};
    call.null_pointer = one_in(run, 30);
    call.mistakes = !source_exists(run, call.object) + (call.count < 0) + call.null_pointer;
    enum verdict verdict =
        ON_BOTH(run, &call, unqueue_on_side(side, &call), "alSourceUnqueueBuffers(s%d, %d, %s)", call.object,
                call.count, call.null_pointer ? "NULL" : "names");
    struct buffer_list *list = &run->lists[call.object];
    if (verdict == ACCEPTED && call.count > 0) {
        list->count -= call.count;
        memmove(list->buffers, list->buffers + call.count, (size_t)list->count * sizeof *list->buffers);
    } else if (verdict == EXCUSED) {
        renew_source(run, call.object);
    }
}

void unqueue_buffers(struct run *run)
{
    int source = random_source(run);
    unqueue(run, source, random_below(run, 5) - 1);
}

enum change { PLAY, PAUSE, STOP, REWIND };

static const enum change likely_changes[] = {PLAY, PLAY, PLAY, PLAY, PLAY, PAUSE, STOP, REWIND};
static const char *const change_names[] = {"alSourcePlay", "alSourcePause", "alSourceStop", "alSourceRewind"};

static void change_source(struct run *run, int source, enum change change)
{
    ALIKE(run,
          ((LPALSOURCEPLAY[]){al->alSourcePlay, al->alSourcePause, al->alSourceStop,
                              al->alSourceRewind})[change](side->sources[source]),
          "%s(s%d)", change_names[change], source);
}

void change_state(struct run *run)
{
    int source = random_source(run);
    change_source(run, source, RANDOM_ITEM(run, likely_changes));
}

void change_states(struct run *run)
{
    enum change change = RANDOM_ITEM(run, likely_changes);
    struct call call = random_list(run, change_names[change], OF_SOURCE, 3);
    ON_BOTH(run, &call,
            ((LPALSOURCEPLAYV[]){al->alSourcePlayv, al->alSourcePausev, al->alSourceStopv,
                                 al->alSourceRewindv})[change](call.count, NAMES(call)),
            "%sv(%s)", call.function, LIST_TEXT(call));
}

/* Calls that are picked one by one seldom make a source play, so these two steps do as a game would. */
void start_sound(struct run *run)
{
    int source = random_below(run, SOURCES), buffer = random_below(run, BUFFERS);
    bool streams = one_in(run, 2), plays = !one_in(run, 5);
    if (!source_exists(run, source))
        renew_source(run, source);
    change_source(run, source, one_in(run, 2) ? STOP : REWIND);
    attach(run, source, streams ? NULL_BUFFER : buffer);
    for (int i = 0; streams && i < 2; i++)
        queue_some(run, source);
    if (plays)
        change_source(run, source, PLAY);
}

void refill_queue(struct run *run)
{
    int source = random_below(run, SOURCES);
    if (real_source_value(run, source, AL_SOURCE_TYPE) != AL_STREAMING)
        return;
    unqueue(run, source, MIN(real_source_value(run, source, AL_BUFFERS_PROCESSED), MOST_VALUES));
    queue_some(run, source);
    if (real_source_value(run, source, AL_SOURCE_STATE) == AL_STOPPED)
        change_source(run, source, PLAY);
}
