#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# opreport --format=profile, and what the tools make of the file.
# shellcheck disable=SC2016,SC2154 # run sets $stderr
load ../lib/common
load ../lib/classic
load ../lib/generated

# Two sessions of one program, which has inlined code.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$(workload lines)" prog
	for name in first current; do
		operf --callgraph --label work=3 ./prog 0.3 2>/dev/null >&2
		[[ $name == current ]] || mv oprofile_data/samples/{current,$name}
	done
	opreport --format=profile -o one.profile 2>/dev/null
}

setup() {
	enter_scratch
	prog=$BATS_FILE_TMPDIR/prog
	own=lib-image:$prog # a kernel's addresses and lines are not saved
	cp -r "$BATS_FILE_TMPDIR"/{oprofile_data,one.profile} .
}

teardown() {
	[[ ! -e $prog.away ]] || mv "$prog"{.away,}
}

# report WORDS: its output, with each argument split into words.
report() {
	local words
	read -ra words <<<"$*"
	opreport "${words[@]}" 2>/dev/null | gzip -cdf | cat -v
	return "${PIPESTATUS[0]}"
}

# assert_same SESSION SAVED OPTIONS...: the reports agree, once all else is gone.
assert_same() {
	local options reports=() actual
	for options in "${@:3}"; do reports+=("$(report "$options" "$1")"); done
	rm -r oprofile_data
	mv "$prog"{,.away}
	for options in "${@:3}"; do
		actual=$(report "$options" "$2")
		[[ $actual == "${reports[0]}" ]] || fail "opreport $options differs"
		reports=("${reports[@]:1}")
	done
}

@test "every report is the session's, with the session and the program gone" {
	run -0 opreport -l --inlines one.profile
	assert_contains "$output" '[inlined]'
	assert_same '' profile:one.profile '' -l '-l -f' "-d -g $own" -c --tree \
		'--tree=bottom-up --inlines' "-l -g --inlines $own" '-c --inlines' \
		--format={folded,pprof,speedscope} '--format=folded --inlines' '--format=csv -l' \
		--by={thread,process,command} '-l comm:prog'
}

@test "the page has the session's data" {
	# In a library's assembly, only a session names operands by the debug file.
	opreport --format=html -o session.html "$own"
	opreport --format=html -o saved.html "$own" one.profile
	# What would supply a missing name is all that differs.
	sed -i -E 's/"remedy":"[^"]*"//g' session.html saved.html
	cmp session.html saved.html
}

@test "it is named by profile:, by archive: or by itself, and is saved again unchanged" {
	expected=$(opreport -c --inlines 2>/dev/null)
	cp one.profile 'a, b'
	opreport --format=profile one.profile >again
	for word in profile:one.profile archive:one.profile one.profile 'profile:a, b' again; do
		run -0 --separate-stderr opreport -c --inlines "$word"
		assert_equal "$output" "$expected"
		refute_contains "$stderr" Using
	done
}

@test "several files add up as their sessions do, and stand in braces" {
	opreport --format=profile -o two.profile session:first
	expected=$(opreport -l '{' session:first '}' '{' '}' 2>/dev/null)
	run -0 --separate-stderr opreport -l '{' two.profile '}' '{' '}'
	assert_equal "$output" "$expected"
	assert_same session:first,current profile:two.profile,one.profile -l '-c --inlines' --format=folded
}

@test "the sessions of one file stay apart" {
	opreport --format=profile -o both session:first,current
	assert_refused 'choose from first, current' opreport both session:third
	assert_same '{ session:first } { session:current }' \
		'both { session:first } { session-exclude:first }' -l
}

@test "a file is a baseline, with its labels and its noise" {
	cp -r oprofile_data/samples/{first,fifth}
	cp -r oprofile_data/samples/{current,copy}
	opreport --format=profile -o old 'session:f*'
	opreport --format=profile -o new 'session:c*'
	assert_same '{ session:first,fifth } { session:copy,current }' '{ old session:first,fifth } { new }' \
		'--absolute --format=csv' '--per=work --format=csv' '--absolute --format=folded'
	run -0 opreport --fail-if-slower=50 '{' old '}' '{' new '}'
	assert_refused 'cannot be added up' opreport --absolute '{' old archive:. '}' '{' new '}'
}

@test "stripped functions pair up across a rebuild" {
	for build in 1 2; do
		echo "void pad(void) { __asm__(\".zero $((build * 256))\"); }
		static __attribute__((noipa)) void hidden(void) { for (volatile long i = 0; i < 100000000; i++); }
		int main(void) { hidden(); }" | gcc -O0 -rdynamic -s -x c -o rebuilt -
		operf --callgraph ./rebuilt
		opreport --format=profile -o "$build"
	done
	rm rebuilt
	run -0 --separate-stderr opreport --absolute --format=csv lib-image:rebuilt '{' 1 '}' '{' 2 '}'
	assert_equal "$(grep -c func@ <<<"$output")" 1
}

@test "a window is taken from a file, and a file from a window" {
	first=$(opreport -n -l 2>/dev/null)
	opcontrol --config=settings --session-dir=oprofile_data --mark=again
	operf --append --callgraph "$prog" 0.1
	opreport --format=profile -o whole
	opreport --format=profile -o early until:again
	run -0 --separate-stderr opreport -n -l early
	assert_equal "$output" "$first"
	assert_same since:again 'whole since:again' -l --format=folded
}

