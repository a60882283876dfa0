# The drop-in OpenAL library; docs/openal.md describes it. It has a folder of its own, so that a program finds it only
# through "foleyctl run".

OPENAL_DROP_IN := $(call objects,client-lib/openal/*/*.c) $(B)/obj/openal_enum_names.o

all: $(B)/foley/libopenal.so.1

# alGetEnumValue knows each whole number that OpenAL's headers name, except the limits and defaults of EFX and the
# markers of extensions, which have lower-case letters or are defined as 1.
$(B)/obj/openal_enum_names.c: client-lib/openal/openal.mk | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@{ echo '#include "client-lib/openal/api/enum_names.h"'; echo 'const struct enum_name enum_names[] = {'; \
	   $(CC) $(SOURCE_FLAGS) -E -dM client-lib/openal/base/openal.h | sort | \
	   sed -nE 's/^#define (ALC?_[A-Z0-9_]+ (0x[0-9A-Fa-f]+|0)|ALC?_TRUE 1)$$/\1/p' | sed -E 's/(.*) (.*)/{"\1", \2},/'; \
	   echo '{0, 0}};'; } >$@

$(B)/obj/openal_enum_names.o: $(B)/obj/openal_enum_names.c
	@$(COMPILE) -c $< -o $@

# -Bsymbolic keeps the library's calls inside it when another OpenAL is loaded too. With nodelete, dlclose cannot take
# the code away from under a context's thread.
$(B)/foley/libopenal.so.1: $(OPENAL_DROP_IN) $(B)/obj/libfoley.o $(B)/obj/protocol.a client-lib/openal/libopenal.map
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,-soname,libopenal.so.1,--version-script=client-lib/openal/libopenal.map,-Bsymbolic \
		-z nodelete $(if $(VARIANT),,-z defs) $(filter %.o %.a,$^) -lm -o $@
	@ln -sf libopenal.so.1 $(@D)/libopenal.so

# Capture and loopback devices go to the OpenAL that foleyd is built against.
%/system_openal.o %/system_openal.ok: SOURCE_FLAGS += -DSYSTEM_OPENAL_FOLDER='"$(SYSTEM_OPENAL_FOLDER)"'
SYSTEM_OPENAL_FOLDER = $(eval SYSTEM_OPENAL_FOLDER := $(shell $(PKG_CONFIG) --variable=libdir openal))$(SYSTEM_OPENAL_FOLDER)
