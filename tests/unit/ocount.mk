# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-ocount
tests_unit_test_ocount_SOURCES = tests/unit/test-ocount.c \
	utils/ocount/report.c utils/ocount/scale.c
tests_unit_test_ocount_LDADD = $(UNIT_LIBS)
