# SPDX-License-Identifier: GPL-2.0-or-later
# The page of --format=html. The scripts run in this order, as one module.
PAGE_FILES = \
	pp/page/page.html \
	pp/page/page.css \
	pp/page/types.js \
	pp/page/dom.js \
	pp/page/words.js \
	pp/page/profile.js \
	pp/page/totals.js \
	pp/page/tree.js \
	pp/page/colours.js \
	pp/page/flame.js \
	pp/page/timeline.js \
	pp/page/table.js \
	pp/page/listing.js \
	pp/page/details.js \
	pp/page/measures.js \
	pp/page/filters.js \
	pp/page/header.js \
	pp/page/main.js

pp_libpp_a_SOURCES += pp/page/page.h
nodist_pp_libpp_a_SOURCES += pp/page/page.c
CLEANFILES += pp/page/page.c
EXTRA_DIST += doc/page.png pp/page/embed $(PAGE_FILES)

pp/page/page.c: pp/page/embed $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) pp/page && \
		(cd $(srcdir) && pp/page/embed $(PAGE_FILES)) >$@.new && \
		mv $@.new $@
