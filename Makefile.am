# SPDX-License-Identifier: GPL-2.0-or-later
# One non-recursive makefile; each folder lists its own files in local.mk.
AM_CPPFLAGS = -include config.h -I$(top_srcdir) -DOP_BINDIR='"$(bindir)"' \
	$(POPT_CFLAGS) $(JSON_CFLAGS) $(XXHASH_CFLAGS) $(ELF_CFLAGS) $(DW_CFLAGS) \
	$(ZLIB_CFLAGS) $(LZMA_CFLAGS) $(LZ4_CFLAGS) $(ZSTD_CFLAGS) $(PROTOBUF_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes $(WERROR)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

# What every program links, in order.
LIBRARIES_OURS = libdb/libdb.a libop/libop.a libutil/libutil.a
LDADD = $(LIBRARIES_OURS) $(POPT_LIBS) $(XXHASH_LIBS) $(ELF_LIBS)

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
dist_man_MANS =
dist_doc_DATA = README.md
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = autogen.sh .clang-format

include libutil/local.mk
include libop/local.mk
include libdb/local.mk
include module/local.mk
include daemon/local.mk
include pp/local.mk
include utils/local.mk
include packaging/local.mk
include tests/local.mk
