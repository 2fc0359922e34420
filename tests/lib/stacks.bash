# SPDX-License-Identifier: GPL-2.0-or-later
# Checks of a recorder (see recorder.bash) on work whose stack is known. Each makes
# one recording, of STACK_SECONDS of CPU time.
: "${STACK_SECONDS:=0.15}"
STACK_OPTIONS=() # for opcontrol

# Patterns for folded stacks. Names in the C library depend on its debug file.
ANY='[^;]+'
MAIN="_start;$ANY;$ANY;main"
THREAD="[^;]*(clone|thread_start|libc)[^;]*;$ANY"
CUT='\[truncated\]'

# record_stacks COMMAND...: leaves the folded stacks in the file `folded`.
record_stacks() {
	if [[ $RECORDER == operf ]]; then
		record --callgraph "$@"
	else
		start_recorder --callgraph=1024 "${STACK_OPTIONS[@]}"
		perform "$@"
		stop_recorder
	fi
	report --format=folded >folded
}

# record_case CASE [WORKLOAD]: of tests/workloads/stacks.c.
record_case() {
	record_stacks "$(workload "${2:-stacks}")" "$1" "$STACK_SECONDS"
}

# count_stacks PATTERN: the samples in `folded` whose line matches.
count_stacks() {
	{ grep -aE -- "$1" folded || :; } | awk '{ sum += $NF } END { print sum + 0 }'
}

# too_few_samples FUNCTION
too_few_samples() {
	fail "too few samples in $1" "$(cut -c -400 folded)"
}

# assert_stacks FUNCTION STACK: some samples have a frame FUNCTION, and all of
# those begin with STACK. Both are extended regular expressions.
assert_stacks() {
	local wrong
	(($(count_stacks ";($1)[; ]") >= 5)) || too_few_samples "$1" || return
	wrong=$(grep -aE ";($1)[; ]" folded | grep -avE "^$ANY;($2)[; ]" | cut -c -400)
	[[ -z $wrong ]] || fail "expected: $2" "$wrong"
}

# assert_mostly_whole APPLICATION: 99% of its stacks reach the start of a thread.
assert_mostly_whole() {
	local all short
	all=$(count_stacks "^$1;") short=$(count_stacks "^$1;$CUT")
	note "$1: $short of $all stacks stop short"
	((all >= 100 && short * 100 <= all)) ||
		fail 'too few are whole' "$(grep -aE "^$1;$CUT" folded | cut -c -400)"
}

# beyond_perf_event STACK END: only the module need get more than the END.
beyond_perf_event() {
	if [[ $RECORDER == module ]]; then echo "$1;$2"; else echo "($1|$CUT(;$ANY)?);$2"; fi
}

check_stack_plain() {
	record_case plain "$@"
	assert_stacks spin "$MAIN;plain;spin"
}

check_stack_static() {
	check_stack_plain stacks-static
}

check_stack_debug_frame() {
	check_stack_plain stacks-debug-frame
}

check_stack_thread() {
	record_case thread
	assert_stacks spin "$THREAD;in_thread;spin"
}

check_stack_loader() {
	record_case loader
	assert_stacks spin "[^;]*(_start|ld-linux)[^;]*;$ANY;early;spin"
}

check_stack_signal() {
	record_case signalled
	assert_stacks spin "$MAIN;signalled;trap;$ANY;handler;spin"
}

check_stack_altstack() {
	record_case altstack
	assert_stacks spin "($MAIN;altstack|$CUT(;altstack)?);trap;$ANY;handler;spin"
}

check_stack_vfork() {
	record_case vforked
	assert_stacks spin "$MAIN;vforked;_*(libc_)?vfork;$ANY;handler;spin"
}

check_stack_plt() {
	record_case stubs "$@"
	assert_stacks 'labs@plt' "$MAIN;stubs;labs@plt"
}

check_stack_plt_undescribed() {
	check_stack_plt stacks-lld
}

check_stack_vdso() {
	local named='[_a-z]*clock_getres'
	record_case vdso
	assert_stacks "$named" "$MAIN;vdso;$named"
	# The C library's function, then the vDSO's.
	assert_stacks "$named;$named" "$MAIN;vdso;$named;$named"
}

check_stack_realigned() {
	record_case realigned
	assert_stacks spin "$MAIN;realigned;spin"
}

check_stack_expression() {
	record_case assembly
	assert_stacks by_expression "$MAIN;assembly;by_expression"
}

check_stack_coroutine() {
	record_case coroutine
	assert_stacks spin "[^;]*(context|libc)[^;]*;in_coroutine;spin"
}

check_stack_deleted() {
	as_user cp "$(workload stacks)" doomed
	record_stacks "$PWD/doomed" deleted "$STACK_SECONDS"
	assert_stacks spin "$MAIN;deleted;spin"
}

check_stack_generated() {
	record_case generated
	assert_stacks spin "$MAIN;generated;$ANY;spin"
}

# The frame pointer is that of an outer function: to follow it would skip a frame.
check_stack_undescribed() {
	record_case undescribed
	assert_stacks spin "$CUT;without_rules;spin"
}

check_stack_garbage() {
	record_case garbage
	assert_stacks spin "$CUT;garbage;spin"
}

# Writes each run of descend as "descend*COUNT".
fold_recursion() {
	awk '{ count = gsub(/descend;/, "%"); sub(/%+/, "descend*" count ";") } 1' folded >runs
	mv runs folded
}

check_stack_deep() {
	record_case deep
	fold_recursion
	assert_stacks spin "$MAIN;deep;descend\*1000;spin"
}

# Frames below spin, in the C library or the kernel, count too.
check_stack_too_deep() {
	record_case too_deep
	fold_recursion
	assert_stacks spin "$CUT;descend\*[0-9]+;spin"
	assert_stacks 'descend\*1023' "$CUT;descend\*1023;spin"
}

check_stack_large() {
	record_case large
	assert_stacks spin "$(beyond_perf_event "$MAIN" 'large;spin')"
}

check_stack_untouched() {
	record_case untouched
	assert_stacks spin "$(beyond_perf_event "$MAIN" 'untouched;spin')"
}

# x86-64 only.
check_stack_narrow() {
	record_stacks "$(workload narrow)"
	assert_stacks spin "$CUT;spin"
}

check_stack_openssl() {
	record_stacks openssl speed -seconds "${1:-1}" -bytes 16384 sha512
	assert_mostly_whole openssl
}
