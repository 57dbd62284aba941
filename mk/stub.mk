# The stub: static, on musl, so that it runs on Linux 2.6.32. With HOST_STUB=1 it is built like the bundler
# instead, so that sanitizers cover it.
MUSL_CC ?= musl-gcc
STUB_CFLAGS ?= -O2
STUB_MAX_BYTES := 1250000
LAUNCHER_BYTES := 7936

ifdef HOST_STUB
$(BUILD)/stub.full: $(call host_objects,$(CORE_SOURCES) $(STUB_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell pkg-config --libs libzstd libcrypto) -pthread -o $@
else
STUB_ARCHIVES = $(foreach name,zstd crypto,$(shell $(CC) -print-file-name=lib$(name).a))

# musl-gcc sees only musl's headers. Links bring in these libraries' without bringing in glibc's.
$(BUILD)/musl/include/ready: mk/stub.mk
	@mkdir -p $(@D)/openssl
	echo '#include <openssl/sha.h>' '\n#include <zstd.h>' '\n#include <zstd_errors.h>' | $(CC) -M -x c - | \
		tr ' ' '\n' | grep -E '/openssl/|/zstd' | while read -r header; do \
		case $$header in */openssl/*) ln -sf $$header $(@D)/openssl/ ;; *) ln -sf $$header $(@D)/ ;; esac; done
	touch $@

$(BUILD)/musl/%.o: %.c $(BUILD)/musl/include/ready
	@mkdir -p $(@D)
	$(MUSL_CC) $(COMMON_FLAGS) -isystem $(BUILD)/musl/include $(STUB_CFLAGS) \
		-ffunction-sections -fdata-sections -MMD -MP -c $< -o $@

$(BUILD)/stub.full: $(patsubst %.c,$(BUILD)/musl/%.o,$(CORE_SOURCES) $(STUB_SOURCES)) scripts/link-check
	$(MUSL_CC) -static -Wl,--gc-sections,-Map=$(BUILD)/stub.map $(filter %.o,$^) $(STUB_ARCHIVES) -o $@
	scripts/link-check $(BUILD)/stub.map $(STUB_ARCHIVES)
endif

# Padded to whole dd blocks, for the launcher.
$(BUILD)/stub.padded: $(BUILD)/stub.full
	$(if $(HOST_STUB),cp $< $@,strip $< -o $@)
	truncate -s %8192 $@
	$(if $(HOST_STUB),,test $$(($$(wc -c <$@) + 8192)) -le $(STUB_MAX_BYTES))

$(BUILD)/launcher: stub/launcher.sh $(BUILD)/stub.padded
	set -- $$(cksum <$(BUILD)/stub.padded); \
		sed "s/@STUB_CKSUM@/$$1/; s/@STUB_SIZE@/$$2/; s/@ARCH@/$$(uname -m)/g" $< >$@
	test $$(wc -c <$@) -le $(LAUNCHER_BYTES)
	truncate -s $(LAUNCHER_BYTES) $@

$(BUILD)/musl/stub/modes/notices.o $(BUILD)/host/stub/modes/notices.o: NOTICE LICENSE
