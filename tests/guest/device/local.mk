# SPDX-License-Identifier: GPL-2.0-or-later
# Built with the rest, but run only in a guest, by tests/guest/device.bats.
noinst_PROGRAMS += tests/guest/device-test
tests_guest_device_test_SOURCES = \
	tests/guest/device/control.c \
	tests/guest/device/counters.c \
	tests/guest/device/files.c \
	tests/guest/device/load.c \
	tests/guest/device/load.h \
	tests/guest/device/main.c \
	tests/guest/device/reader.c \
	tests/guest/device/reader.h \
	tests/guest/device/samples.c
tests_guest_device_test_LDADD = $(CMOCKA_LIBS) -lpthread
