# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-maps
tests_unit_test_maps_LDADD = daemon/libdaemon.a $(UNIT_LIBS) -lpthread
