# make check                    builds and runs every test of one variant; ONLY=word picks programs by name
# make check VARIANT=asan       the same under ASan and UBSan
#
# Each tests/*/NAME_test.c is one program. It may set LINK_NAME_test to wrap functions at link time.

TEST_SOURCES := $(wildcard tests/*/*_test.c)
TESTS := $(patsubst %.c,$(B)/%,$(foreach t,$(TEST_SOURCES),$(if $(findstring $(or $(ONLY),_test),$(t)),$(t))))
SUPPORT := $(call objects,tests/support/*.c)

.PHONY: test check

$(B)/obj/tests/%.o: WARNINGS := -Wall -Wextra $(if $(WERROR),-Werror)
$(B)/obj/tests/%.o: CPPFLAGS += -DBUILD_DIR='"$(B)"'

$(B)/obj/everything.a: $(filter-out %/main.o,$(DAEMON) $(FOLEYCTL)) $(LIBRARY) $(PROTOCOL) $(SUPPORT)
	@rm -f $@ && $(AR) rcsTP $@ $^

$(B)/tests/%: $(B)/obj/tests/%.o $(B)/obj/everything.a
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) $^ $(LINK_$(@F)) $(call libs,$(DAEMON_PACKAGES) $(FOLEYCTL_PACKAGES) vorbisenc cmocka) -o $@

check: all $(TESTS)
	@tests/run.sh $(TESTS)

test: | $(AFTER_SETUP)
	@$(MAKE) --no-print-directory check
	@$(MAKE) --no-print-directory check VARIANT=asan

LINK_simulation_test := -Wl,--wrap=socket_send,--wrap=ppoll,--wrap=clock_gettime
LINK_allocation_test := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=strdup,--wrap=ppoll
