#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The build as others meet it. Each test has its own copy of the source.
load ../lib/common

setup() {
	enter_scratch
	make -s -C "$OP_BUILD" distdir distdir="$PWD/source"
	cd source || return
}

@test "make distcheck passes" {
	./configure
	make -j"$(nproc)" distcheck
}

@test "make uninstall removes all that make install put there" {
	./configure CFLAGS=-O0 --with-kernel-headers="$("$OP_TOP/tests/guest/kernel-headers" 6.1)"
	make -j"$(nproc)" install DESTDIR="$PWD/root"
	[[ -x root/usr/local/bin/opreport && -n $(find root -name oprofile.ko) ]]
	make uninstall DESTDIR="$PWD/root"
	assert_equal "$(find root ! -type d)" ''
}

@test "without kernel headers, configure says so and the rest builds" {
	# Where the running kernel has headers, pose as one that has none.
	run -0 setarch --uname-2.6 ./configure CFLAGS=-O0
	assert_contains "$output" 'the kernel module will not be built'
	make -j"$(nproc)" install DESTDIR="$PWD/root"
	root/usr/local/bin/operf --version
	assert_equal "$(find . -name oprofile.ko)" ''
}

@test "utils/quickstart prints a report with function names, and writes a page of stacks" {
	run -0 env -u OP_BUILD utils/quickstart "$(workload split)"
	assert_share sixty 60 10 "$output"
	run -0 env -u OP_BUILD utils/quickstart
	assert_contains "$output" Perl_hv_common
	grep -q '"name":"perl_run"' build/quickstart/profile.html
}
