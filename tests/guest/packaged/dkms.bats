#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The packages, from their installation to their purge.
load ../../lib/packaged

teardown() {
	show_journal_on_failure
}

@test "installing builds and signs the module, makes the account, and starts nothing" {
	assert_equal "$(</proc/1/comm)" systemd
	run ! modinfo oprofile
	dpkg --install "$OP_DEBS"/{dkms,oprofile-ng,oprofile-ng-dkms}_*.deb ||
		fail "$(cat /var/lib/dkms/oprofile-ng/*/build/make.log)"
	assert_contains "$(dkms status oprofile-ng)" "$(uname -r), x86_64: installed"
	assert_contains "$(modinfo -n oprofile)" /updates/dkms/
	assert_equal "$(modinfo -F signer oprofile)" 'DKMS module signing key'
	[[ -s /var/lib/dkms/mok.pub ]]
	assert_that "$(id -u _oprofile) < 1000" 'a system account'
	for unit in oprofile.service oprofile-push.timer; do
		assert_equal "$(unit_property UnitFileState $unit)" disabled
		assert_equal "$(unit_property ActiveState $unit)" inactive
	done
	[[ ! -e /sys/module/oprofile ]]
}

@test "the hook of a new kernel has DKMS install the module, and an old one is not built for" {
	module=oprofile-ng/$(dpkg-query -W -f '${Version}' oprofile-ng-dkms)
	dkms uninstall "$module"
	run ! modinfo oprofile
	/etc/kernel/postinst.d/dkms "$(uname -r)"
	assert_contains "$(modinfo -n oprofile)" /updates/dkms/

	mkdir /lib/modules/5.10.0
	ln -s "/lib/modules/$(uname -r)/build" /lib/modules/5.10.0
	run dkms build "$module" -k 5.10.0
	rm -r /lib/modules/5.10.0
	assert_equal "$status" 77
}

@test "systemd starts the unit, the module records, and opreport names the functions" {
	systemctl enable --now oprofile.service
	assert_recording module
	"$(workload split)" 4
	opcontrol --dump
	run -0 opreport --symbols "$(workload split)"
	assert_named "$output" sixty thirty ten
	assert_that "$(samples sixty "$output") > $(samples ten "$output")"
}

@test "an upgrade restarts the daemon, and loads the module anew" {
	daemon=$(unit_property MainPID) module=$(stat -c %i /sys/module/oprofile)
	dpkg --install "$OP_DEBS"/oprofile-ng_*.deb
	assert_recording module
	assert_that "$(unit_property MainPID) != $daemon"
	assert_equal "$(unit_property ActiveState oprofile-push.timer)" inactive

	# The script of an upgrade, less its second long build.
	touch /etc/dkms/no-autoinstall
	/var/lib/dpkg/info/oprofile-ng-dkms.postinst configure 1.0
	assert_recording module
	assert_that "$(stat -c %i /sys/module/oprofile) != $module"
}

@test "removing stops the daemon, and neither that nor purging takes a session" {
	opcontrol --save=kept
	before=$(opreport --symbols session:kept "$(workload split)")
	assert_named "$before" sixty
	cp /usr/bin/opreport "$BATS_TEST_TMPDIR"

	for action in remove purge; do
		run -0 dpkg --$action oprofile-ng oprofile-ng-dkms
		assert_contains "$output" 'The sessions in /var/lib/oprofile are kept'
		run -1 pgrep -x oprofiled
		run ! modinfo oprofile
		[[ ! -e /usr/bin/opreport ]]
		assert_equal "$("$BATS_TEST_TMPDIR/opreport" --symbols session:kept "$(workload split)")" "$before"
	done
	assert_equal "$(find /etc/{systemd,default,logrotate.d} /usr/src -maxdepth 3 -name 'oprofile*')" ''
}
