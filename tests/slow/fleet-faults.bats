#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Each sample counts once in a fleet, whatever happens to a push or to a shard.
# shellcheck disable=SC2030,SC2031,SC2034,SC2154
load ../lib/common
load ../lib/fleet
load ../lib/recorder
load ../lib/history

setup_file() {
	fleet_begin
}

teardown_file() {
	clickhouse_end
}

setup() {
	use_recorder pid
	new_fleet
}

teardown() {
	stop_proxy
	end_recorder
}

fleet_total() {
	samples '' "$(fleet 2>/dev/null)"
}

file_count() {
	find "$SESSION/samples/current" -type f | wc -l
}

has_fewer_files() {
	(($(file_count) < $1))
}

has_expired() {
	read_session && ((expired >= $1))
}

@test "a push that is repeated, raced or made from a copy adds nothing" {
	cp -a a copy
	for _ in 1 2 3; do
		push a 3>&- &
		racers+=($!)
	done
	oparchive --push="$URL2" --session-dir=copy --host=a
	for pid in "${racers[@]}"; do wait "$pid"; done
	push_all
	assert_contains "$(push a)" 'Nothing new'
	assert_contains "$(oparchive --push="$URL" --session-dir=a --host=renamed)" 'Nothing new'
	assert_sum 'a b c'
	OPROFILE_FLEET_USER=lax assert_sum 'a b c'
}

@test "a push killed at any request counts all or nothing, and once when repeated" {
	start_proxy
	whole=$(samples '' "$(opreport --session-dir=b)")
	for fault in before half after; do
		for ((request = 1; ; request++)); do
			rm -r a b c
			new_fleet "_${fault}_$request"
			kill_push b $request $fault || break
			[[ $(fleet_total) == @(0|"$whole") ]] || fail "a part, after $fault $request"
			push_all
			assert_sum 'a b c'
			for shard in 1 2; do clickhouse_sql $shard "DROP DATABASE $DATABASE"; done
		done
		assert_that "$request > 10" 'requests of a push'
	done
	note "killed at each of $((request - 1)) requests, in three ways"
}

@test "a request that arrives after its push was repeated adds nothing" {
	start_proxy
	kill_push a 12 late
	assert_equal "$(fleet_total)" 0
	push a
	touch "$DATABASE-a-12-late.go"
	wait_until test -e "$DATABASE-a-12-late.done"
	assert_equal "$(clickhouse_sql 1 'SELECT count() FROM batches')" 2
	assert_sum a
}

@test "with a shard down, pushes and reports fail, and nothing is lost" {
	push a
	clickhouse_kill 2
	assert_refused 'a shard does not answer' fleet -l
	OPROFILE_FLEET_USER=lax assert_refused 'a shard does not answer' fleet -l
	assert_refused 'a shard does not answer' push b
	URL=$URL2 assert_refused "$(clickhouse_url 2)" push c
	clickhouse_start 2
	assert_sum a
	push_all
	assert_sum 'a b c'
}

@test "a shard that dies in the midst of a push loses nothing" {
	start_proxy
	for request in 4 10 11 12; do
		rm -r a b c
		new_fleet "_$request"
		name=$DATABASE
		oparchive --push="$(faulty_url "$name" $request pause)" --session-dir=b --host=b 3>&- &
		pid=$!
		wait_until test -e "$name.struck"
		clickhouse_kill 2
		touch "$name.go"
		wait $pid || :
		clickhouse_start 2
		push_all
		assert_sum 'a b c'
	done
}

@test "an answer that is cut short, or is a proxy's, makes no report" {
	push_all
	start_proxy
	for fault in short login; do
		for ((request = 1; request <= 8; request++)); do
			URL=$(faulty_url $fault$request $request $fault) assert_refused 127.0.0.1 fleet -l
		done
	done
}

@test "a daemon's session is pushed while it records, compacts, saves and restarts" {
	add_history $((3 * DAY)) 120 20
	start_proxy
	kill_push session 30 after
	add_history $((2 * DAY)) 120 20
	files=$(file_count)
	start_recorder --callgraph=16
	for _ in 1 2 3; do
		perform "$(workload split)" 0.1
		as_user oparchive --push="$URL" --session-dir=session --host=session
	done
	wait_until has_fewer_files $((files * 2 / 3))
	perform "$(workload split)" 0.1
	control --save=before
	perform "$(workload split)" 0.1
	push session
	perform "$(workload split)" 0.1
	control --shutdown
	push session
	counts --session-dir=session session:before,current | add_up >expected
	counts "fleet:$URL" | add_up | diff expected -
	assert_that "$(fleet_total) > $AGED + 400"
}

