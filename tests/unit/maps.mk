# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-maps
tests_unit_test_maps_LDADD = daemon/libdaemon.a $(UNIT_LIBS) -lpthread

check_PROGRAMS += tests/unit/test-stacks
tests_unit_test_stacks_SOURCES = tests/unit/test-stacks.c $(LIBDB_FIXTURE)
tests_unit_test_stacks_LDADD = $(tests_unit_test_maps_LDADD)

check_PROGRAMS += tests/unit/test-relay
tests_unit_test_relay_LDADD = $(tests_unit_test_maps_LDADD)
