# make man          builds the man pages
# make reference    rewrites docs/protocol.md from the tables

MAN_PAGES := $(patsubst docs/man/%.scd,$(B)/man/%,$(wildcard docs/man/*.scd))

.PHONY: man reference

man: $(MAN_PAGES)

$(B)/man/%: docs/man/%.scd | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo "  SCDOC $@"
	@scdoc <$< >$@

$(B)/reference: $(B)/obj/docs/reference.o $(PROTOCOL)
	@echo "  LINK  $@"
	@$(LINK) $^ $(call libs,$(MSGPACK)) -o $@

reference: $(B)/reference
	$(B)/reference <docs/protocol.md >$(B)/protocol.md
	cp $(B)/protocol.md docs/protocol.md
