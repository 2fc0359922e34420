# SPDX-License-Identifier: GPL-2.0-or-later
# make -f tests/fuzz/build.mk BUILD=DIR OUT=DIR FLAGS=..., at the top of the source:
# the program OUT/fuzz, and beside it what its seeds are made from. BUILD is configured.
CC = clang
COMMON = -std=gnu11 -include $(BUILD)/config.h -I. -DOP_BINDIR='""'

# No input reaches these. What the linker wants of them comes from the plain build.
unreached := daemon/operf/% $(addsuffix .c, \
	$(addprefix libutil/,command decompress options) \
	$(addprefix libop/,copy_name daemonrc_user file_version kernel_identity kernel_unpack session) \
	$(addprefix libop/events/,catalog cpu explain probe) \
	libdb/throttle \
	$(addprefix daemon/,budget health idleness log machine oprofiled options recorder% upkeep) \
	$(addprefix daemon/collect/,module module-events perf-rights perf-system perf-tree) \
	$(addprefix daemon/images/,bpf copier kallsyms lookup module-% readers store \
		symbol-% tracepoint vdso watch) daemon/jit/feed \
	$(addprefix daemon/privilege/,blocked broker grant mapped runtimes split))
libraries := daemon/libdaemon.a libdb/libdb.a libop/libop.a libutil/libutil.a
sources := $(filter-out $(unreached),$(wildcard $(foreach folder,libutil libop libdb daemon, \
	$(folder)/*.c $(folder)/*/*.c))) \
	$(patsubst %,pp/select/%.c,list paths sides spec window)
targets := $(wildcard tests/fuzz/*.c)
objects := $(patsubst %.c,$(OUT)/%.o,$(sources) $(targets))
replaced := $(shell sed -n 's/^FUZZ_REPLACE(\(.*\));/\1/p' $(targets))

all: $(addprefix $(OUT)/,fuzz formats eh-frame.so debug-frame.so \
	classic-new classic-old classic-abi)

$(OUT)/%.o: %.c
	mkdir -p $(@D)
	$(CC) $(COMMON) $(FLAGS) -fno-sanitize-coverage=stack-depth -fno-pie -MMD -MP \
		-Dclock_gettime=fuzz_clock_gettime $(WARNINGS) -c -o $@ $<
$(OUT)/tests/fuzz/%.o: WARNINGS = -Wall -Wextra -Wshadow -Wmissing-prototypes -Werror

# As a PIE, clang 14's ASan fails at random where the kernel randomizes more bits.
$(OUT)/fuzz: $(objects) $(libraries:%=$(BUILD)/%)
	$(CC) $(FLAGS) -fuse-ld=lld -no-pie $(replaced:%=-Wl,--wrap=%) -o $@ $^ \
		-lpopt -lxxhash -lelf -lz -lzstd -llzma -llz4

libraries:
	$(MAKE) -C $(BUILD) $(libraries)

$(OUT)/formats:
	mkdir -p $(@D)
	ln -sfn $(CURDIR)/tests/formats $@

$(OUT)/debug-frame.so: TABLES = -fno-asynchronous-unwind-tables -gline-tables-only
$(OUT)/%.so: libutil/path.c
	mkdir -p $(@D)
	$(CC) $(COMMON) $(TABLES) -O1 -fPIC -shared -nostdlib \
		-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=4096 -o $@ $<

$(OUT)/write-classic: tests/workloads/classic-write.c
	mkdir -p $(@D)
	$(CC) -o $@ $<

old = version=0x11 word=4 big=1 kernel=1
$(OUT)/classic-new: SETTINGS = mhz=2000 mtime=1
$(OUT)/classic-old: SETTINGS = $(old)
$(OUT)/classic-abi: SETTINGS = $(old) abi=1
$(OUT)/classic-%: $(OUT)/write-classic
	$< $(SETTINGS) 0x10:3 0x2000000030:70000 >$@

.PHONY: all libraries
.DELETE_ON_ERROR:
-include $(objects:.o=.d)
