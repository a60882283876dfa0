# make            builds build/foleyd, build/foleyctl, build/libfoley.{so,a} and the examples
# make setup      gets the Debian packages for building and testing; "make setup demo" gets only those for building
# make demo       plays the demo; SCENES="music zones" picks some of its scenes
# make test       runs the tests, plain and under sanitizers; tests/tests.mk has the other test targets
# make lint       checks format and runs the linters; "make format" rewrites, "make lint-includes" checks only the layers
# make install    and its kin are in systemd/install.mk

VERSION := 0.2.0
SOVERSION := 0

# A variant is the same tree built with other flags, in a folder of its own.
VARIANT ?=
B := build$(if $(VARIANT),/$(VARIANT))
FLAGS_asan := -O1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
# To clang, the C library's NAN and INFINITY are floats that must not widen unasked. It also faults PipeWire's macros.
FLAGS_fuzz := $(FLAGS_asan) -fsanitize=fuzzer-no-link -Wno-double-promotion -Wno-gnu
FLAGS_tsan := -O1 -fsanitize=thread

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings $(if $(WERROR),-Werror)

# These ask pkg-config only when a recipe runs, so that "make setup test" sees what setup has just installed.
MSGPACK = $(shell $(PKG_CONFIG) --exists msgpack-c && echo msgpack-c || echo msgpack)
SYSTEMD = $(shell $(PKG_CONFIG) --exists libsystemd && echo libsystemd)
# "make PIPEWIRE=" leaves out the PipeWire back end, as does a system without its library.
PIPEWIRE = $(shell $(PKG_CONFIG) --exists "libpipewire-0.3 >= 0.3.50" && echo libpipewire-0.3)
# Without libpulse, OpenAL still plays on PulseAudio, but a change of device is noticed late.
PULSE = $(shell $(PKG_CONFIG) --exists libpulse && echo libpulse)
DECODE_PACKAGES = sndfile flac libmpg123 ogg opusfile vorbis vorbisfile samplerate
DAEMON_PACKAGES = openal libuv libseccomp libebur128 $(DECODE_PACKAGES) inih $(MSGPACK) $(SYSTEMD) $(PIPEWIRE) $(PULSE)
FOLEYCTL_PACKAGES = jansson ncursesw sndfile $(MSGPACK)
libs = $(shell $(PKG_CONFIG) --libs $(1)) -lm
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := $(if $(SYSTEMD),-DHAVE_SYSTEMD) $(if $(PIPEWIRE),-DHAVE_PIPEWIRE) \
	$(if $(PULSE),-DHAVE_PULSE) $(patsubst -I%,-isystem %, \
	$(shell $(PKG_CONFIG) --cflags-only-I $(DAEMON_PACKAGES) $(FOLEYCTL_PACKAGES))))$(PACKAGE_CFLAGS)

SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DFOLEY_RELEASE='"$(VERSION)"' \
	-I. -Iclient-lib/include $(PACKAGE_CFLAGS)
# The two math flags let loops over voices and samples vectorise; neither changes a result.
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(WARNINGS) -pthread -fPIC -fvisibility=hidden \
	-ftree-vectorize -fno-math-errno -fno-trapping-math $(CFLAGS) $(FLAGS_$(VARIANT))
LINK = $(CC) -pthread $(CFLAGS) $(FLAGS_$(VARIANT)) $(LDFLAGS) -Wl,--as-needed

