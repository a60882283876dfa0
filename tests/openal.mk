# The tests of the drop-in libopenal. The programs in tests/openal share every file there that is not a test itself.

OPENAL_TEST_PARTS := $(filter-out %_test.o,$(call objects,tests/openal/*.c tests/openal/*/*.c))

$(B)/obj/openal_tests.a: $(OPENAL_TEST_PARTS)
	@rm -f $@ && $(AR) rcsTP $@ $^

# tests/openal/harness.c says why it loads the drop-in under another name.
$(B)/tests/openal/%: $(B)/obj/tests/openal/%.o $(B)/obj/openal_tests.a $(B)/obj/everything.a
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@ln -sf foley/libopenal.so.1 $(B)/drop-in.so
	@$(LINK) $^ $(LINK_$(@F)) $(TEST_LIBS) -o $@
