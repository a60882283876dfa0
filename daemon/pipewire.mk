# Without libpipewire, each file of its back end becomes an empty object. The list of objects cannot leave them out,
# because make reads that list before "make setup demo" has installed the library.
$(B)/obj/daemon/output/pipewire/%.o: daemon/output/pipewire/%.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) $(PIPEWIRE_MACROS) -MMD -MP -c $(if $(PIPEWIRE),$<,-w -x c /dev/null) -o $@

# clang warns of the GNU syntax inside libpipewire's macros.
PIPEWIRE_MACROS := -Wno-pedantic
