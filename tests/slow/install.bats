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

# From the source in this directory: build, install, record and report.
check_main_job() {
	local prefix=$BATS_TEST_TMPDIR/prefix source=$PWD rows
	./configure --prefix="$prefix" --without-module
	make -j"$(nproc)" install
	for page in doc/*.md; do
		cmp "$page" "$prefix/share/doc/oprofile-ng/${page##*/}"
	done
	grep -qx "ExecStart=$prefix/bin/opcontrol --start" "$prefix/lib/systemd/system/oprofile.service"
	cd .. && rm -rf "$source"
	"$prefix/bin/operf" "$(workload split)" 2
	rows=$("$prefix/bin/opreport" --symbols)
	assert_share sixty 60 10 "$rows"
	assert_share thirty 30 10 "$rows"
}

@test "the archive of make dist builds, installs, records and reports" {
	./configure --without-module
	make dist
	tar -C .. -xf oprofile-ng-*.tar.gz
	cd ../oprofile-ng-*
	assert_equal "$(cd doc && ls)" "$(cd "$OP_TOP/doc" && ls)"
	check_main_job
}

@test "a clone of a git URL builds, installs, records and reports" {
	origin=$(realpath "$OP_TOP")
	if [[ ! -e $origin/.git ]]; then # these tests came in an archive
		origin=$PWD
		git init -q && git add . && git -c user.name=test -c user.email= commit -qm Import
	fi
	# Under sudo, the checkout is another user's.
	printf '[safe]\ndirectory = *\n' >../gitconfig
	GIT_CONFIG_GLOBAL=$PWD/../gitconfig git clone -q "file://$origin" ../clone
	cd ../clone
	./autogen.sh
	check_main_job
}

@test "make install and make uninstall leave an administrator's settings alone" {
	./configure --without-module
	file=root/usr/local/etc/default/oprofile-push
	make install-settings DESTDIR="$PWD/root"
	assert_equal "$(stat -c %a $file)" 600
	echo OPROFILE_FLEET_URL=mine >>$file
	make install-settings uninstall-settings DESTDIR="$PWD/root"
	assert_equal "$(find root -type f)" $file
	assert_equal "$(tail -n 1 $file)" OPROFILE_FLEET_URL=mine
}
