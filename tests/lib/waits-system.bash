# SPDX-License-Identifier: GPL-2.0-or-later
# More checks of --off-cpu, mostly for the system-wide collectors in a guest.
# Load waits.bash first.

# The workload gets a CPU without the recorder, where there is a second. The
# recorder's own stacks would crowd that CPU's ring, and its wake-ups blur the times.
record_wait_cases_once() {
	local each program mask
	program=$(workload waits) mask=$(($(nproc) > 1 ? 2 : 1))
	start_waits_recorder
	((mask == 1)) || taskset -ap 1 "$(worker_pid)" >/dev/null
	for each; do taskset $mask "$program" "${each% *}" "${each#* }"; done >job.out
	stop_recorder
	read_waits
}

# record_wait_cases 'CASE NUMBER'...: as record_waits, but all in one recording,
# since an emulator is slow to start one.
record_wait_cases() {
	record_undisturbed record_wait_cases_once "$@"
}

# assert_all_waited FUNCTION...
assert_all_waited() {
	local name
	for name; do assert_waited "$name" || return; done
}

# Starts a process that waits in `reader` until end_reader.
start_reader() {
	mkfifo input ready
	"$(workload waits)" read <>input >ready 3>&- &
	READER=$!
	read -r _ <ready
}

end_reader() {
	[[ -z ${READER-} ]] || kill "$READER"
}

# timed_control VERB...: sets began and ended, in microseconds.
timed_control() {
	began=${EPOCHREALTIME/./}
	control "$@"
	ended=${EPOCHREALTIME/./}
}

# assert_read_for LEAST MOST: the reader's time, all of it on its whole stack.
assert_read_for() {
	local time
	time=$(waited "^waits;$MAIN;reader;.*;(anon_)?pipe_read;" blocked)
	note "reader: recorded $time us, of $1 to $2"
	assert_that "$time >= $1 && $time <= $2" 'time in reader' || fail "$(<blocked)"
	assert_equal "$(waited '' blocked)" "$time"
}

# Each command takes effect at some moment while it runs, which bounds the time.
check_waits_in_progress() {
	local began ended least most
	start_reader
	control --start-daemon --collector="$RECORDER" --off-cpu
	timed_control --start
	least=$((-ended)) most=$((-began))
	sleep 1
	control --dump
	sleep 1
	timed_control --dump
	read_waits "tgid:$READER"
	# A later flush may have added to what the report saw.
	assert_read_for $((least + began)) $((most + ${EPOCHREALTIME/./}))
	timed_control --stop
	least=$((least + began)) most=$((most + ended))
	sleep 2
	timed_control --start
	least=$((least - ended)) most=$((most - began))
	sleep 1
	timed_control --stop
	read_waits "tgid:$READER"
	assert_read_for $((least + began)) $((most + ended))
	read_ledger "$(control --status)"
}
