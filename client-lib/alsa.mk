# The ALSA plugin and its configuration, in the private folder that "foleyctl run" points a program at.

ALSA_PLUGIN := $(B)/foley/libasound_module_pcm_foley.so

all: $(ALSA_PLUGIN) $(B)/foley/alsa.conf

$(ALSA_PLUGIN): $(call objects,client-lib/alsa/*.c) $(B)/obj/libfoley.o client-lib/alsa/alsa.map
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,--version-script=client-lib/alsa/alsa.map $(if $(VARIANT),,-z defs) $(filter %.o,$^) \
		$(call libs,alsa) -o $@

$(B)/foley/alsa.conf: client-lib/alsa/alsa.conf
	@install -D -m 644 $< $@

# The tests of the plugin are programs that use libasound.
$(B)/tests/alsa/%: TEST_LIBS += $(call libs,alsa)
