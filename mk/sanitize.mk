# The folder's name selects the flags, so `BUILD=build/sanitize tests/run FILE` works too.
# This file must sort before stub.mk, which reads HOST_STUB.
ifeq ($(notdir $(BUILD)),sanitize)
HOST_STUB := 1
# As shared libraries, gcc's two runtimes clash and UBSan ignores log_path.
CFLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all \
	-static-libasan -static-libubsan
endif

ifeq ($(notdir $(BUILD)),threads)
HOST_STUB := 1
CFLAGS := -O1 -g -fsanitize=thread
endif

.PHONY: test-sanitize test-threads
test-sanitize:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitize HOST_STUB=1

# Without address randomisation, which gcc 12's ThreadSanitizer cannot bear on newer kernels.
test-threads:
	@scripts/setup build test
	+@BUILD=$(BUILD)/threads setarch -R tests/run tests/unit/core.c $(addprefix tests/cli/,build.bats unpack.bats verify.bats glibc.bats deb.bats) \
		$(addprefix tests/stub/,extract.bats afterwards.bats)
