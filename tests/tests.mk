# make check                    builds and runs every test of one variant
# make check ONLY=scene/        only the programs that have this in their path; the next four take ONLY too
# make check VARIANT=asan       the same under ASan and UBSan
# make check-threads            every test that starts the daemon or a thread, under TSan
# make check-new-openal         the audio tests on OpenAL Soft 1.25
# make check-ffmpeg             the decoder's tests again, with ffmpeg as one more encoder and as the oracle
# make check-release            this tree's library and daemon against those of release 0.1.0
# make check-csharp             the C# binding on .NET and Mono; see client-lib/csharp.mk
# make check-distros            the README's two commands in chroots of Debian 12 and 13; ONLY=13-pipewire picks
# make check-games              real games and tools, with and without Foley; see tests/games.mk
# make check-restarts           hundreds of restarts, judged at the sinks of PipeWire and PulseAudio; ONLY=loaded picks
# make test-systemd             the shipped units under real systemd, in a QEMU guest
# make fuzz                     each fuzzer for FUZZ_SECONDS; fuzz-briefly is the short, seeded run
# make soak, make bench         see docs/performance.md, whose chart the second draws
# make fixtures                 records the protocol and the ABI, after an addition
# make setup-checks             installs what lint, fuzz and check-ffmpeg need; setup-bench and setup-systemd likewise
#
# Each NAME_test.c under tests/ is one program. The folders mirror the source: daemon/scene/ranking.c is tested by
# tests/daemon/scene/ranking_test.c, and client-lib/src/api/play.c by tests/client-lib/api/play_test.c. Tests of the whole
# system have folders of their own, such as restart, sound_servers and release. tests/support is what they all share.
#
# LINK_NAME_test holds more flags for the linker, for example to wrap functions. It applies to each program of that
# name, whatever its folder.

