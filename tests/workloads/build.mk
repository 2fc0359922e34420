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

# These lie at one address, so that a stale map would give one another's name.
$(OUT)/brief-a $(OUT)/spawn: link = -static
$(OUT)/brief-b: link = -no-pie
