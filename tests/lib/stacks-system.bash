# SPDX-License-Identifier: GPL-2.0-or-later
# The checks of stacks.bash, and more, for the system-wide collectors in a guest.
# shellcheck disable=SC2030,SC2031,SC2317 # the checks call what is redefined here
# shellcheck source=stacks.bash
source "${BASH_SOURCE[0]%/*}/stacks.bash"

# A low rate and large rings hold while the host is busy elsewhere.
STACK_OPTIONS=(--frequency=200 --cpu-buffer-size=4096)

# run_cases NAME...: only the program of each check, under the check's name.
run_cases() (
	local name
	record_stacks() { cp "$1" "$name" && perform "$PWD/$name" "${@:2}"; }
	assert_stacks() { :; }
	fold_recursion() { :; }
	for name; do "check_stack_$name"; done
)

# judge_cases NAME...: the rest of each. Prints those that need more samples.
# Stacks that match EXCUSED are not judged.
judge_cases() (
	local name
	report --format=folded >all 2>report.err
	record_stacks() { grep -aE "^$name( [^;]*)?;" all | grep -avE "${EXCUSED:-^$}" >folded || :; }
	too_few_samples() { echo "$name"; }
	for name; do "check_stack_$name"; done
)

# check_stacks [OPCONTROL_OPTION]... NAME...: each check_stack_NAME, in one
# recording, since an emulator is slow to start one. Its clock runs on while the
# host is busy elsewhere, so a case is run again until it has enough samples.
check_stacks() {
	local names options=()
	while [[ $1 == --* ]]; do options+=("$1") && shift; done
	names=("$@")
	start_recorder --callgraph=1024 "${STACK_OPTIONS[@]}" "${options[@]}"
	control --dump
	for _ in {1..12}; do
		run_cases "${names[@]}"
		control --dump
		judge_cases "${names[@]}" >again
		[[ -s again ]] || break
		mapfile -t names < <(uniq again)
	done
	stop_recorder
	[[ ! -s again ]] || fail "too few samples: ${names[*]}" "$(grep -a "^${names[0]};" all)"
}

check_stack_huge() {
	record_case huge
	assert_stacks spin "$(beyond_perf_event "$MAIN" 'huge;spin')"
}

check_stack_huge_thread() {
	record_case huge_thread
	assert_stacks spin "$(beyond_perf_event "$THREAD;in_huge_thread" 'huge;spin')"
}

check_stack_bottomless() {
	record_case bottomless
	assert_stacks spin "$CUT;bottomless;spin"
}

# Only the module copies the stack that a signal has left.
check_stack_both_stacks() {
	record_case altstack
	assert_stacks spin "$MAIN;altstack;trap;$ANY;handler;spin"
}

check_stack_system_call() {
	local entry='(entry_SYSCALL_64[a-z_]*|el0t_64_sync)'
	record_case reading
	assert_stacks "reading;($ANY;)*vfs_read" \
		"$MAIN;reading;[_a-zA-Z]*read;$entry;($ANY;)+vfs_read"
}

check_stack_page_fault() {
	local entry='(asm_exc_page_fault|el0t_64_sync)'
	record_case faulting
	assert_stacks "touch;($ANY;)*handle_mm_fault" \
		"$MAIN;faulting;touch;$entry;($ANY;)+handle_mm_fault"
}

# For a recording of page faults, which are sampled at their instruction.
check_stack_fault_event() {
	record_case faulting
	assert_stacks touch "$MAIN;faulting;touch"
}