TEST_SOURCES := $(sort $(shell find tests -name '*_test.c'))
TESTS := $(patsubst %.c,$(B)/%,$(foreach t,$(TEST_SOURCES),$(if $(findstring $(or $(ONLY),_test),$(t)),$(t))))
SUPPORT := $(call objects,tests/support/*.c)
TEST_LIBS = $(call libs,$(DAEMON_PACKAGES) $(FOLEYCTL_PACKAGES) vorbisenc cmocka)

.PHONY: test check check-threads check-threads-run check-new-openal test-systemd fuzzers fuzz fuzz-briefly fuzz-run soak bench
.PHONY: fixtures check-restarts check-ffmpeg check-release check-distros setup-checks setup-bench setup-systemd

# The sound servers and other programs that set-up has unpacked instead of installing.
check check-threads-run check-new-openal check-ffmpeg check-release check-restarts bench soak: \
	export PATH := $(CURDIR)/build/private/bin:$(PATH)

$(B)/obj/tests/%.o: WARNINGS := -Wall -Wextra $(if $(WERROR),-Werror)
# Under a sanitizer, the tests' own code compiles a third faster like this.
$(B)/obj/tests/%_test.o: FLAGS_$(VARIANT) += $(if $(VARIANT),-Og -g1)
$(B)/obj/tests/%.o: CPPFLAGS += -DBUILD_DIR='"$(B)"'

# The library and the daemon use some of the same names, so tests see only the library's public ones and its view.
LIBRARY_VIEW := $(B)/obj/tests/support/library_view.o
$(B)/obj/viewed_library.o: $(LIBRARY) $(LIBRARY_VIEW)
	@$(LD) -r $^ -o $@
	@$(OBJCOPY) --wildcard --keep-global-symbol='foley_*' --keep-global-symbol='library_*' $@

$(B)/obj/everything.a: $(filter-out %/main.o $(LIBRARY_VIEW),$(DAEMON) $(FOLEYCTL) $(PROTOCOL) $(SUPPORT)) \
		$(B)/obj/viewed_library.o
	@rm -f $@ && $(AR) rcsTP $@ $^

$(B)/tests/%: $(B)/obj/tests/%.o $(B)/obj/everything.a
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) $^ $(LINK_$(@F)) $(TEST_LIBS) -o $@

LINK_simulation_test := -Wl,--wrap=socket_send,--wrap=ppoll,--wrap=clock_gettime
LINK_simulation_test += -Wl,--wrap=decoder_process_start,--wrap=decoder_process_send,--wrap=decoder_process_send_input
LINK_allocation_test := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=strdup,--wrap=ppoll
LINK_allocation_test += -Wl,--wrap=socket_send
LINK_openal_allocation_test := -Wl,--wrap=alSourceQueueBuffers,--wrap=alSourcePlayv,--wrap=alSourcei,--wrap=alBufferData
LINK_openal_allocation_test += -Wl,--wrap=engine_run_pending,--wrap=ppoll
LINK_thread_test := -lgc
DECODE_FUZZERS := chunks ogg tags decoder
FUZZERS := daemon frames library replies config state $(DECODE_FUZZERS)
$(foreach name,$(FUZZERS),$(eval LINK_$(name)_fuzz := -fsanitize=fuzzer))
LINK_library_fuzz += -Wl,--wrap=socket_connect_any
LINK_replies_fuzz += -Wl,--wrap=decoder_process_start,--wrap=decoder_process_send,--wrap=decoder_process_send_input
LINK_replies_fuzz += -Wl,--wrap=pcm_read,--wrap=ring_read
LINK_daemon_fuzz += -Wl,--wrap=engine_submit
LINK_frames_fuzz += -Wl,--wrap=engine_submit

check: all $(B)/reference $(TESTS)
	@tests/run.sh $(TESTS)

test: | $(AFTER_SETUP)
	@$(MAKE) --no-print-directory check
	@$(MAKE) --no-print-directory check VARIANT=asan

# TSan runs every program but these:
# - Those in docs, lint, systemd and protocol/base start neither the daemon nor a thread. Nor do those in daemon/decode,
#   apart from the two that are named below.
# - Those in install build or link the library as it is shipped, with no sanitizer.
# A single test that cannot run under TSan skips itself, with the reason beside it.
UNTHREADED_FOLDERS := docs lint systemd protocol/base daemon/decode install
THREADED_TESTS := $(filter-out $(UNTHREADED_FOLDERS:%=$(B)/tests/%/%),$(TESTS)) \
	$(filter %/loaded_and_streamed_test %/real_files_test,$(TESTS))

check-threads:
	@$(MAKE) --no-print-directory check-threads-run VARIANT=tsan

check-threads-run: all $(B)/reference $(THREADED_TESTS)
	@tests/threads.sh $(B)/races $(THREADED_TESTS)

# These programs judge rendered samples or play on a device, so the version of OpenAL can change their results.
OPENAL_FOLDERS := client-lib openal sound_servers $(addprefix daemon/,control engine mixer scene)
OPENAL_PROGRAMS := openal_allocation output restart loaded_and_streamed real_files file_stream streams
OPENAL_TESTS := $(filter $(OPENAL_FOLDERS:%=$(B)/tests/%/%) $(OPENAL_PROGRAMS:%=\%/%_test),$(TESTS))

check-new-openal: all $(OPENAL_TESTS)
	@tests/new_openal.sh tests/run.sh $(OPENAL_TESTS)

check-ffmpeg: $(filter-out $(OPENAL_TESTS),$(filter $(B)/tests/daemon/decode/%,$(TESTS)))
	@FOLEY_FFMPEG=1 tests/run.sh $^

check-release: all $(B)/tests/release/old_daemon_test
	+@tests/last_release.sh $(B)

$(B)/single_card.so: tests/sound_servers/single_card.c
	@$(CC) -shared -fPIC -DPIC $< -lasound -o $@

$(B)/tests/sound_servers/line_up_test $(B)/tests/sound_servers/restart_proof: | $(B)/single_card.so

check-restarts: all $(B)/tests/sound_servers/restart_proof
	@$(B)/tests/sound_servers/restart_proof '*$(ONLY)*'

check-distros:
	@tests/setup.sh distros
	@tests/distros.sh $(ONLY)

test-systemd: all man
	@tests/systemd/guest.sh $(B)

FUZZ_SECONDS ?= 600
MAKE_FUZZ = $(MAKE) --no-print-directory VARIANT=fuzz CC=clang WERROR=
FUZZ = $(MAKE_FUZZ) fuzz-run

fuzzers:
	+@$(MAKE_FUZZ) $(FUZZERS:%=build/fuzz/tests/fuzz/%_fuzz) build/fuzz/tests/fuzz/seeds

fuzz:
	+@$(FUZZ) FUZZ_FLAGS=-max_total_time=$(FUZZ_SECONDS)

# This fuzzer is slow, because it starts threads for each input.
BRIEF_RUNS_replies := 2000
# And this one makes new shared memory for each.
BRIEF_RUNS_frames := 2000
# These two play out whole conversations.
BRIEF_RUNS_daemon := 5000
BRIEF_RUNS_library := 5000

fuzz-briefly:
	@rm -rf build/fuzz/corpus
	+@$(FUZZ) FUZZ_FLAGS='-seed=1 -runs=$$(or $$(BRIEF_RUNS_$$*),20000)'

fuzz-run: $(FUZZERS:%=fuzz-run-%)

# Each makes the folder of seeds and the dictionary for one fuzzer.
fuzz-seeds-daemon fuzz-seeds-frames fuzz-seeds-library: fuzz-seeds-%: $(B)/tests/fuzz/seeds
	@mkdir -p $(B)/corpus/$*
	@$< $(B)/corpus/$* <tests/fuzz/$*.seeds

fuzz-seeds-config fuzz-seeds-state: fuzz-seeds-%:
	@install -D -m 644 tests/fuzz/$*.seeds $(B)/corpus/$*/seed
	@grep -oE '[a-z]+' tests/fuzz/$*.seeds | sort -u | sed 's/.*/"&"/' >$(B)/corpus/$*.dict

$(DECODE_FUZZERS:%=fuzz-seeds-%): fuzz-seeds-%: | $(AFTER_SETUP)
	@tests/fuzz/decode_seeds.sh $* $(B)/corpus/$*

fuzz-seeds-replies:
	@tests/fuzz/reply_seeds.sh $(B)/corpus/replies

fuzz-run-%: $(B)/tests/fuzz/%_fuzz fuzz-seeds-%
	@ALSOFT_CONF=/dev/null $< $(FUZZ_FLAGS) -max_len=4096 -timeout=20 -dict=$(B)/corpus/$*.dict -artifact_prefix=$(B)/ \
		$(B)/corpus/$* >$(B)/$*.log 2>&1 || { tail -60 $(B)/$*.log; exit 1; }
	@echo "ok    fuzzing the $*: $$(grep '^Done' $(B)/$*.log)"

soak: all $(B)/tests/soak/soak
	@$(B)/tests/soak/soak

# The benchmarks get the library laid out as it is shipped, with its own copy of the protocol's code.
$(B)/obj/bench_library.o: $(LIBRARY) $(LIBRARY_VIEW) $(B)/obj/protocol.a $(FRAME_ORDER)
	@$(MERGE_LIBRARY)
	@$(OBJCOPY) --wildcard --keep-global-symbol='foley_*' --keep-global-symbol='library_*' $@

$(B)/bench: $(call objects,tests/bench/*.c) $(B)/obj/bench_library.o $(B)/obj/everything.a
	@echo "  LINK  $@"
	@$(LINK) $^ $(TEST_LIBS) $(call libs,libpulse) -o $@

# The chart is drawn even if one benchmark has failed, so that the others' results are not lost.
bench: all $(B)/bench
	@FOLEY_BENCH_RESULTS=$(B)/bench.tsv $(B)/bench $(ONLY); status=$$?; \
		tests/bench/chart.py $(B)/bench.tsv docs/performance.tsv docs/performance.svg && exit $$status

fixtures: all $(B)/reference
	tests/release/describe_release.sh $(B) >$(B)/release.now
	grep -vxFf tests/release/release.fixture $(B)/release.now >$(B)/release.added || true
	cat $(B)/release.added >>tests/release/release.fixture

setup-checks setup-bench setup-systemd: setup-%: | $(filter setup,$(MAKECMDGOALS))
	@tests/setup.sh $*
