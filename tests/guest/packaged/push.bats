#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# oprofile-push.service and its timer, with ClickHouse on the guest's loopback.
load ../../lib/packaged
load ../../lib/clickhouse

SETTINGS=/etc/default/oprofile-push

setup_file() {
	clickhouse_begin "$BATS_FILE_TMPDIR/server" 1
	export URL SECURE_URL
	URL=$(clickhouse_url 1) SECURE_URL=https://127.0.0.1:$(clickhouse_port 1 2)
	oparchive --create="$URL"
}

teardown_file() {
	clickhouse_end
}

teardown() {
	show_journal_on_failure
}

# set_up VARIABLE=VALUE...: the last line for a variable is the one that counts.
set_up() {
	printf '%s\n' "$@" >>$SETTINGS
}

# Runs the service once, and prints what it logged.
push() {
	local status=0 cursor=$BATS_FILE_TMPDIR/cursor
	systemctl reset-failed
	systemctl start oprofile-push.service || status=$?
	journalctl --sync
	journalctl --output=cat --cursor-file="$cursor" --identifier={oparchive,sh}
	return $status
}

# assert_pushed NAME: the fleet has all of that program's samples, by name.
assert_pushed() {
	local expected
	expected=$(opreport --format=folded "image:*/$1" | sort)
	assert_contains "$expected" 'main;sixty'
	assert_equal "$(opreport --format=folded "fleet:$URL" host:db1 label:role=primary "image:*/$1" |
		sort)" "$expected"
}

# record NAME: a copy of a program, in a home that is closed to others.
record() {
	install -d -m 700 -o 65534 /home/closed
	install -m 700 -o 65534 "$(workload split)" "/home/closed/$1"
	as_user "/home/closed/$1" 1
	opcontrol --dump
}

@test "it fails, and says why, while no URL is set" {
	run ! push
	assert_contains "$output" "OPROFILE_FLEET_URL is not set; set it in $SETTINGS"
}

@test "it succeeds before the first recording" {
	set_up "OPROFILE_FLEET_URL=$URL" 'OPROFILE_PUSH_OPTIONS=--host=db1 --label=role=primary'
	run -0 push
	assert_contains "$output" 'Nothing to push'
}

@test "it fails, and says why, at a closed port, an unknown certificate and a wrong password" {
	opcontrol --callgraph=16 --frequency=100
	systemctl start oprofile.service
	record first

	closed=http://127.0.0.1:$(free_ports 1)
	set_up "OPROFILE_FLEET_URL=$closed"
	run ! push
	assert_contains "$output" "$closed"
	note "$output"

	set_up "OPROFILE_FLEET_URL=$SECURE_URL"
	run ! push
	assert_contains "$output" certificate

	cp "$CLICKHOUSE/certificate.pem" /etc/fleet.pem
	set_up OPROFILE_FLEET_{CA=/etc/fleet.pem,USER=pusher,PASSWORD=mistaken}
	run ! push
	assert_contains "$output" password
	refute_contains "$(journalctl)$(systemctl show oprofile-push.service)" mistaken
}

@test "it pushes beside the daemon, over HTTPS, and the sandbox costs no name" {
	(umask 077 && echo "pusher:$CLICKHOUSE_PASSWORD" >/etc/fleet.credentials)
	set_up OPROFILE_FLEET_CREDENTIALS=/etc/fleet.credentials
	run -0 push
	note "$output"
	assert_pushed first
	assert_that "$(opreport --symbols "fleet:$URL" | grep -c ' vmlinux  *[a-z_]') > 0" \
		'functions of the kernel'
	refute_contains "$(journalctl)" s3cret
}

# Its moment is up to five minutes after boot, however far the clock is set on.
has_run_since() {
	sleep 1
	[[ $(unit_property InvocationID oprofile-push.service) != "$1" &&
	$(unit_property ActiveState oprofile-push.service) == @(inactive|failed) ]]
}

@test "the timer pushes what a daemon that has ended left" {
	record second
	systemctl stop oprofile.service
	systemctl enable --now oprofile-push.timer
	last=$(unit_property InvocationID oprofile-push.service)
	date --set='+10 minutes'
	wait_until has_run_since "$last"
	systemctl disable --now oprofile-push.timer
	assert_equal "$(unit_property Result oprofile-push.service)" success
	assert_pushed first
	assert_pushed second
}

@test "it writes to another session directory only once that is allowed" {
	mkdir -p /srv/profile
	operf --session-dir=/srv/profile "$(workload split)" 1
	set_up OPROFILE_SESSION_DIR=/srv/profile OPROFILE_PUSH_OPTIONS=--host=other
	run ! push
	assert_contains "$output" '/srv/profile: Read-only file system'

	mkdir /etc/systemd/system/oprofile-push.service.d
	printf '[Service]\nReadWritePaths=/srv/profile\n' \
		>/etc/systemd/system/oprofile-push.service.d/override.conf
	systemctl daemon-reload
	run -0 push
	assert_named "$(opreport --symbols "fleet:$URL" host:other)" sixty
}
