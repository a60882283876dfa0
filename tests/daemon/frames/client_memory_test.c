/* The shared memory as a raw client sees it, above all a client that misuses its own. */
#include "protocol/wire/shared_frames.h"
#include "protocol/wire/socket.h"
#include "tests/support/bystander.h"

#include <sys/mman.h>
#include <unistd.h>

static struct shared_frames *shared;

static json_t *call(const char *method, const char *args, int fd)
{
    session_send(&offender, true, method, rig_args(args), fd);
    json_t *result = session_result(&offender);
    rig.results = rig.results ? rig.results : json_array();
    if (result)
        json_array_append_new(rig.results, result);
    return result;
}

/* Connects the offender afresh, and returns the reply to its hello. */
static json_t *offer(int fd)
{
    session_close(&offender);
    assert_true(session_connect(&offender, NULL));
    offender.timeout_s = TIMEOUT_S;
    return call("hello", "{'name': 'offender', 'level': 2, 'events': true, 'fd': true}", fd);
}

static int make_memory(size_t bytes, int seals)
{
    int fd = -1;
    if (shared)
        munmap(shared, sizeof *shared);
    assert_non_null(shared = shared_memfd_make("test", bytes, seals, &fd));
    return fd;
}

/* The offender gets shared memory, and a voice with the id 1 that plays a constant level from 2 units ahead.
 */
static void share(void)
{
    int fd = make_memory(sizeof *shared, SIZE_SEALS);
    assert_true(flag_at(offer(fd), "shared"));
    assert_int_equal(fcntl(fd, F_ADD_SEALS, ALL_SEALS), 0);
    close(fd);
    assert_non_null(call("wake", "{}", -1));
    assert_non_null(
        call("clip", "{'clip': 1, 'data': '0 0 0 0 ', 'format': 's16', 'rate': 48000, 'channels': 1}", -1));
    assert_non_null(call("loop", "{'voice': 1, 'clip': 1, 'position': [0, 0, -2]}", -1));
    assert_non_null(call("sync", "{}", -1));
}

static struct buffer message_of(const char *method, const char *args)
{
    struct buffer message = {0};
    json_t *value = rig_args(args);
    pack_notification(&message, method);
    pack_json(&message, value);
    json_decref(value);
    keep(message.data);
    return message;
}

static void put(struct buffer message, uint32_t stated_size, uint32_t socket_bytes)
{
    struct shared_batch_header header = {stated_size, socket_bytes};
    uint32_t place = shared->batch_bytes_written;
    shared_batches_write(shared, place, &header, sizeof header);
    shared_batches_write(shared, place + (uint32_t)sizeof header, message.data, message.end);
    shared->batch_bytes_written = place + (uint32_t)(sizeof header + message.end);
}

static void fill_table(uint32_t frame, uint32_t count, float distance)
{
    struct shared_table *table = &shared->tables[frame % SHARED_TABLES];
    table->frame = frame;
    table->count = count;
    table->rows[0] = (struct motion){1, {0, 0, -distance}, {0, 0, 0}};
}

/* The message of the next `error` event. */
static const char *next_error(void)
{
    json_t *event = session_event(&offender, TIMEOUT_S);
    const char *message = formatted("%s", text_at(event, "1.message"));
    bool is_error = strcmp(text_at(event, "0"), "error") == 0;
    json_decref(event);
    return is_error || !event ? message : next_error();
}

