# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-maps
tests_unit_test_maps_SOURCES = tests/unit/test-maps.c $(BROKER_FIXTURE)
tests_unit_test_maps_LDADD = daemon/libdaemon.a $(UNIT_LIBS) -lpthread

check_PROGRAMS += tests/unit/test-stacks
tests_unit_test_stacks_SOURCES = tests/unit/test-stacks.c $(LIBDB_FIXTURE)
tests_unit_test_stacks_LDADD = $(tests_unit_test_maps_LDADD)

check_PROGRAMS += tests/unit/test-relay
tests_unit_test_relay_LDADD = $(tests_unit_test_maps_LDADD)

BROKER_FIXTURE = tests/unit/broker-fixture.c tests/unit/broker-fixture.h
check_PROGRAMS += tests/unit/test-limits tests/unit/test-privilege
tests_unit_test_limits_SOURCES = tests/unit/test-limits.c $(BROKER_FIXTURE)
tests_unit_test_limits_LDADD = $(tests_unit_test_maps_LDADD)
tests_unit_test_privilege_SOURCES = tests/unit/test-privilege.c $(BROKER_FIXTURE)
tests_unit_test_privilege_LDADD = $(tests_unit_test_maps_LDADD)
