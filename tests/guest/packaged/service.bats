#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# oprofile.service, on a machine that booted with it enabled and with
# --session-dir=/srv/profile saved.
load ../../lib/packaged

SESSION=/srv/profile

setup() {
	enter_scratch
}

teardown() {
	show_journal_on_failure
}

symbols() {
	opreport --session-dir=$SESSION --symbols "$@"
}

# On a file system that is mounted after the daemon's start, in a closed home.
run_at_home() {
	mount -m -t tmpfs -o mode=700,uid=65534 home "/home/$1"
	cp "$(workload split)" "/home/$1/at-home"
	as_user "/home/$1/at-home" 1
}

# A program and a perf map that only the container ever sees.
run_in_container() {
	mkdir -p /srv/box
	cp "$(workload generate)" /srv
	# shellcheck disable=SC2016
	unshare --mount --pid --fork sh -ec 'mount -t tmpfs none /srv/box
		cp "$1" /srv/box/boxed
		/srv/box/boxed 1
		mount -t tmpfs none /tmp
		exec /srv/generate late name 0 in_container run 0 1' sh "$(workload split)"
}

# check_names COLLECTOR
check_names() {
	local image rows
	opcontrol --mark="$1"
	run_at_home "$1"
	cp "$(workload split)" "/tmp/in-tmp"
	as_user /tmp/in-tmp 1
	rm /tmp/in-tmp
	run_in_container
	as_user "$(workload generate)" name 0 in_perf_map run 0 1
	as_user "$(workload generate)" dump name 0 in_jitdump run 0 1
	"$(workload bpf-run)" in_bpf
	dd if=/dev/urandom of=/dev/null bs=1M count=30
	opcontrol --dump

	for image in at-home in-tmp boxed; do
		assert_named "$(symbols "since:$1" "image:*/$image")" sixty
	done
	rows=$(symbols "since:$1" | sed -E 's/ bpf_prog_[0-9a-f]{16}_/ /')
	assert_named "$rows" in_container in_perf_map in_jitdump in_bpf chacha_permute
}

@test "it records from boot, with the module and root's settings" {
	assert_recording module
	[[ -S $SESSION/control && ! -e /var/lib/oprofile ]]
	worker=$(pgrep -P "$(unit_property MainPID)")
	assert_equal "$(ps -o user:20= -p "$worker")" _oprofile
	assert_contains "$(as_user opcontrol --status --session-dir=$SESSION)" "$(unit_property MainPID)"
}

@test "the sandbox is in force" {
	daemon=/proc/$(unit_property MainPID)
	assert_contains "$(<"$daemon/status")" $'NoNewPrivs:\t1\nSeccomp:\t2'
	touch /etc/outside
	run ! touch "$daemon/root/etc/inside"
	assert_contains "$output" 'Read-only file system'
	for unit in oprofile oprofile-push; do
		run -0 systemd-analyze security --threshold=55 $unit.service
		note "${lines[-1]}"
	done
}

@test "module: the sandbox costs no name" {
	check_names module
}

has_restarted() {
	[[ $(unit_property SubState) == running && $(unit_property MainPID) != "$1" ]]
}

@test "it comes back if either of its processes is killed" {
	for victim in broker worker; do
		broker=$(unit_property MainPID)
		# shellcheck disable=SC2034
		worker=$(pgrep -P "$broker")
		kill -KILL "${!victim}"
		wait_until has_restarted "$broker"
		assert_recording module
	done
}

@test "stopping it stores the last samples" {
	cp "$(workload split)" last
	# Another dump would hide the lack of one, and the next is 5 seconds away.
	opcontrol --dump
	./last 0.5
	systemctl stop oprofile.service
	assert_equal "$(unit_property Result)" success
	assert_contains "$(tac $SESSION/samples/oprofiled.log | sed '/ started, pid/q')" 'oprofiled stopped'
	assert_named "$(symbols ./last)" sixty
}

@test "perf: it stands in for a missing module, and the sandbox costs no name" {
	opcontrol --deinit
	echo 'install oprofile /bin/false' >/etc/modprobe.d/no-oprofile.conf
	opcontrol --callgraph=16 --off-cpu
	"$(workload bpf-run)" from_before loaded 3>&- &
	wait_until test -e loaded
	systemctl start oprofile.service
	assert_recording perf
	rm loaded
	wait $!
	# Its stack is at the top, and not aligned, so neither are the records after its.
	timeout 2 "$(workload narrow)" || (($? == 124))
	check_names perf
	assert_equal "$(unit_property NRestarts)" 0
	assert_named "$(symbols 'image:*/narrow')" spin
	readelf -h $SESSION/images/* 2>/dev/null | grep ELF32 || fail 'no copy of the 32-bit vDSO'
	assert_contains "$(symbols)" _from_before
	assert_contains "$(opreport --session-dir=$SESSION --format=folded 'image:*/in-tmp')" 'main;sixty'
}

has_stopped() {
	[[ $(unit_property ActiveState) == inactive ]]
}

@test "opcontrol --shutdown ends it for good" {
	opcontrol --shutdown
	wait_until has_stopped
	assert_equal "$(unit_property Result)" success
}

@test "logrotate moves the log, and the daemon goes on in a new one" {
	opcontrol --session-dir=/var/lib/oprofile --callgraph=0 --no-off-cpu
	systemctl start oprofile.service
	log=/var/lib/oprofile/samples/oprofiled.log
	"$OP_DEBS/logrotate/usr/sbin/logrotate" --force --state=state /etc/logrotate.d/oprofile
	wait_until test -e $log
	systemctl stop oprofile.service
	assert_contains "$(<$log.1)" ' started, pid'
	refute_contains "$(<$log.1)" 'oprofiled stopped'
	assert_contains "$(<$log)" 'oprofiled stopped'
}