TEST(memory_from_which_pages_could_be_taken_is_not_used_and_the_socket_serves_instead)
{
    start_bystander("");
    const struct {
        size_t bytes;
        int seals;
        const char *cause;
    } cases[] = {{sizeof *shared, F_SEAL_GROW, "seals"},
                 {sizeof *shared - 64, SIZE_SEALS, "exactly 295232 bytes"},
                 {sizeof *shared, ALL_SEALS, "for writing"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int fd = make_memory(cases[i].bytes, cases[i].seals);
        json_t *welcome = offer(fd);
        close(fd);
        assert_false(flag_at(welcome, "shared"));
        assert_contains(text_at(welcome, "shared_problem"), cases[i].cause);
    }
    assert_contains(text_at(offer(-1), "shared_problem"), "no descriptor");

    int fd = make_memory(sizeof *shared, SIZE_SEALS);
    assert_true(flag_at(offer(fd), "shared"));
    close(fd);
    assert_null(call("wake", "{}", -1));
    assert_contains(offender.fault.message, "F_SEAL_FUTURE_WRITE");
    assert_false(shared_frames_has_daemon(shared));
    assert_contains(text_at(call("batch", "{'messages': [], 'frame': 1}", -1), "errors.0.message"),
                    "no shared memory");
    close_offender();
}

static double last_level(void)
{
    struct samples output = rig_render(8 * BLOCK_S);
    return samples_at(output, output.frames - 1, LEFT);
}

TEST(table_and_ring_wait_for_the_socket_and_are_heard_with_it)
{
    rig_start_daemon("");
    assert_true(session_connect(&offender, NULL));
    share();
    double full = last_level();

    /* Frame 1 doubles the distance in its table, and the gain in a batch on the socket. Frame 2 is in the
     * ring. */
    fill_table(1, 1, 4);
    struct buffer first = message_of(
        "batch",
        formatted("{'messages': [['set', {'voice': 1, 'gain': 2}]], 'frame': 1, 'pad': '%2000s'}", ""));
    struct buffer second =
        message_of("batch", "{'messages': [['play', {'voice': 2, 'clip': 1, 'gain': 0}]]}");
    put(second, (uint32_t)second.end, (uint32_t)first.end);
    assert_non_null(call("wake", "{}", -1));
    socket_send(offender.fd, first.data, first.end - 1, NULL, 0);
    assert_near(last_level(), full, 1e-6);
    assert_int_equal(shared->frame_read + shared->batch_bytes_read, 0);

    socket_send(offender.fd, first.data + first.end - 1, 1, NULL, 0);
    assert_non_null(call("sync", "{}", -1));
    struct samples output = rig_render(8 * BLOCK_S);
    assert_near(samples_peak(output), full, 0.02 * full);
    assert_near(samples_at(output, output.frames - 1, LEFT), full, 0.02 * full);
    assert_int_equal(shared->frame_read, 1);
    assert_int_equal(shared->events_written, 1);
    assert_true(shared->events[0].kind == SHARED_ENDED && shared->events[0].ended.voice == 2);

    fill_table(2, 1, 8);
    assert_non_null(call("batch", "{'messages': [], 'frame': 2}", -1));
    assert_near(last_level(), full / 2, 0.02 * full);
    session_close(&offender);
    AWAIT(!shared_frames_has_daemon(shared));
}

TEST(bad_table_is_reported_and_moves_nothing)
{
    start_bystander("");
    share();
    const struct {
        uint32_t frame, count;
        float distance;
        const char *cause;
    } cases[] = {
        {4, 1, 1, "has the number 4"}, {1, UINT32_MAX, 1, "4294967295 rows"}, {1, 1, NAN, "position"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        fill_table(cases[i].frame, cases[i].count, cases[i].distance);
        assert_contains(text_at(call("batch", "{'messages': [], 'frame': 1}", -1), "errors.0.message"),
                        cases[i].cause);
    }
    /* With an impossible count of events read, the ring is full and `ended` takes the socket. */
    shared->events_read = 12345;
    assert_non_null(call("stop", "{'voice': 1}", -1));
    rig_render(0.05);
    assert_non_null(call("sync", "{}", -1));
    assert_string_equal(text_at(json_array_get(offender.events, json_array_size(offender.events) - 1), "0"),
                        "ended");
    close_offender();
}

TEST(damaged_ring_costs_only_its_own_client_the_connection)
{
    start_bystander("");
    struct buffer good = message_of("stop", "{'voice': 1}"), longer = good,
                  noise = {(char[]){0x20, 0x20}, 0, 2, 2, false};
    longer.end++;
    const struct {
        struct buffer message;
        uint32_t size, more_written;
        const char *cause;
    } cases[] = {{good, (uint32_t)good.end, SHARED_BATCH_BYTES, "count of written bytes"},
                 {good, UINT32_MAX, 0, "size is impossible"},
                 {good, 0, 0, "size is impossible"},
                 {good, (uint32_t)good.end - 1, 0, "does not have the size"},
                 {longer, (uint32_t)longer.end, 0, "does not have the size"},
                 {noise, 2, 0, "not MessagePack-RPC"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        share();
        put(cases[i].message, cases[i].size, 0);
        shared->batch_bytes_written += cases[i].more_written;
        session_send(&offender, false, "wake", NULL, -1);
        assert_contains(next_error(), cases[i].cause);
        AWAIT(!shared_frames_has_daemon(shared));
        check_bystander();
    }
    close_offender();
}

RUN_TESTS(RIGGED(memory_from_which_pages_could_be_taken_is_not_used_and_the_socket_serves_instead),
          RIGGED(table_and_ring_wait_for_the_socket_and_are_heard_with_it),
          RIGGED(bad_table_is_reported_and_moves_nothing),
          RIGGED(damaged_ring_costs_only_its_own_client_the_connection))
