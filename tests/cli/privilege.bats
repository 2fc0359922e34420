#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What another user, and a planted link, can do to a daemon and its sessions.
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder pid
}

teardown() {
	[[ -z ${FLOOD-} ]] || kill "$FLOOD"
	end_recorder
}

AS_STRANGER=(setpriv --reuid=65533 --regid=65533 --clear-groups)

stranger() {
	"${AS_STRANGER[@]}" opcontrol --config="$PWD/theirs" --session-dir="$SESSION" "$@"
}

@test "another user may --dump and --status, and nothing else" {
	local verb
	start_recorder
	stranger --dump
	run ! stranger --start --pid="$TARGET"
	for verb in --stop --shutdown --reset --save=mine --label=a=b --mark=here; do
		run ! stranger "$verb"
		assert_contains "$output" 'others may only --dump and --status'
	done
	run -0 stranger --status
	assert_contains "$output" 'Daemon running'
	[[ $output != *@(Label:|Mark at)* && ! -e $SESSION/samples/mine ]]
}

@test "a flood of another user's dumps neither keeps the owner out nor fills the disk" {
	local began=$SECONDS flushes
	start_recorder --verbose=all
	"${AS_STRANGER[@]}" /usr/bin/python3 -c '
import collections, socket, sys
held = collections.deque(maxlen=300)
while True:
    held.append(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
    held[-1].connect(sys.argv[1])
    try:
        held[-1].send(b"dump")
    except OSError:
        pass' "$SESSION/control" 3>&- &
	FLOOD=$!
	wait_until grep -q flushed "$SESSION/samples/oprofiled.log"
	for _ in {1..10}; do control --status >/dev/null; done
	AS_STRANGER[1]=--reuid=65532 # nor a third user
	stranger --dump
	flushes=$(grep -c flushed "$SESSION/samples/oprofiled.log")
	assert_that "$flushes <= 3 * ($SECONDS - $began + 1)"
}

@test "a link in place of samples/ leads no verb to another directory" {
	local verb
	as_user mkdir -p "$SESSION" elsewhere/current
	as_user ln -s ../elsewhere "$SESSION/samples"
	start_target
	for verb in --reset --save=moved "--start --pid=$TARGET"; do
		# shellcheck disable=SC2086
		run ! control $verb
	done
	run ! as_user operf --session-dir="$SESSION" true
	assert_equal "$(find elsewhere)" $'elsewhere\nelsewhere/current'
}

@test "no link in a session directory is written through" {
	local name option
	start_target
	echo untouched | as_user tee victim
	for name in lock samples/oprofiled.log samples/current images/{copy.new,versions}; do
		for option in --symbolic --physical; do
			rm -rf "$SESSION"
			as_user mkdir -p "$SESSION"/{samples,images}
			as_user ln $option "$PWD/victim" "$SESSION/$name"
			run control --start --pid="$TARGET"
			if ((status == 0)); then
				perform "$(workload split)" 0.02
				run control --shutdown
			fi
			assert_equal "$(<victim)" untouched
		done
	done
	rm -rf "$SESSION"
}

@test "a link in place of the socket takes no request to another daemon" {
	local option
	start_recorder
	mkdir other
	for option in --symbolic --physical; do
		ln $option "$SESSION/control" other/control
		SESSION=$PWD/other run control --stop
		rm other/control
		assert_contains "$output" 'Daemon not running'
		assert_contains "$(control --status)" 'Daemon running'
	done
}
