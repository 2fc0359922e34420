#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# `make deb` in an unpacked release archive, and its packages in guests under
# systemd. They are never installed on this machine.
load ../lib/common

top=$(realpath "$OP_TOP") build=$OP_BUILD

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	chmod a+x "$BATS_RUN_TMPDIR"
	make -s -C "$build" distdir distdir="$PWD/source"
	(cd source && ./configure --without-module && make deb) >log 2>&1 || fail "$(tail -n 40 log)"
	export OP_DEBS=$PWD/source/deb
	cd "$OP_DEBS" || return
	# Installed here, these would add a timer and hooks for this machine's kernel.
	apt-get -qq -o APT::Sandbox::User=root download dkms logrotate
	dpkg -x logrotate_*.deb logrotate
}

setup() {
	enter_scratch
	headers=$("$top/tests/guest/kernel-headers" 6.1)
	release=${headers##*/linux-headers-}
}

# under_systemd SUITE: runs the standard input in a guest, boots systemd there, and
# then runs tests/guest/packaged/SUITE.bats.
under_systemd() {
	cat >before-boot
	"$top/tests/guest/guest-run" -w -m 2048 -t 3000 -s "$top/tests/guest/packaged/prepare" \
		-d "$PWD" -r "$top" -r "$build" -r "$OP_DEBS" -r "$OP_WORKLOADS" -r /var/lib/dpkg \
		-r "${headers%/src/*}" -l "$build/logs/packages-$1.console" "$release" \
		env OP_PREFIX=/usr OP_DEBS="$OP_DEBS" OP_WORKLOADS="$OP_WORKLOADS" \
		bats --tap --timing --print-output-on-failure "$top/tests/guest/packaged/$1.bats" 2>&1 |
		sed -u 's/^/# /' >&3
	((PIPESTATUS[0] == 0))
}

@test "lintian finds no error and no warning" {
	lintian --fail-on=error,warning "$OP_DEBS"/*.changes
}

@test "the package has every page of doc/, and recommends all that is loaded at run time" {
	dpkg -x "$OP_DEBS"/oprofile-ng_*.deb root
	for page in "$top"/doc/*.md; do
		cmp "$page" "root/usr/share/doc/oprofile-ng/${page##*/}"
	done
	wanted=$(dpkg-deb --field "$OP_DEBS"/oprofile-ng_*.deb Depends Recommends)
	libraries=$(strings root/usr/bin/* | grep -xE 'lib[a-z0-9-]+\.so\.[0-9]+' | sort -u)
	assert_contains "$libraries" libpfm.so.4
	for library in $libraries; do
		owner=$(dpkg --search "*/$(gcc -print-multiarch)/$library")
		assert_contains "$wanted" " ${owner%%:*}"
	done
}

@test "in a guest: DKMS builds the module, systemd starts the unit, and a purge keeps the sessions" {
	under_systemd dkms <<-END
		ln -sfn ${headers@Q} /lib/modules/$release/build
	END
}

@test "in a guest: the service, from boot" {
	source "$top/tests/lib/build.bash"
	build_for_guest 6.1
	under_systemd service <<-END
		dpkg --install ${OP_DEBS@Q}/oprofile-ng_*.deb
		install -D -t /lib/modules/$release/extra ${build@Q}/module/$release/oprofile.ko
		depmod
		opcontrol --session-dir=/srv/profile
		systemctl enable oprofile.service
	END
}

@test "in a guest: the service and the timer that push" {
	# ClickHouse needs SSE 4.2.
	GUEST_CPU=Nehalem,-cx16 under_systemd push <<-END
		dpkg --install ${OP_DEBS@Q}/oprofile-ng_*.deb
	END
}
