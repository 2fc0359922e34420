# SPDX-License-Identifier: GPL-2.0-or-later
# Checks of a recorder (see recorder.bash) on work whose right profile is known.
# shellcheck disable=SC2154 # read_ledger sets taken, stored and lost

# assert_split REPORT: 60, 30 and 10 percent, of enough samples to tell.
assert_split() {
	assert_that "$(samples '' "$1") >= 500" samples
	assert_share sixty 60 3 "$1"
	assert_share thirty 30 3 "$1"
	assert_share ten 10 3 "$1"
	note "split: $(share sixty "$1"), $(share thirty "$1"), $(share ten "$1")"
}

# is_settled REPORT: whether its shares can be held to 3 points. On a loaded host a
# share of 2,500 samples has a standard error of one point, so one that is more than 2
# off is judged only on 10,000.
is_settled() {
	awk 'BEGIN { split("ten twenty thirty forty fifty sixty", names); for (i in names) due[names[i]] = 10 * i }
		/^ *[0-9]+ +[0-9]/ { all += $1; doubt += $NF in due && ($2 - due[$NF]) ^ 2 > 4 }
		END { exit all < (doubt ? 10000 : 2500) }' <<<"$1"
}

program_is_settled() {
	is_settled "$(report --symbols --merge=tgid --exclude-dependent "$program")"
}

# record_enough [--separate-thread] PROGRAM: on one CPU, with its output in runs.out.
record_enough() {
	local program=${*: -1} pin=(taskset -c "$(first_cpu)") separate=()
	if [[ $RECORDER == @(operf|pid) ]]; then
		record "${@:1:$#-1}" "${pin[@]}" "$program" 3
		cp job.out runs.out
		return
	fi
	(($# == 1)) || separate=('--separate=lib,kernel,thread')
	record_until program_is_settled "${separate[@]}" "${pin[@]}" "$program" 3
}

check_function_split() {
	local split
	split=$(workload split)
	record_enough "$split"
	assert_split "$(report --symbols --exclude-dependent "$split")"
	assert_that "$(samples '' "$(report)") == $stored" 'reported samples'
}

check_thread_split() {
	local threads total name tids rows count
	local -A percent=([fifty]=50 [thirty]=30 [twenty]=20)
	threads=$(workload threads)
	record_enough --separate-thread "$threads"
	total=$(samples '' "$(report --merge=tgid --exclude-dependent "$threads")")
	for name in "${!percent[@]}"; do
		tids=$(sed -n "s/^$name //p" runs.out)
		rows=$(report --symbols --merge=tgid --exclude-dependent "tid:${tids//$'\n'/,}")
		count=$(samples '' "$rows")
		note "thread $name: $count of $total samples"
		assert_share "$name" 100 3 "$rows"
		assert_within "100 * $count / $total" "${percent[$name]}" 3 "share of thread $name"
	done
}

first_cpu() {
	[[ $(</proc/self/status) =~ Cpus_allowed_list:.([0-9]+) ]]
	echo "${BASH_REMATCH[1]}"
}

# user_images: "APPLICATION COUNT IMAGE" for each row of user code.
user_images() {
	report --long-filenames | awk '
		function row(count, image) {
			if (!(image in kernel))
				print application, count, image
		}
		function end_application() { if (alone) row(alone, application) }
		BEGIN {
			kernel["/vmlinux"] = kernel["/no-vmlinux"] = kernel["[kernel-generated]"] = 1
			while ((getline <"/proc/modules") > 0)
				kernel["/" $1] = 1
		}
		/^ *[0-9]+ +[0-9]/ { end_application(); alone = $1; application = $3 }
		/^\t *[0-9]+ +[0-9]/ { alone = 0; row($1, $3) }
		END { end_application() }'
}

# refute_foreign_images PROGRAM...: no program has a sample in any image but itself
# and the C library. Sets rows; named, to the programs' user samples; and nameless,
# to the lost ones and those with no image, wherever they were filed.
refute_foreign_images() {
	local application count image
	named=0 nameless=$lost
	rows=$(user_images)
	while read -r application count image; do
		if [[ $image != /* && $image != *vdso* ]]; then
			nameless=$((nameless + count))
		elif [[ " $* " == *" $application "* ]]; then
			[[ $image == @("$application"|*/libc.so*|*/ld-linux*|*vdso*) ]] ||
				fail "$application has samples in $image" "$rows"
			named=$((named + count))
		fi
	done <<<"$rows"
	note "$named samples have an image, $nameless have none"
}

# assert_own_images PROGRAM...: that, and at most 1% are nameless.
assert_own_images() {
	local rows named nameless
	refute_foreign_images "$@"
	((named >= 200 && nameless * 100 <= named + nameless)) ||
		fail 'too few have an image' "$rows"
}

check_brief_processes() {
	local programs
	programs=("$(workload spawn)" "$(workload brief-a)" "$(workload brief-b)")
	record "${programs[0]}" "${1:-1000}" "${programs[@]:1}"
	assert_own_images "${programs[@]}"

	# The two do equal work, so neither's samples have gone elsewhere.
	local rows a b
	rows=$(report --symbols "${programs[@]:1}")
	a=$(samples brief_a "$rows") b=$(samples brief_b "$rows")
	assert_within "100 * $a / ($a + $b)" 50 10 'share of brief_a'
}

churn_has_enough() {
	(($(samples '' "$(report --exclude-dependent "$churn")") >= 250))
}

check_mapping_churn() {
	local churn
	churn=$(workload churn)
	if [[ $RECORDER == @(operf|pid) ]]; then
		record "$churn" 1 "$(workload split)"
	else
		record_until churn_has_enough "$churn" 0.7 "$(workload split)"
	fi
	assert_own_images "$churn"
	assert_that "$(share steady "$(report --symbols --exclude-dependent "$churn")") > 90"
}

# Stops the daemon's worker while it is sent more than its ring can hold.
check_ledger_with_losses() {
	local split worker
	split=$(workload split)
	start_recorder --buffer-size=64 --cpu-buffer-size=64
	perform "$split" 0.3
	worker=$(worker_pid)
	kill -STOP "$worker"
	perform "$split" 1.5
	kill -CONT "$worker"
	perform "$split" 0.3
	stop_recorder
	note "taken $taken, stored $stored, lost $lost"
	assert_that "$lost > 0 && $stored > 0"
	assert_that "$(samples '' "$(report 2>warning)") == $stored" 'reported samples'
	assert_contains "$(<warning)" lost
}

# Once a program has ended, a dump must give all that it will ever have.
check_dump_is_complete() {
	local split round dumped=0 before
	split=$(workload split)
	start_recorder
	for round in 1 2 3; do
		before=$dumped
		perform "$split" 0.2
		control --dump
		dumped=$(samples '' "$(report --exclude-dependent "$split")")
		assert_that "$dumped > $before" "samples after round $round"
	done
	control --shutdown
	assert_equal "$(samples '' "$(report --exclude-dependent "$split")")" "$dumped"
}