@test "what expires before its push is counted, and what was pushed stays" {
	add_history $((10 * DAY)) 60 10
	push session
	add_history $((9 * DAY)) 60 5
	add_history $((2 * DAY)) 60 7
	start_target
	control --start-daemon --pid="$TARGET" --max-age=1w
	wait_until has_expired 900
	assert_contains "$(push session 2>&1)" '300 samples of session current have expired'
	assert_equal "$(fleet_total)" 1020
	assert_contains "$(fleet 2>&1)" '300 samples expired before a push'
}

@test "credentials come from a file or the environment, and are shown nowhere" {
	printf 'pusher:%s\n' "$CLICKHOUSE_PASSWORD" >secret
	OPROFILE_FLEET_CREDENTIALS=secret push a
	OPROFILE_FLEET_USER=pusher OPROFILE_FLEET_PASSWORD=$CLICKHOUSE_PASSWORD push b
	OPROFILE_FLEET_USER=pusher OPROFILE_FLEET_PASSWORD=s3cret assert_refused OPROFILE_FLEET_CREDENTIALS push c
	refute_contains "$stderr" s3cret
	OPROFILE_FLEET_USER=reader assert_refused 'use an account that has this right' push c
	OPROFILE_FLEET_USER=reader assert_sum 'a b'
	run ! grep -r s3cret a b c "$CLICKHOUSE"/*/log
	push c
	assert_sum 'a b c'
}

# bats test_tags=https
@test "a certificate must be trusted, and for the server's name" {
	URL="https://127.0.0.1:$(clickhouse_port 1 2)/?database=$DATABASE"
	assert_refused OPROFILE_FLEET_CA push a
	assert_refused OPROFILE_FLEET_CA fleet
	export OPROFILE_FLEET_CA=$CLICKHOUSE/certificate.pem
	URL=${URL/127.0.0.1/localhost} assert_refused certificate push a
	push_all
	assert_sum 'a b c'
}

@test "root's push, or its label, shuts no recorder or reader out" {
	as_user mkdir own
	as_user operf --session-dir=own "$(workload split)" 0.1
	(
		umask 077
		push own
		opcontrol --config="$PWD/daemonrc" --session-dir=own --label=by=root
	)
	assert_equal "$(find own ! -user "$(as_user id -u)")" ''
	assert_equal "$(stat -c %a own/samples/current/commit)" 644
	as_user operf --session-dir=own --append "$(workload split)" 0.1
	as_user oparchive --push="$URL" --session-dir=own --host=own
	assert_sum own
}

@test "sessions that were saved between pushes, or during an outage, are pushed" {
	mv a/samples/{current,ancient}
	URL=http://127.0.0.1:$(free_ports 1) assert_refused 'no answer' push a
	for name in first second; do
		record_host a "$(workload split)" 0.1
		mv a/samples/{current,$name}
	done
	record_host a "$(workload split)" 0.1
	push a
	counts --session-dir=a session:first,second,current | add_up >expected
	counts "fleet:$URL" | add_up | diff expected -
}

@test "a host that is renamed after a killed push counts once, in the ledger too" {
	start_proxy
	kill_push a 12 after
	push a --host=new
	assert_sum a
	record_host a --append -g "$(workload split)" 0.1
	push a --host=newer
	assert_sum a
	assert_equal "$(fleet --format=json | jq .sessions[0].ledger.stored)" "$(fleet_total)"
}

@test "a machine and its clone each count for what they record" {
	push a
	cp -a a clone
	record_host a --append -g "$(workload split)" 0.1
	record_host clone --append -g "$(workload split)" 0.2
	shared=$(fleet_total)
	push a
	start_proxy
	kill_push clone 3 before
	push clone
	assert_equal "$(fleet_total)" $(($(samples '' "$(opreport --session-dir=a)") +
		$(samples '' "$(opreport --session-dir=clone)") - shared))
}

@test "a session adds nothing to its archive that was pushed" {
	add_history $((2 * HOUR)) 30 10
	oparchive --session-dir=session -o archive 2>/dev/null
	oparchive --push="$URL" --session-dir=archive/var/lib/oprofile --host=session
	push session
	assert_equal "$(fleet_total)" 300
	add_history "$HOUR" 10 10
	push session
	assert_equal "$(fleet_total)" 400
}

@test "what a damaged file held is counted as lost, and holds nothing up" {
	whole=$(samples '' "$(opreport --session-dir=c)")
	rm -r c/samples/current/split-*
	run -1 push c
	assert_contains "$output" 'were not pushed'
	record_host c --append "$(workload split)" 0.1
	push c
	assert_equal "$(fleet_total)" "$(samples '' "$(opreport --session-dir=c 2>/dev/null)")"
	assert_within "$(fleet --format=json | jq .sessions[0].ledger.lost)" "$whole" "$whole / 2"
	assert_contains "$(fleet 2>&1)" 'session fleet lost'
}
