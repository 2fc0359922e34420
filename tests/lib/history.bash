# SPDX-License-Identifier: GPL-2.0-or-later
# For a daemon that runs long, or dies. It comes after recorder.bash.
# shellcheck disable=SC2034,SC2154 # the counts are shared with the suites

HOUR=3600 DAY=86400

# add_history AGE FLUSHES SAMPLES: see aged-session.c. No daemon may be running.
# AGED is the samples that have been added so.
add_history() {
	[[ -x aged-session ]] || cp "$OP_BUILD/tests/cli/aged-session" .
	as_user mkdir -p "$SESSION"
	as_user env -C "$SESSION" "$PWD/aged-session" "$@"
	AGED=$((${AGED-0} + $2 * $3))
}

# read_session [SPECIFICATION]...: from one report, which must have met no damage
# and must agree with its ledger. Sets stored, unwritten, expired and aged.
# shellcheck disable=SC2120 # the suites give some
read_session() {
	local me=$BASHPID counts shown taken lost
	report --format=json "$@" >"report.$me" 2>"warnings.$me" ||
		fail "$(<"warnings.$me")" || return
	! grep -E 'damaged|cut short|cannot read|is missing' "warnings.$me" || return
	counts=$(jq -r '.sessions[0].ledger as $l |
		[$l.taken, $l.stored, $l.lost, $l.lost_by_cause.write, $l.lost_by_cause.expired,
		([.rows[].counts[].samples] | add),
		([.rows[] | select(.image == "/aged") | .counts[].samples] | add // 0)] |
		@tsv' "report.$me") || return
	read -r taken stored lost unwritten expired shown aged <<<"$counts"
	((taken == stored + lost && shown == stored)) ||
		fail "taken $taken, stored $stored, lost $lost, but the report has $shown"
}

# in_target COMMAND...: in the background, where the recorder sees it. It
# goes on until end_jobs.
in_target() {
	perform eval "${*@Q} >/dev/null & echo \$! >work.pid"
}

end_jobs() {
	local file
	for file in *.pid; do
		[[ ! -e $file ]] || kill "$(<"$file")" || :
	done
}

kib_used() {
	# A file may go while du reads.
	{ du -sk "$SESSION" 2>/dev/null || :; } | cut -f1
}

# Flushes without pause until the daemon dies. Each line of "dumped" is a number
# of samples that a dump has promised to keep.
dump_until_death() {
	while [[ $(control --status) =~ stored\ ([0-9]+) ]] && control --dump; do
		echo "${BASH_REMATCH[1]}" >>dumped
	done 2>/dev/null
}

# Also until the daemon dies, but with no pause at all, so that it is mostly in a
# flush.
flood_with_dumps() {
	python3 -S - "$SESSION/control" 2>/dev/null <<-'END'
		import socket, sys
		while True:
		    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as daemon:
		        daemon.connect(sys.argv[1])
		        daemon.send(b"dump")
		        assert daemon.recv(4096)
	END
}

# Counts the moment at which the stopped worker $1 is, as flushing or compacting.
count_moment() {
	if grep -qx upkeep "/proc/$1"/task/*/comm 2>/dev/null; then
		compacting=$((compacting + 1))
	elif [[ -n $(find "/proc/$1/fd" -lname '*/samples/current*' 2>/dev/null) ]]; then
		flushing=$((flushing + 1))
	fi
}

# kill_daemon ROUND: the broker, the worker or both, at a random moment. That is
# early in the rounds that begin with something to compact.
kill_daemon() {
	local pids dumpers=()
	read -r 'pids[0]' <"$SESSION/lock"
	read -r 'pids[1]' <"/proc/${pids[0]}/task/${pids[0]}/children" || :
	dump_until_death 3>&- &
	dumpers+=($!)
	flood_with_dumps 3>&- &
	dumpers+=($!)
	sleep "$(($1 % 4 ? RANDOM % 300 : RANDOM % 20))e-3"
	kill -STOP "${pids[1]}"
	count_moment "${pids[1]}"
	case $(($1 % 3)) in
	2) kill -KILL "${pids[@]}" || : ;; # the first may take the second with it
	*) kill -KILL "${pids[$1 % 3]}" ;;
	esac
	wait "${dumpers[@]}" || :
}

assert_nothing_lost() {
	read_session || return
	assert_equal "$aged" "$AGED" || return
	assert_that "$stored >= $(tail -n 1 dumped)" 'what was dumped' || return
	echo "$stored" >>dumped
}

# kill_often ROUNDS: every other start comes at once, and meets the daemon dying.
kill_often() {
	local round flushing=0 compacting=0
	echo 0 >dumped
	start_target
	in_target "$(workload novelty)" 1000000
	for ((round = 0; round < $1; round++)); do
		if ((round % 4 == 0)); then
			[[ ! -e $SESSION/lock ]] || flock "$SESSION/lock" true
			add_history $((3 * DAY + ($1 - round) * HOUR)) 60 5000
		fi
		control --start --pid="$TARGET" --callgraph=8 >start.out 2>&1 || fail "$(<start.out)"
		kill_daemon "$round"
		((round % 2)) || assert_nothing_lost
	done
	control --start --pid="$TARGET"
	control --dump
	assert_nothing_lost
	assert_that "$stored > $AGED" 'samples of the program'
	note "$1 kills: $flushing in a flush, $compacting in a compaction"
	FLUSHING=$flushing COMPACTING=$compacting
}
