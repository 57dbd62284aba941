# Both programs once more, with tests/faults/inject.c between them and the C library.
FAULT_FLAGS = $(shell sed -nE 's/^(WRAP|SPARE).([a-z_]*),.*/-Wl,--wrap=\2/p' tests/faults/inject.c)
FAULT_OBJECTS := $(call host_objects,$(CORE_SOURCES) tests/faults/inject.c)

.PHONY: test-faults
test-faults:
	@scripts/setup build test
	+@BUILD=$(BUILD) FAULT_STRIDE=1 TEST_TIMEOUT=3600 tests/run tests/cli/faults.bats

test-tools: $(BUILD)/tools/faulty-airpack $(BUILD)/tools/faulty-stub

# A static sanitizer's own calls would be wrapped too.
$(BUILD)/tools/faulty-airpack: $(FAULT_OBJECTS) $(call host_objects,$(BUNDLER_SOURCES))
$(BUILD)/tools/faulty-stub: $(FAULT_OBJECTS) $(call host_objects,$(STUB_SOURCES))
$(BUILD)/tools/faulty-airpack $(BUILD)/tools/faulty-stub:
	@mkdir -p $(@D)
	$(CC) $(filter-out -static-lib%,$(CFLAGS)) $(LDFLAGS) $^ $(FAULT_FLAGS) $(HOST_LIBS) -o $@