@test "waits keep their time and their kinds" {
	operf --off-cpu sh -c "sleep 0.2; $prog 0.1"
	opreport --format=profile -o waits
	run -0 opreport --format=csv waits event:OFF_CPU unit-mask:1
	assert_contains "$output" OFF_CPU
	# The ledger counts waits, not their microseconds.
	opreport --format=profile -o running event:TIMER
	total=$(opreport --format=json running | jq '.columns[0].total, .sessions[0].ledger.stored' | uniq | wc -l)
	assert_equal "$total" 1
	assert_same '' waits '-l --format=csv' '--tree event:OFF_CPU' --format=folded '--by=process --format=csv'
}

@test "only what is selected is saved" {
	read -r main _ < <(file_offset "$prog" main)
	cp "$prog" secret
	echo "7 1 ../secret ../secret:$main" | env -C oprofile_data "$OP_BUILD/tests/cli/stack-session" 3
	opreport --format=profile -o part "image:$prog"
	run -0 --separate-stderr opreport -l --format=json part
	refute_contains "$output" secret
	assert_contains "$output" '"filtered":7'
	assert_same "image:$prog" part -l --tree
}

@test "generated code keeps the names that it had at each time" {
	operf --callgraph "$(workload generate)" name 0 old run 0 0.2 name 1 new run 1 0.2
	remove_maps
	opreport --format=profile -o jit
	assert_same '' jit -l '-d image-exclude:/vmlinux' --format=folded
	run -0 opreport -l jit
	assert_contains "$output" ' new'
}

@test "a classic session keeps its arcs, and loses its kernel addresses" {
	rm -r oprofile_data
	main=$(file_offset "$prog" main)
	classic_samples "$prog" "$main:9"
	classic_arcs "$prog" "$(((main + 4) << 32 | main)):4"
	classic_samples /no-vmlinux 0xffffffff81234560:5
	opreport --format=profile -o classic
	run -0 opreport -d
	assert_contains "$output" 81234560
	run -0 opreport -d classic
	refute_contains "$output" 81234560
	# The address, as a varint.
	tail -c +29 classic | python3 -c 'import sys, zlib
packed = sys.stdin.buffer.read()
sys.exit(b"\xe0\x8a\x8d\x89" in zlib.decompress(packed[packed.index(b"\x78\x9c"):]))'
	assert_same '' classic '' -l -c
}

@test "saving says which names are missing, while that can be mended" {
	strip -o stripped "$prog"
	operf ./stripped 0.1
	run -0 --separate-stderr opreport --format=profile -o nameless
	assert_contains "$stderr" 'stripped; build it without stripping'
	run -0 --separate-stderr opreport -l nameless
	assert_contains "$output" func@0x
	assert_contains "$stderr" 'stripped; it had none when the profile was saved'
}

@test "a cut, damaged or foreign file is an error" {
	size=$(stat -c %s one.profile)
	for length in 0 5 16 30 $((size / 2)) $((size - 1)); do
		head -c "$length" one.profile >bad
		assert_refused 'damaged or cut short' opreport profile:bad
	done
	for at in 10 18 21 25 29 $((size / 2)) $((size - 4)) "$size"; do
		cp one.profile bad
		printf oops | dd of=bad bs=1 seek="$at" conv=notrunc status=none
		assert_refused 'damaged or cut short' opreport -l '{' bad '}' '{' one.profile '}'
	done
	assert_refused 'is not a saved profile' opreport "profile:$prog"
	assert_refused 'is not a saved profile' opreport archive:oprofile_data/samples/current/commit
	assert_refused 'cannot read' opreport profile:oprofile_data
	assert_refused 'cannot open' opreport profile:absent
}

@test "a failed save leaves the earlier file, and nothing else" {
	mkdir out
	echo earlier >out/file
	run -1 bash -c 'trap "" XFSZ; ulimit -f 0; opreport --format=profile -o out/file one.profile 2>&1 | cat; exit "${PIPESTATUS[0]}"'
	assert_contains "$output" 'cannot write out/file'
	assert_refused 'keeps every function' opreport --format=profile -o out/file -t 1 one.profile
	assert_refused 'cannot show a difference' opreport --format=profile -o out/file '{' one.profile '}' '{' '}'
	assert_equal "$(ls -A out) $(<out/file)" 'file earlier'
}

@test "opannotate and opgprof use the program while it is the same one" {
	for how in -s -a '-s -a'; do
		read -ra words <<<"$how --format=csv $own"
		expected=$(opannotate "${words[@]}")
		run -0 --separate-stderr opannotate "${words[@]}" one.profile
		assert_equal "$output" "$expected"
	done
	opgprof -o session.out "$own"
	opgprof -o saved.out "$own" one.profile
	cmp session.out saved.out

	expected=$(opannotate -s --format=csv "$own")
	mv "$prog"{,.away}
	cp "$(workload split)" "$prog"
	run -0 --separate-stderr opannotate -s --format=csv "$own" one.profile
	assert_equal "$output" "$expected"
	assert_refused 'has changed since it was profiled' opannotate -a "$own" one.profile
	assert_refused --image-path opgprof "$own" one.profile
}

@test "oparchive and opimport say that they are not needed" {
	assert_refused 'copy the file as it is' oparchive -o out one.profile
	assert_refused 'needs no conversion' opimport -o out one.profile
	[[ ! -e out ]]
}

@test "a file with command lines is its owner's alone" {
	umask 022
	touch old
	opreport --format=profile -o new
	opreport --format=profile -o old
	opreport --format=profile >redirected
	assert_equal "$(stat -c %a new old redirected | xargs)" '600 600 600'
}

@test "a side takes files and directories together" {
	run -0 --separate-stderr opreport --absolute --format=json \
		'{' one.profile session:./oprofile_data/samples/first '}' '{' oprofile_data '}'
	assert_equal "$(jq -c '[.baseline_sessions[].name, .sessions[].name]' <<<"$output")" \
		'["current","first","current"]'
	assert_equal "$(report -l session:./oprofile_data)" "$(report -l)"
}
