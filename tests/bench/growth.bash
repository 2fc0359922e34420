# SPDX-License-Identifier: GPL-2.0-or-later
# opreport -l at ten times one thing. The other column is the report at one time,
# so the ratio is the growth. It may be 10 where ten times as much is reported.

row growth-samples-time '10 times the samples, same rows: CPU ms' 'ratio<=1.2'
row growth-samples-memory '  peak MB' 'ratio<=1.2'
row growth-length-time '10 times as long, same rows: CPU ms' 'ratio<=1.2'
row growth-length-memory '  peak MB' 'ratio<=1.2'
row growth-threads-time '10,000 threads, a column each: CPU ms' 'ratio<=10'
row growth-threads-memory '  peak MB' 'ratio<=10'
row growth-merged-time '10,000 threads merged, same rows: CPU ms' 'ratio<=1.2'
row growth-merged-memory '  peak MB' 'ratio<=1.2'
row growth-images-time '1,000 images: CPU ms' 'ratio<=10'
row growth-images-memory '  peak MB' 'ratio<=10'
row growth-symbols-time '1,000,000 symbols, all sampled: CPU ms' 'ratio<=10'
row growth-symbols-memory '  peak MB' 'ratio<=10'

# growth_program FUNCTIONS: builds program-FUNCTIONS, which runs through them all.
growth_program() {
	awk -v n="$1" 'BEGIN {
		print ".globl main; main:"
		for (i = 0; i < n; i++)
			printf ".type f%d, %%function; f%d: .nops 16; .size f%d, 16\n", i, i, i
		print "ret"
	}' | cc -x assembler -Wa,--noexecstack -pie -o "program-$1" -
}

# growth_session NAME FLUSHES SAMPLES THREADS FUNCTIONS IMAGES: see growth-session.c.
growth_session() {
	local program=$PWD/program-$5 start image
	[ -e "$program" ] || growth_program "$5"
	# In a position-independent program, the address of code is its offset.
	start=$(nm -p "$program" | awk '$3 == "main" { print $1 }')
	mkdir "$1"
	for ((image = 0; image < $6; image++)); do ln "$program" "$1/image-$image"; done
	(cd "$1" && "${OP_BUILD:?make bench sets it}/tests/bench/growth-session" \
		"$2" "$3" "$4" $((16#$start)) "$5" "$PWD"/image-*)
	echo $(($5 * $6)) >"$1/rows"
}

# growth_cost SESSION [OPTION]...: prints the CPU ms and the peak MB of its report,
# which must name every function.
growth_cost() {
	local TIMEFORMAT='%3U %3S' session=$1 user system
	shift
	{ time XDG_CACHE_HOME=$(mktemp -dp "$PWD") command time -f %M -o peak \
		opreport --session-dir="$session" -l "$@" >report 2>>log; } 2>cpu ||
		{ cat log >&2; return 1; }
	(($(grep -c ' f[0-9]*$' report) == $(<"$session/rows"))) ||
		{ echo "the report of $session lacks rows" >&2; return 1; }
	read -r user system <cpu
	echo "1000*($user+$system) $(<peak)/1024"
}

# growth_rows NAME SMALL LARGE [OPTION]...
growth_rows() {
	local small large
	small=$(growth_cost "$2" "${@:4}")
	large=$(growth_cost "$3" "${@:4}")
	result "growth-$1-time" "${large% *}" "${small% *}"
	result "growth-$1-memory" "${large#* }" "${small#* }"
}

growth_run() {
	growth_session base 12 40000 1 10000 1
	growth_session samples 12 400000 1 10000 1
	growth_rows samples base samples
	growth_session length 120 40000 1 10000 1
	growth_rows length base length
	growth_session few-threads 1 20 1000 100 1
	growth_session threads 1 20 10000 100 1
	growth_rows threads few-threads threads
	growth_rows merged few-threads threads --merge=tid
	growth_session few-images 1 100 1 100 100
	growth_session images 1 100 1 100 1000
	growth_rows images few-images images
	growth_session few-symbols 1 100000 1 100000 1
	growth_session symbols 1 1000000 1 1000000 1
	growth_rows symbols few-symbols symbols
}
