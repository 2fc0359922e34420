# SPDX-License-Identifier: GPL-2.0-or-later
check_PROGRAMS += tests/unit/test-kernel-code
tests_unit_test_kernel_code_LDADD = daemon/libdaemon.a $(UNIT_LIBS)
