# SPDX-License-Identifier: GPL-2.0-or-later
# make -f build.mk OUT=DIR: a program in DIR for each C file here. The flags are
# fixed, since the tests know what the programs' profiles look like.
here := $(dir $(lastword $(MAKEFILE_LIST)))

all: $(patsubst $(here)%.c,$(OUT)/%,$(wildcard $(here)*.c))

$(OUT)/%: $(here)%.c $(here)work.h
	mkdir -p -m 755 $(OUT)
	$(CC) -D_GNU_SOURCE -O2 -g -Wall -Wextra -Werror -pthread $(link) -o $@ $<
	chmod 755 $@

$(OUT)/lines: $(here)lines.h
$(OUT)/edition-1 $(OUT)/edition-2: $(here)edition.h

# Without debug information, which would have the plain names.
$(OUT)/odd-names: $(here)odd-names.c $(here)work.h
	mkdir -p -m 755 $(OUT)
	$(CC) -D_GNU_SOURCE -O2 -Wall -Wextra -Werror -o $@ $<
	objcopy --redefine-sym 'odd_semicolon=semi;colon' \
		--redefine-sym "odd_quotes=say \"it's\" \\" \
		--redefine-sym 'odd_script=</script><script>alert(1)</script><!--' \
		--redefine-sym "odd_newline=$$(printf 'two\nfn=lines 7')" \
		--redefine-sym 'odd_number=(1) first' \
		--redefine-sym "odd_bytes=$$(printf 'bad\377\376bytes')" $@
	chmod 755 $@

# These lie at one address, so that a stale map would give one another's name.
$(OUT)/brief-a $(OUT)/spawn: link = -static
$(OUT)/brief-b: link = -no-pie

# split, as each linker lays it out. gold cannot link a static PIE.
layouts := $(foreach linker,bfd gold lld mold,$(addprefix $(linker)-,pie fixed static)) \
	bfd-static_pie lld-static_pie mold-static_pie bfd-no_id bfd-segments lld-huge \
	patched stripped
layout_pie = -fPIE -pie
layout_fixed = -no-pie
layout_static = -static
layout_static_pie = -fPIE -static-pie
layout_no_id = -Wl,--build-id=none
layout_segments = -Wl,--section-start=.far=0x4000000
layout_huge = -Wl,-z,max-page-size=0x200000
part = $(word $1,$(subst -, ,$*))

.PHONY: all layouts
all layouts: $(addprefix $(OUT)/layouts/,$(layouts))

$(OUT)/split.o: $(here)split.c $(here)work.h
	mkdir -p -m 755 $(OUT) $(OUT)/layouts
	$(CC) -D_GNU_SOURCE -O2 -fPIE -ffunction-sections -c -o $@ $<
	objcopy --rename-section .text.thirty=.far $@

$(OUT)/layouts/%: $(OUT)/split.o
	$(CC) -fuse-ld=$(call part,1) $(layout_$(call part,2)) -o $@ $<
	chmod 755 $@

# The long path moves the code within the file, and the build id stays.
$(OUT)/layouts/patched: $(OUT)/layouts/bfd-fixed
	patchelf --set-rpath "/$$(printf %05000d 0)" --output $@ $<
	chmod 755 $@

$(OUT)/layouts/stripped: $(OUT)/layouts/bfd-pie
	strip -o $@ $<
	chmod 755 $@

$(OUT)/fatal-call: link = -shared -fPIC

$(OUT)/waits: link = -fno-optimize-sibling-calls

# The order of its functions matters.
$(OUT)/moved: link = -fno-toplevel-reorder

# stacks, also with no .eh_frame_hdr, with .debug_frame alone, and linked by lld,
# which does not describe its PLT.
stacks := $(addprefix $(OUT)/stacks,-static -debug-frame -lld)
all: $(stacks)
$(OUT)/stacks-static: link = -static -Wl,--no-eh-frame-hdr
$(OUT)/stacks-debug-frame: link = -fno-asynchronous-unwind-tables -fno-unwind-tables -gz
$(OUT)/stacks-lld: link = -fuse-ld=lld
$(OUT)/stacks $(stacks): $(here)stacks.c $(here)stacks.h $(here)work.h
	mkdir -p -m 755 $(OUT)
	$(CC) -D_GNU_SOURCE -O2 -g -Wall -Wextra -Werror -pthread -fomit-frame-pointer \
		-fno-optimize-sibling-calls -fno-builtin -fno-stack-clash-protection \
		$(link) -o $@ $<
	chmod 755 $@

all: $(OUT)/narrow
$(OUT)/narrow: $(here)narrow.S
	mkdir -p -m 755 $(OUT)
	$(CC) -m32 -nostdlib -static -o $@ $<
	chmod 755 $@
