# Without libpipewire, each file of its back end becomes an empty object. The list of objects cannot leave them out,
# because make reads that list before "make setup demo" has installed the library.
$(B)/obj/daemon/output/pipewire/%.o: daemon/output/pipewire/%.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) -MMD -MP -c $(if $(PIPEWIRE),$<,-w -x c /dev/null) -o $@
