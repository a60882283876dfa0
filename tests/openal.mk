# The tests of the drop-in libopenal. The programs in tests/openal share every file there that is not a test itself.

OPENAL_TEST_PARTS := $(filter-out %_test.o,$(call objects,tests/openal/*.c tests/openal/*/*.c))

$(B)/obj/openal_tests.a: $(OPENAL_TEST_PARTS)
	@rm -f $@ && $(AR) rcsTP $@ $^

# tests/openal/harness.c says why it loads the drop-in under another name.
$(B)/drop-in.so: | $(B)/foley/libopenal.so.1
	@ln -sf foley/libopenal.so.1 $@

$(B)/tests/openal/%: $(B)/obj/tests/openal/%.o $(B)/obj/openal_tests.a $(B)/obj/everything.a | $(B)/drop-in.so
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) $^ $(LINK_$(@F)) $(TEST_LIBS) -o $@

$(B)/bench: $(B)/obj/tests/openal/harness.o | $(B)/drop-in.so