objects = $(patsubst %.c,$(B)/obj/%.o,$(wildcard $(1)))
PROTOCOL := $(call objects,protocol/*/*.c)
LIBRARY := $(call objects,client-lib/src/*/*.c client-lib/src/*/*/*.c)
FOLEYCTL := $(call objects,client-lib/foleyctl/*.c)
DAEMON := $(call objects,daemon/*/*.c daemon/*/*/*.c)
EXAMPLES := $(patsubst client-lib/%.c,$(B)/%,$(wildcard client-lib/examples/*.c))

.PHONY: all setup demo lint lint-includes format clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(B)/foleyd $(B)/foleyctl $(B)/libfoley.so $(B)/libfoley.a $(EXAMPLES)

# Set-up leaves out what the tests need when the other goals only build.
OTHER_GOALS := $(filter-out setup clean,$(MAKECMDGOALS))
TESTING := $(if $(OTHER_GOALS),$(filter-out all demo man install dist deb nupkg,$(OTHER_GOALS)),yes)

setup:
	@tests/setup.sh build $(if $(TESTING),test) $(filter deb,$(OTHER_GOALS))

# Even with -j, nothing is compiled until setup is done.
AFTER_SETUP := $(filter setup setup-%,$(MAKECMDGOALS))

$(B)/obj/%.o: %.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

$(B)/foleyd: $(DAEMON) $(PROTOCOL)
	@echo "  LINK  $@"
	@$(LINK) $^ $(call libs,$(DAEMON_PACKAGES)) -o $@

$(B)/foleyctl: $(FOLEYCTL) $(LIBRARY) $(PROTOCOL)
	@echo "  LINK  $@"
	@$(LINK) $^ $(call libs,$(FOLEYCTL_PACKAGES)) -o $@

# From an archive, the linker takes only the parts of the protocol that the library uses.
$(B)/obj/protocol.a: $(PROTOCOL)
	@rm -f $@ && $(AR) rcs $@ $^

# The whole library as one object, which holds msgpack-c and needs only the C library. Every name but the public
# ones is made local, so that none can clash with a game's own. A static link would need -lm for any function of
# libm, so the library calls none: it has MIN, MAX and protocol/base/rounding.h, and the link of libfoley.so checks that.
FRAME_ORDER := client-lib/frame_order.ld
$(LIBRARY) $(PROTOCOL): SOURCE_FLAGS += -ffunction-sections -fno-plt
MERGE_LIBRARY = $(CC) -r -nostdlib -T $(FRAME_ORDER) $(filter-out $(FRAME_ORDER),$^) \
	-Wl,-Bstatic $(shell $(PKG_CONFIG) --libs $(MSGPACK)) -o $@
$(B)/obj/libfoley.o: $(LIBRARY) $(B)/obj/protocol.a $(FRAME_ORDER)
	@$(MERGE_LIBRARY)
	@$(OBJCOPY) --localize-hidden --wildcard --keep-global-symbol='foley_*' $@

$(B)/libfoley.so: $(B)/obj/libfoley.o client-lib/libfoley.map
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,-soname,libfoley.so.$(SOVERSION),--version-script=client-lib/libfoley.map \
		$(if $(VARIANT),,-z defs) $< -o $@.$(VERSION)
	@ln -sf libfoley.so.$(VERSION) $@.$(SOVERSION)
	@ln -sf libfoley.so.$(SOVERSION) $@

$(B)/libfoley.a: $(B)/obj/libfoley.o
	@echo "  AR    $@"
	@rm -f $@ && $(AR) rcs $@ $<

$(B)/examples/%: $(B)/obj/client-lib/examples/%.o $(B)/libfoley.a
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) $^ -lm -o $@

demo: all
	@client-lib/examples/demo.sh $(B) $(SCENES)

C_FILES = $(shell find protocol client-lib daemon tests docs -name '*.[ch]')

lint: lint-includes $(patsubst %.c,$(B)/tidy/%.ok,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck .ci/run systemd/deb/* $(shell find client-lib tests docs -name '*.sh') --shell=bash client-lib/*/*.bash
	flake8 --max-line-length=110 client-lib/examples tests/bench tests/csharp tests/games tests/lint tests/sound_servers
	mypy --strict --ignore-missing-imports --cache-dir=$(B)/mypy client-lib/examples/*.py tests/bench/*.py tests/csharp/*.py tests/lint/*.py

lint-includes: | $(AFTER_SETUP)
	tests/lint/includes.py

# The analyzer gives up on a function after this many steps. Its default of 225,000 takes three times as long.
# The tests get fewer still, to keep the whole check short.
ANALYZER_STEPS = $(if $(filter tests/%,$<),10000,40000)
ANALYZER_DEPTH = -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS)

$(B)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo "  TIDY  $<"
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) -DBUILD_DIR='"$(B)"' -fno-caret-diagnostics $(ANALYZER_DEPTH)
	@touch $@

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf build

include client-lib/openal/openal.mk $(wildcard */*.mk)
-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)
