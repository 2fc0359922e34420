# SPDX-License-Identifier: GPL-2.0-or-later
# The checks of stacks.bash, and more, for the system-wide collectors in a guest.
# An emulator's clock runs on while it waits, so each case runs for longer.
: "${STACK_SECONDS:=0.3}"
# shellcheck source=stacks.bash
source "${BASH_SOURCE[0]%/*}/stacks.bash"

# check_stacks [OPCONTROL_OPTION]... NAME...: each check_stack_NAME, in one
# recording, since an emulator is slow to start one. The checks are gone through
# twice: to run their programs, each under its check's name, and to judge them.
# shellcheck disable=SC2317 # the checks call these functions
check_stacks() {
	local name options=()
	while [[ $1 == --* ]]; do options+=("$1") && shift; done
	start_recorder --callgraph=1024 "${options[@]}"
	(
		record_stacks() { cp "$1" "$name" && perform "$PWD/$name" "${@:2}"; }
		assert_stacks() { :; }
		fold_recursion() { :; }
		for name; do "check_stack_$name"; done
	)
	stop_recorder
	report --format=folded >all
	(
		record_stacks() { grep -aE "^$name( [^;]*)?;" all >folded || fail "$name has no stacks"; }
		for name; do echo "$name:" && "check_stack_$name"; done
	)
}

check_stack_huge() {
	record_case huge
	assert_stacks spin "$(beyond_perf_event "$MAIN" 'huge;spin')"
}

check_stack_huge_thread() {
	record_case huge_thread
	assert_stacks spin "$(beyond_perf_event "[^;[]+;$ANY;in_huge_thread" 'huge;spin')"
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
	assert_stacks read_zero "$MAIN;reading;[_a-zA-Z]*read;$entry;($ANY;)+vfs_read;read_zero"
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
