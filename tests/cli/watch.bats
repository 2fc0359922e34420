#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# opreport --watch and the figures of opcontrol --status, beside real recorders.
# shellcheck disable=SC2154 # read_ledger sets the counts
# shellcheck disable=SC2030,SC2031 # setup gives each test its own STARTED
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder pid
	STARTED=()
}

teardown() {
	[[ ! -S tmux.socket ]] || terminal kill-server || :
	((!${#STARTED[@]})) || kill "${STARTED[@]}" 2>/dev/null || :
	end_recorder
}

# record_busy PROGRAM [OPTION]...: it works until the test ends.
record_busy() {
	"${AS_USER[@]}" "$1" 600 3>&- &
	STARTED+=($!) BUSY=$!
	control --start --pid="$BUSY" "${@:2}"
}

# watch_to_file OPTION...: under root, as a user who is not the recorder's.
watch_to_file() {
	"${AS_USER[@]/65534/65533}" opreport --session-dir="$SESSION" --watch=0.1 "$@" >>out 2>>err 3>&- &
	STARTED+=($!) WATCH=$!
}

# next_shows PATTERN: in what is written from now on.
next_shows() {
	: >out
	wait_until grep -aq -- "$1" out || fail "$(cat out err)"
}

terminal() {
	tmux -u -f /dev/null -S "$PWD/tmux.socket" "$@" 3>&-
}

screen_has() {
	SCREEN=$(terminal capture-pane -p)
	grep -q -- "$1" <<<"$SCREEN"
}

@test "a watch goes on through --save, --reset, a pause and a restart" {
	watch_to_file
	next_shows 'Nothing is recording in .*; run opcontrol --start'
	record_busy "$(workload split)" --separate=thread,cpu
	next_shows '^[0-9]* *[0-9.]* *[a-z ]*sixty$'
	local verb
	for verb in --save=one --reset; do
		control "$verb"
		next_shows ' sixty$'
	done
	control --stop
	next_shows 'the daemon is paused'
	control --shutdown
	next_shows 'Nothing is recording in [^:]*;'
	control --start --pid="$BUSY"
	next_shows ' sixty$'
	refute_contains "$(<out)" $'\e'
	kill -INT "$WATCH"
	wait "$WATCH"
}

@test "it shows only the last seconds, by group and with waits, until the reader ends" {
	cp "$(workload split)" early
	cp early late
	start_recorder --off-cpu
	perform ./early 0.2
	control --mark=between
	watch_to_file --by=command
	echo './late 600 & echo $! >late.pid' >jobs.fifo
	read -r _ <results
	STARTED+=("$(<late.pid)")
	wait_until grep -q ' late$' out
	next_shows ' late$'
	refute_contains "$(<out)" early

	report --watch=0.1 --format=json --show-sleepers since:1h early |
		jq -cn 'limit(2; inputs) | [.rows[].symbol] | index("sixty") != null' >found
	assert_equal "$(<found)" $'true\ntrue'
	report --watch=0.1 --show-sleepers event:OFF_CPU | grep -m1 '^Waiting time'
	# It need not wait for its next report to learn that the reader has gone.
	timeout 60 opreport --session-dir="$SESSION" --watch=600 | head -n 1
	assert_equal "${PIPESTATUS[0]}" 0
}

@test "it watches operf, whose spans are longer than its own" {
	use_recorder operf
	"${AS_USER[@]}" operf --session-dir="$SESSION" sh -c "$(workload split) 0.2; exec sleep 600" 3>&- &
	STARTED+=($!)
	watch_to_file
	next_shows ' sixty$'
}

@test "on a terminal it fits, follows the size, and leaves all as it was" {
	local odd=$'a\e[2J\xff-too-long-for-its-column' key
	cp "$(workload odd-names)" "$odd"
	record_busy "./$odd"
	cat >script <<-'END'
		trap : INT
		stty -g >before
		while :; do
			echo earlier text
			opreport --session-dir=session --watch=0.2 -l --by=command
			echo "status $? $(stty -g | cmp - before && echo same)"
			read -r _
			printf '\033[H\033[2J'
		done
	END
	terminal new-session -d -x 70 -y 6 'bash script' ';' set status off
	for key in q C-c; do
		terminal resize-window -x 70 -y 6
		wait_until screen_has ' leaf$'
		[[ $SCREEN == ??:??:??'  last '*' a\x1b[2J... '* ]] || fail "$SCREEN"
		terminal resize-window -x 45
		wait_until screen_has '% *command *symbol name$'
		terminal resize-window -x 200 -y 20
		wait_until screen_has 'xff-too-long-for-its-column .*x0a'
		terminal send-keys "$key"
		wait_until screen_has ^status
		assert_equal "$SCREEN" $'earlier text\nstatus 0 same'
		assert_equal "$(terminal display -p '#{alternate_on}#{cursor_flag}#{wrap_flag}')" 011
		terminal send-keys Enter
	done
}

@test "after bg it leaves the screen to the shell, and after fg it takes keys" {
	cat >script <<-'END'
		set -m
		opreport --session-dir=session --watch=0.1
		bg
		wait %1
		echo "waits for $(kill -l $?)"
		read -r _
		fg
		echo "resumed: $?"
		read -r _
		opreport --session-dir=session --watch=0.1 &
		read -r _
		fg
		echo "from behind: $?"
		read -r _
	END
	terminal new-session -d 'env --default-signal bash script'
	wait_until screen_has '^Nothing is recording'
	terminal send-keys C-z
	wait_until screen_has 'waits for TTOU'
	terminal send-keys Enter
	wait_until screen_has '^Nothing is recording'
	terminal send-keys q
	wait_until screen_has 'resumed: 0'
	terminal send-keys Enter
	wait_until screen_has '^Nothing is recording'
	terminal send-keys Enter q
	wait_until screen_has 'from behind: 0'
}

@test "what cannot be watched is refused" {
	local words
	for words in --watch=0 --watch=soon '--watch until:1m' '--watch session:old' \
		'--watch -o file' '--watch --format=html' '--watch { a } { }'; do
		# shellcheck disable=SC2086 # several words
		run -1 timeout 60 opreport $words
		assert_contains "$output" --watch
	done
	record_busy "$(workload split)"
	run -1 timeout 60 opreport --session-dir="$SESSION" --watch=0.1 since:never
	assert_contains "$output" 'neither a time nor a mark'
	run -1 bash -c 'timeout 60 opreport --session-dir=session --watch=0.1 >/dev/full'
	assert_contains "$output" 'No space left'
}

# holds FILTER: of the status in JSON.
holds() {
	control --status --format=json >status.json
	jq -e "$1" status.json >/dev/null || fail "not true: $1" "$(<status.json)"
}

@test "--status gives its figures as text and as JSON, with a daemon and without" {
	holds '[.state, .daemon, .ledger, .session, .disk.total_bytes] == ["absent", null, null, null, 0]'
	run -1 control --status --format=xml
	run -1 control --dump --format=json
	start_recorder --image=/bin/true --label=run=1 --max-age=2h
	control --max-age=3h
	holds '.limits == {max_size_bytes: 1073741824, max_age_ms: 7200000}'
	perform "$(workload split)" 0.2
	control --dump
	holds ".state == \"running\" and .daemon.pid == $(<"$SESSION/lock") and .daemon.target == $TARGET"
	holds '.ledger | .taken > 100 and .taken == .stored + .lost and .lost == .lost_by_cause.filtered and .lost > 100'
	# Past ten seconds the rates would begin to forget the start.
	holds '.daemon.measured_seconds > 10 or (.daemon.samples_per_second * .daemon.measured_seconds / .ledger.taken - 1 | fabs) < 0.01'
	local memory ticks
	memory=$(ps -o rss= -p "$(<"$SESSION/lock"),$(worker_pid)" | paste -sd+)
	holds ".daemon.memory_bytes / 1024 / ($memory) | . > 0.7 and . < 1.4"
	ticks=$(cut -d' ' -f14,15 "/proc/$(<"$SESSION/lock")/stat" "/proc/$(worker_pid)/stat" | xargs | tr ' ' +)
	holds ".daemon | (.cpu_seconds - ($ticks) / 100 | fabs) < 0.06 and .cpu_percent > 0 and .cpu_percent / 100 * .measured_seconds <= .cpu_seconds"
	run -0 control --status
	[[ $output == *'Losses: filtered out '*'Rate: '*"Daemon's CPU: "*"Daemon's memory: "*'Disk: '* ]]

	stop_recorder
	holds '.state == "paused" and .daemon.samples_per_second == 0'
	control --shutdown
	holds "[.state, .daemon, .ledger.taken, .session.labels.run] == [\"absent\", null, $taken, \"1\"]"
	holds '.limits.max_age_ms == 10800000'
	assert_contains "$(control --status)" "Samples: taken $taken,"
	control --save=old
	holds ".disk | .total_bytes == $(du -scB1 "$SESSION"/{samples,images} | tail -n 1 | cut -f1) and
		.saved_bytes == $(du -sB1 "$SESSION/samples/old" | cut -f1) and .current_bytes == 0"
}
