#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# opreport --inlines, from each form of DWARF.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/debug

setup() {
	enter_scratch
}

check_inlines() {
	assert_quietly "$PLAIN_ROWS" rows
	assert_quietly "$INLINED_ROWS" rows --inlines
	assert_quietly '4 marks.h:14 inner [inlined]' squeezed rows --inlines -g -i inner
}

squeezed() {
	"$@" | tr -s ' '
}

# The archive alone must give the same rows.
check_archive() {
	oparchive -o out
	rm -r "$@" prog oprofile_data
	assert_quietly "$INLINED_ROWS" rows --inlines archive:out
}

@test "inlined code goes to the innermost function: gcc and clang, DWARF 4 and 5" {
	for compiler in {gcc,clang}' -gdwarf-'{4,5} 'gcc -g -flto' 'gcc -g -gz -no-pie'; do
		echo "$compiler"
		# shellcheck disable=SC2086
		build_marked $compiler
		check_inlines
	done
}

@test "split DWARF is read from .dwo files, and from a package" {
	for compiler in {gcc,clang}' -gdwarf-'{4,5}; do
		echo "$compiler"
		rm -f prog.dwp
		# shellcheck disable=SC2086
		build_marked $compiler -gsplit-dwarf
		check_inlines
		# No packer of Debian 12 reads gcc's DWARF 5.
		[[ $compiler != 'gcc -gdwarf-5' ]] || continue
		llvm-dwp -o prog.dwp first.dwo second.dwo
		rm ./*.dwo
		check_inlines
	done
	check_archive prog.dwp
}

build_library() {
	"$@" -O2 -fPIC -D_GNU_SOURCE -I"$OP_TOP" -c "$OP_TOP"/libutil/{map,tally}.c
	gcc -shared -o prog map.o tally.o
}

inlined_addresses() {
	sample prog <addresses
	opreport --inlines -d --format=json |
		jq -r '.rows[] | select(.inlined) | .details[].address + " " + .mangled' | sort
}

@test "in optimised code, the inlined functions are those of llvm-symbolizer" {
	for compiler in {gcc,clang}\ -gdwarf-{4,5}; do
		echo "$compiler"
		read -ra words <<<"$compiler"
		build_library "${words[@]}"
		objdump -d -j .text prog | awk -F '[ :\t]+' '/^ +[0-9a-f]+:\t.*\t/ { print $2 }' >addresses
		sed 's/^/0x/' addresses | llvm-symbolizer --obj=prog --output-style=JSON |
			jq -r 'select(.Symbol[1]) | .Address + " " + .Symbol[0].FunctionName' | sort >theirs
		assert_that "$(wc -l <theirs) > 50"
		inlined_addresses | diff - theirs
		build_library "${words[@]}" -gsplit-dwarf
		inlined_addresses | diff - theirs
	done
}

@test "a .dwo of another build is passed over, and an archive has the right ones" {
	build_marked gcc -g -gsplit-dwarf
	mv second.dwo right
	gcc -g -gsplit-dwarf -O2 -c -Dsecond=other second.c
	run -0 --separate-stderr rows --inlines
	assert_equal "$output" '2 first,3 inner [inlined],2 outer [inlined],4 second'
	assert_contains "$stderr" "passed over $PWD/second.dwo"
	rm second.dwo
	run -0 --separate-stderr rows --inlines
	assert_contains "$stderr" 'cannot find second.dwo'
	mv right second.dwo
	check_archive ./*.dwo
}

@test "a dwz file is used only if its build id matches, and is archived" {
	build_marked gcc -g -Dinner=wrong -Douter=false_
	cp prog twin
	dwz -m wrong.dwz prog twin
	build_marked gcc -g
	cp prog twin
	dwz -m right.dwz -M "$PWD/shared.dwz" prog twin
	pauses prog | sample prog

	cp wrong.dwz shared.dwz
	run -0 --separate-stderr rows --inlines
	assert_equal "$output" "$PLAIN_ROWS"
	assert_contains "$stderr" "passed over $PWD/shared.dwz"
	rm shared.dwz
	file_by_id right.dwz
	assert_quietly "$INLINED_ROWS" rows --inlines --root root
	cp right.dwz shared.dwz
	check_inlines
	check_archive shared.dwz
}

@test "C++ names are whole, and an out-of-line copy has its own row" {
	cp "$OP_TOP/tests/cli/debug/marks.h" .
	cat >prog.cc <<-'END'
		#include "marks.h"
		#define INLINE inline __attribute__((always_inline))
		namespace n { struct S { static INLINE void f(int) { MARK; } }; }
		namespace { struct T { INLINE void g() { MARK; } }; }
		void (*volatile kept)(int) = n::S::f;
		int main() { n::S::f(1); n::S::f(2); T().g(); }
	END
	for compiler in g++ clang++ 'g++ -flto'; do
		$compiler -g -O2 -o prog prog.cc
		pauses prog | sample prog
		run -0 rows --inlines
		assert_equal "${output/g()/g}" \
			'1 (anonymous namespace)::T::g [inlined],1 n::S::f(int),2 n::S::f(int) [inlined]'
	done
}

@test "details, JSON and CSV tell an inlined function" {
	build_marked gcc -g
	assert_equal "$(opreport --inlines -dg -i outer | grep -c 'marks.h:22')" 3
	assert_equal "$(opreport --inlines --format=json | jq -c '[.rows[] | select(.inlined).mangled]')" \
		'["inner","outer"]'
	assert_equal "$(opreport --inlines --format=csv | grep -c $',1,,,\r$')" 2
}
