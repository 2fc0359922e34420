# SPDX-License-Identifier: GPL-2.0-or-later
# One way to drive every recorder, so that one check serves them all. A RECORDER
# is operf or pid (opcontrol --pid), both without privilege; or module or perf,
# which record the whole system and so are for guests alone.

# use_recorder RECORDER: in a fresh directory. Pair it with end_recorder.
use_recorder() {
	RECORDER=$1
	enter_scratch
	SESSION=$PWD/session
}

control() {
	local as=()
	[[ $RECORDER != pid ]] || as=("${AS_USER[@]}")
	"${as[@]}" opcontrol --config="$PWD/daemonrc" --session-dir="$SESSION" "$@" 3>&-
}

report() {
	opreport --session-dir="$SESSION" "$@"
}

# What `opcontrol --pid` watches: a shell that runs what `perform` sends it.
start_target() {
	mkfifo -m 666 jobs.fifo results
	# shellcheck disable=SC2016
	"${AS_USER[@]}" bash -c 'echo 0 >results
		while read -r job <jobs.fifo; do eval "$job" >job.out; echo $? >results; done' 3>&- &
	TARGET=$!
	read -r _ <results
}

# start_recorder [OPCONTROL_OPTION]...
start_recorder() {
	if [[ $RECORDER == pid ]]; then
		start_target
		control --start --pid="$TARGET" "$@"
	else
		control --start --collector="$RECORDER" "$@"
	fi
}

# perform COMMAND...: runs it where the recorder sees it, with output to job.out.
perform() {
	local result
	if [[ $RECORDER == pid ]]; then
		echo "${*@Q}" >jobs.fifo
		read -r result <results
		return "$result"
	fi
	"$@" >job.out
}

# Sets taken, stored and lost.
stop_recorder() {
	control --stop
	read_ledger "$(control --status)"
}

# record [--separate-thread] COMMAND...: from start to stop.
record() {
	local operf=() opcontrol=()
	if [[ $1 == --separate-thread ]]; then
		operf=("$1") opcontrol=('--separate=lib,kernel,thread')
		shift
	fi
	if [[ $RECORDER == operf ]]; then
		as_user operf --session-dir="$SESSION" "${operf[@]}" "$@" >job.out 2>operf.err ||
			fail "$(<operf.err)"
		read_ledger "$(<operf.err)"
	else
		start_recorder "${opcontrol[@]}"
		perform "$@"
		stop_recorder
	fi
}

# record_until TEST [OPCONTROL_OPTION]... COMMAND...: system-wide, runs the command
# until the test finds enough samples, with its output in runs.out. A guest's clock
# runs on while the host is busy elsewhere, so a second of CPU time may bring few.
record_until() {
	local test=$1 options=()
	while shift && [[ $1 == --* ]]; do options+=("$1"); done
	start_recorder "${options[@]}"
	for _ in {1..20}; do
		"$@" >>runs.out
		control --dump
		if "$test"; then break; fi
	done
	stop_recorder
}

# The process that drains the rings. The lock names its parent, if it has one.
worker_pid() {
	local pid
	pid=$(<"$SESSION/lock")
	pgrep -P "$pid" || echo "$pid"
}

end_recorder() {
	if [[ -s ${SESSION-}/lock && $RECORDER != operf ]]; then
		kill -CONT "$(worker_pid)" || :
		control --shutdown
	fi
	[[ -z ${TARGET-} ]] || kill "$TARGET"
}
