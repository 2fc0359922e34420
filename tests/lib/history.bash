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
		[[ ! -e $file ]] || { kill "$(<"$file")" && kill -CONT "$(<"$file")"; } 2>/dev/null || :
	done
}

kib_used() {
	# A file may go while du reads.
	{ du -sk "$SESSION" 2>/dev/null || :; } | cut -f1
}

# dump_until_death [DUMPS]: fails if the daemon outlives them. Each line of "dumped"
# is a number of samples, besides the AGED, that a dump has promised to keep.
dump_until_death() {
	local left stored
	for ((left = ${1-100000}; left; left--)); do
		[[ $(control --status) =~ stored\ ([0-9]+) ]] || return 0
		stored=${BASH_REMATCH[1]}
		control --dump || return 0
		echo $((stored - AGED)) >>dumped
	done 2>dump.err
	return 1
}

# About how many calls each phase of fatal-call.c has: in a start, in the first few
# flushes, and in the steps that one add_history of kill_often makes due.
declare -gA CALLS=([start]=60 [flush]=120 [merge]=50 [publish]=10)

# start_doomed PHASE CALL VICTIM [OPTION]...: see fatal-call.c.
start_doomed() {
	: >death
	chmod 666 death
	FATAL_PHASE=$1 FATAL_CALL=$2 FATAL_VICTIM=$3 FATAL_NOTE=$PWD/death \
		LD_PRELOAD=$FATAL_LIBRARY control --start "${@:4}" >start.out 2>&1 ||
		[[ -s death ]] || fail "$(<start.out)"
}

# kill_daemon broker|worker|both
kill_daemon() {
	local broker worker
	read -r broker <"$SESSION/lock"
	read -r worker <"/proc/$broker/task/$broker/children" || :
	case $1 in
	broker) kill -KILL "$broker" ;;
	worker) kill -KILL "$worker" ;;
	both) kill -KILL "$broker" "$worker" || : ;; # the first may take the second with it
	esac
}

# live_and_die PHASE: at a random call of that phase; for "any", at a random time.
# The limit on the size is one that has new samples merged too, and none dropped.
live_and_die() {
	local victims=(broker worker both) dumper
	local victim=${victims[RANDOM % 3]} call=$((RANDOM % ${CALLS[$1]-1}))
	start_doomed "$1" $call "$victim" --pid="$TARGET" --callgraph=8 --max-size=128M
	if [[ $1 == any ]]; then
		dump_until_death 3>&- &
		dumper=$!
		sleep "$((RANDOM % 200))e-3"
		kill_daemon "$victim"
		wait $dumper
	elif ! dump_until_death 20; then
		kill_daemon "$victim" || [[ -s death ]]
		dump_until_death
	fi
	[[ -s death ]] || echo other >death
	echo "$(<death) (aimed at call $call of $1; $victim)" >>deaths
}

assert_nothing_lost() {
	read_session || fail "$(tail -n 1 deaths)" || return
	assert_equal "$aged" "$AGED" || return
	assert_that "$stored - $AGED >= $(sort -n dumped | tail -n 1)" 'what was dumped' || return
	echo $((stored - AGED)) >>dumped
}

# deaths_in PHASE
deaths_in() {
	grep -c "^$1 " deaths || :
}

# kill_often ROUNDS: the session is checked after each, before new samples could hide
# a loss. After half of them a start comes first, and meets the daemon dying.
kill_often() {
	local round program phases=(flush merge publish any flush start)
	FATAL_LIBRARY=$(workload fatal-call)
	echo 0 >dumped
	start_target
	in_target "$(workload novelty)" 1000000
	program=$(<work.pid)
	for ((round = 0; round < $1; round++)); do
		add_history $((3 * DAY + ($1 - round) * HOUR)) 10 50
		kill -CONT "$program"
		live_and_die "${phases[round % ${#phases[@]}]}"
		kill -STOP "$program"
		if ((RANDOM % 2)); then
			control --start-daemon --pid="$TARGET" >start.out 2>&1 || fail "$(<start.out)"
			kill_daemon both
		fi
		[[ ! -e $SESSION/lock ]] || flock -w 60 "$SESSION/lock" true
		assert_nothing_lost
	done
	kill -CONT "$program"
	control --start --pid="$TARGET"
	perform "$(workload split)" 0.05
	control --shutdown
	assert_nothing_lost
	assert_that "$stored > $AGED" 'samples of the program'
	assert_equal "$(find "$SESSION" -name 'draft*' -o -name '*.new')" ''
	note "$1 kills: $(deaths_in flush) in a flush, $(deaths_in merge) in a compaction's merge, $(
		deaths_in publish) in its commit, $(deaths_in start) in a start, $(
		deaths_in other) at other times; $((stored - AGED)) samples kept"
}
