/* Shared rings as a raw client sees them, above all a client that misuses its own. */
#include "protocol/wire/shared_ring.h"
#include "tests/support/bystander.h"

#include <sys/mman.h>
#include <unistd.h>

enum { FRAMES = 4800 };
#define BYTES shared_ring_bytes(FRAMES, 1)

struct test_ring {
    int fd;
    struct shared_ring *shared;
};

static struct test_ring make_ring(size_t bytes, bool has_pages, int seals)
{
    int fd = memfd_create("ring", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    assert_int_equal(has_pages ? fallocate(fd, 0, 0, (off_t)bytes) : ftruncate(fd, (off_t)bytes), 0);
    struct test_ring ring = {fd, mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)};
    assert_int_equal(fcntl(fd, F_ADD_SEALS, seals), 0);
    return ring;
}

/* Returns the error's message, or "". */
static const char *offer(int voice, int fd, int frames)
{
    const char *args = formatted("{'voice': %d, 'format': 'f32', 'rate': 48000, 'channels': 1, 'live': true, "
                                 "'gain': 0.1, 'queue_frames': %d, 'ring': true, 'fd': true}",
                                 voice, frames);
    session_send(&offender, true, "stream", rig_args(args), fd);
    json_t *result = session_result(&offender);
    json_decref(result);
    return result ? "" : offender.fault.message;
}

static void make_daemon_look(void)
{
    json_decref(session_call(&offender, "feed", rig_args("{'voice': 1}")));
}

TEST(ring_from_which_pages_could_be_taken_is_refused)
{
    start_bystander("");
    const struct {
        size_t bytes;
        bool has_pages;
        int seals;
        const char *cause;
    } cases[] = {{BYTES, true, SHARED_RING_SEALS & ~F_SEAL_SHRINK, "seals"},
                 {BYTES, true, SHARED_RING_SEALS & ~F_SEAL_FUTURE_WRITE, "seals"},
                 {BYTES / 2, true, SHARED_RING_SEALS, "exactly 19264 bytes"},
                 {BYTES, false, SHARED_RING_SEALS, "holes"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct test_ring ring = make_ring(cases[i].bytes, cases[i].has_pages, cases[i].seals);
        assert_contains(offer(1, ring.fd, FRAMES), cases[i].cause);
        close(ring.fd);
    }
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_contains(offer(1, ends[0], FRAMES), "memfd");
    assert_contains(offer(1, ends[0], 0), "queue_frames");
    assert_contains(offer(1, -1, FRAMES), "no descriptor");
    close(ends[0]);
    close(ends[1]);
    close_offender();
}

TEST(scribbled_ring_harms_only_its_own_stream)
{
    start_bystander("");
    struct test_ring ring = make_ring(BYTES, true, SHARED_RING_SEALS);
    assert_string_equal(offer(1, ring.fd, FRAMES), "");
    assert_int_equal(ftruncate(ring.fd, 0), -1);
    assert_int_equal(fallocate(ring.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, 8192), -1);
    assert_int_equal(madvise(ring.shared, 8192, MADV_REMOVE), -1);
    close(ring.fd);

    const float poison[] = {NAN, INFINITY, 3e38f, INFINITY};
    for (int i = 0; i < FRAMES; i++)
        ring.shared->samples[i] = poison[i % 4];
    const uint32_t counts[] = {FRAMES + 1, UINT32_MAX, 1u << 31};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        ring.shared->written = counts[i];
        make_daemon_look();
        assert_near(samples_peak(rig_render(0.02)), 0.3 * CENTRED, 1e-3);
    }
    ring.shared->written = FRAMES;
    make_daemon_look();
    assert_near(samples_peak(rig_render(0.02)), 0.4 * CENTRED, 2e-3);
    ring.shared->written = 0;
    check_bystander();
    close_offender();
}

TEST(rings_count_toward_the_memory_quota_and_their_own_limit)
{
    const struct {
        const char *flags, *cause;
        int frames, accepted;
    } cases[] = {{"", "128 rings", FRAMES, LIMIT_RINGS}, {"--client-memory 4MiB", "memory", 10 * RATE, 2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        start_bystander(cases[i].flags);
        struct test_ring ring = make_ring(shared_ring_bytes(cases[i].frames, 1), true, SHARED_RING_SEALS);
        for (int voice = 1; voice <= cases[i].accepted; voice++)
            assert_string_equal(offer(voice, ring.fd, cases[i].frames), "");
        assert_contains(offer(1000, ring.fd, cases[i].frames), cases[i].cause);
        close(ring.fd);
        close_offender();
        AWAIT(!strstr(file_text(formatted("/proc/%d/maps", (int)rig.pid)), "memfd:ring"));
        rig_close_game(rig.games[0]);
        rig_outage(0);
    }
}

RUN_TESTS(RIGGED(ring_from_which_pages_could_be_taken_is_refused),
          RIGGED(scribbled_ring_harms_only_its_own_stream),
          RIGGED(rings_count_toward_the_memory_quota_and_their_own_limit))
