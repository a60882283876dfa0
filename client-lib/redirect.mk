# The auditors through which "foleyctl run" gives a program Foley's OpenAL; see redirect/audit.h.
#
# They have no C library, so they take none of the user's flags and no sanitizer, and the 32-bit one needs no 32-bit
# packages. On x86 the loader picks one by ${PLATFORM}, which is its name for the processor.

BUILD_AUDITOR = $(CC) -std=c11 -I. $(WARNINGS) -O1 -fPIC -fvisibility=hidden -ffreestanding -fno-stack-protector \
	-shared -nostdlib -Wl,-z,defs
AUDITOR_HEADERS := client-lib/redirect/audit.h protocol/base/saved_environment.h

ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null || echo "$$(uname -m)-")),)
AUDITORS := $(patsubst %,$(B)/foley/redirect-%.so,x86_64 haswell xeon_phi)
AUDITORS_32 := $(patsubst %,$(B)/foley/redirect-%.so,i586 i686)
else
AUDITORS := $(B)/foley/redirect.so
endif

all: $(AUDITORS) $(AUDITORS_32)

$(AUDITORS): client-lib/redirect/redirect.c $(AUDITOR_HEADERS) | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(BUILD_AUDITOR) $< -o $@

$(AUDITORS_32): client-lib/redirect/step_aside.c $(AUDITOR_HEADERS) | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(BUILD_AUDITOR) -m32 $< -o $@
