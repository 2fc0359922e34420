#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# opreport's fields, orders and differences, on sessions that are really recorded.
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder operf
	cp "$(workload split)" split
}

# names ARGUMENT...: the symbols of split's three hot functions, in order.
names() {
	report -lxn -i sixty,thirty,ten "$@" | awk '{ print $NF }' | xargs
}

# twins FIRST SECOND [CC_OPTION]...: builds a program that has a static spin()
# in a.c and another in b.c, linked in that order. `./twins A B` runs them for A
# and B hundred million steps. The build before goes to old/.
twins() {
	local file
	mkdir -p old
	for file in a b; do
		echo "static __attribute__((noinline)) void spin(long n)
			{ for (volatile long i = 0; i < n; i++); }
			void $file(long n) { if (n) spin(n * 100000000); }" >$file.c
	done
	echo 'long atol(const char *); void a(long), b(long);
		int main(int c, char **v) { a(atol(v[1])); b(atol(v[2])); }' >main.c
	[[ ! -f twins ]] || mv twins old
	gcc -O0 -o twins main.c "$1.c" "$2.c" "${@:3}"
}

difference() {
	report -ln -i spin -p old "$@" '{' session:previous '}' '{}'
}

@test "details add up to their symbol, with running totals" {
	record ./split 0.3
	run -0 report -dxna -i sixty
	assert_equal "$(awk 'NR == 1 { print $2 }' <<<"$output")" \
		"$(awk 'NR > 1 { sum += $2 } END { print sum }' <<<"$output")"
	assert_equal "$(awk 'END { print $5 }' <<<"$output")" 100.000
	assert_equal "${lines[0]%% *}" "$(nm split | awk '$3 == "sixty" { print substr($1, 9) }')"
}

@test "nested rows are shares of the grand total with -%" {
	record ./split 0.3
	assert_equal "$(report -dxna% | awk '/^ / { last = $5; next } NR > 1 { print last; exit }')" \
		"$(report -lxn | awk '{ print $2; exit }')"
}

@test "symbols are sorted by the keys given, and filtered before they are totalled" {
	record ./split 0.5
	assert_equal "$(names)" 'sixty thirty ten'
	assert_equal "$(names -s image,symbol)" 'sixty ten thirty'
	assert_equal "$(names -rs symbol)" 'thirty ten sixty'
	assert_equal "$(names -s vma)" "$(nm -n split | grep -owE 'sixty|thirty|ten' | xargs)"
	assert_equal "$(names -e thirty)" 'sixty ten'
	assert_share ten 100 0 "$(report -l -i ten)"
	run -0 report -l -i eleven
	assert_contains "$output" "no sample is in a symbol 'eleven'"
}

@test "op2calltree reads opreport -gdf" {
	twins a b -g
	record ./twins 1 0
	report -gdf >details
	run -0 op2calltree details
	assert_contains "$(cat oprof.out.*)" "summary: $(samples '' "$(report -l)")"
	assert_contains "$(cat oprof.out.*)" "$PWD/a.c"
	assert_contains "$(cat oprof.out.*)" fn=spin
}

@test "a difference tells namesakes apart in one build" {
	twins a b
	record ./twins 1 0
	record ./twins 0 1
	run -0 difference
	assert_equal "$(awk '{ print $3 }' <<<"$output" | LC_ALL=C sort | xargs)" '+++ ---'
}

@test "a difference pairs namesakes by their files across builds" {
	twins a b -g
	record ./twins 3 1
	twins b a -g
	record ./twins 1 3
	run -0 difference -gs debug
	assert_equal "$(awk '{ print substr($3, 1, 1) $4 }' <<<"$output" | xargs)" '-a.c:2 +b.c:2'
}

@test "a difference never pairs a function with its namesake in a new build" {
	twins a b -g
	record ./twins 1 0
	twins b a -g
	record ./twins 0 1
	run -0 difference -gs debug
	assert_equal "$(awk '{ print $3 }' <<<"$output" | xargs)" '--- +++'
}

@test "the halves of a difference must have like columns" {
	record --separate-thread "$(workload threads)" 0.2
	record "$(workload threads)" 0.2
	run -1 report -l '{' session:previous '}' '{' '}'
	assert_contains "$output" 'profile classes are incompatible'
	run -0 report -l -m tgid '{' session:previous '}' '{' '}'
	assert_contains "$output" 'diff %'
}

@test "bad mixes and bad braces get one message" {
	local line words
	while read -r line; do
		read -ra words <<<"${line%% = *}"
		run -1 report "${words[@]}"
		assert_contains "$output" "${line#* = }"
		assert_equal "${#lines[@]}" 1
	done <<-'END'
		-g = --debug-info is meaningless without --symbols
		-w = --show-address is meaningless
		-a = --accumulated is meaningless
		-i main = --include-symbols is meaningless
		-e main = --exclude-symbols is meaningless
		-l% = --global-percent is incompatible
		-cd = --callgraph is incompatible with --details
		-Xa = --accumulated is incompatible with --xml
		--sym = unknown option
		-ls size = choose from sample, image
		-V loud = choose from all, debug
		{ a } { b } = a difference is meaningless
		-d { a } { b } = incompatible with --details
		-c { a } { b } = incompatible with --callgraph
		-X { a } { b } = incompatible with --xml
		-l { a } = no second profile
		-l { a } { b = never closed
		-l { { a } } = do not nest
		-l a } = no brace is open
		-l {} { b } = only the second
		-l { a } { b } { c } = already two
		-l {a} {b} = invalid profile specification '{a}'
		archive:nowhere = cannot open nowhere
		archive:. archive:.. = only one archive
	END
}

@test "--verbose tells what was read, on standard error" {
	record ./split 0.1
	report -l -V all >out 2>err
	assert_equal "$(<out)" "$(report -l)"
	assert_contains "$(<err)" "stored ${stored:?}"
	assert_contains "$(<err)" "image $PWD/split: read from"
}

@test "a closed pipe is silent, even where SIGPIPE is ignored" {
	local reader writer
	record ./split 0.1
	mkfifo pipe
	exec {reader}<>pipe
	exec {writer}>pipe {reader}<&-
	(trap '' PIPE && report -dx 2>err 1>&"$writer")
	assert_equal "$(<err)" ''
}
