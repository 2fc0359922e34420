#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Names in whatever a linker or an assembly programmer has made.
load ../lib/common
load ../lib/recorder
load ../lib/placed
load ../lib/layouts

setup() {
	enter_scratch
}

teardown() {
	end_recorder
}

# assemble ARCH: from standard input to code.o.
assemble() {
	clang --target="$1-linux-gnu" -c -x assembler -o code.o -
}

# link_with ARCH LINKER [OPTION]...: from code.o to code.
link_with() {
	local -A modes=([x86_64]=elf_x86_64 [i386]=elf_i386 [aarch64]=aarch64linux)
	local linker=ld.$2
	[[ $2 != bfd && $2 != gold ]] || linker=${1/i386/x86_64}-linux-gnu-$linker
	"$linker" -m "${modes[$1]}" "${@:3}" -o code code.o 2>link.err || fail "$(<link.err)"
}

# write_calls ARCH NAME...: _start calls each. "chosen" is an IFUNC, and the
# address of "taken" is taken, which moves its stub to .plt.got.
write_calls() {
	local call='call %s@PLT\n'
	[[ $1 != aarch64 ]] || call='bl %s\n'
	echo '.globl _start; .type _start, %function; _start:'
	# shellcheck disable=SC2059
	printf "$call" "${@:2}"
	[[ $1 != x86_64 || $* != *taken* ]] || echo 'mov taken@GOTPCREL(%rip), %rax'
	echo 'ret; .size _start, . - _start
		.globl chosen; .hidden chosen; .type chosen, %gnu_indirect_function
		chosen: ret; .size chosen, . - chosen'
}

# assert_stubs ARCH NAME...: where the Nth call goes, N samples are NAME@plt's.
assert_stubs() {
	local targets places=() expected=() n i
	mapfile -t targets < <("${1/i386/x86_64}-linux-gnu-objdump" --disassemble=_start code |
		sed -nE 's/.*\t(call|bl)\s+([0-9a-f]+) .*/0x\2/p')
	shift
	assert_equal "${#targets[@]}" $#
	for ((n = 1; n <= $#; n++)); do
		for ((i = 0; i < n; i++)); do places+=($((targets[n - 1] + i % 2 * 4))); done
		expected+=("${!n}@plt=$n")
	done
	place_samples code "${places[@]}"
	assert_equal "$(placed_rows)" "${expected[*]}"
}

# check_stubs ARCH VARIANT...: each is a linker and its options.
check_stubs() {
	local arch=$1 variant words names=(alpha beta chosen omega taken)
	shift
	for variant; do
		echo "$arch: $variant"
		read -ra words <<<"$variant"
		if [[ $variant == *-static* ]]; then
			write_calls "$arch" chosen | assemble "$arch"
			link_with "$arch" "${words[@]}"
			assert_stubs "$arch" chosen
		else
			write_calls "$arch" "${names[@]}" | assemble "$arch"
			link_with "$arch" "${words[@]}" -shared
			assert_stubs "$arch" "${names[@]}"
		fi
	done
}

@test "operf: every layout has its functions' names" {
	use_recorder operf
	check_layouts
}

@test "x86-64: each stub has the name of its function" {
	check_stubs x86_64 {bfd,gold,lld,mold}{,' -z now',' -static'} \
		'bfd -z ibtplt' 'bfd -z ibtplt -z now' 'lld -z force-ibt'
}

@test "i386: each stub has the name of its function" {
	check_stubs i386 {bfd,gold,lld,mold} {bfd,lld}' -static' 'bfd -z ibtplt'
}

@test "arm64: each stub has the name of its function" {
	check_stubs aarch64 {bfd,gold,lld,mold} {bfd,lld,mold}' -static' \
		{bfd,lld}' -z force-bti -z pac-plt' 'bfd -z force-bti -static'
}

@test "a lazy stub under IBT is its function's, and the table's head is no one's" {
	local plt
	write_calls x86_64 alpha | assemble x86_64
	link_with x86_64 bfd -z ibtplt -shared
	plt=0x$(readelf -SW code | sed -nE 's/.* \.plt +PROGBITS +([0-9a-f]+) .*/\1/p')
	place_samples code "$plt" $((plt + 15)) $((plt + 16))
	assert_equal "$(placed_rows)" '.plt=2 alpha@plt=1'
}

@test "a symbol without a size reaches as far as its unwind information" {
	local start
	assemble x86_64 <<-'END'
		.globl bare, entry, unbounded
		bare: .cfi_startproc; .skip 4; loop: .skip 4; entry: .skip 4; .cfi_endproc
		.cfi_startproc; .skip 4; .cfi_endproc
		unbounded: .skip 4
	END
	link_with x86_64 bfd -shared --eh-frame-hdr
	start=$(address_of code bare)
	place_samples code $((start + 0)) $((start + 7)) $((start + 11)) $((start + 12)) $((start + 16))
	assert_equal "$(placed_rows)" "(no symbols)=1 bare=2 entry=1 $(nameless $((start + 12)))=1"
}

@test "of aliases, the current export with the plainest name is shown" {
	local name
	{
		for name in __GI___libc_write __write write w old; do
			echo ".type $name, %function; $name: .size $name, 4"
		done
		echo '.skip 4; .globl __write, old; .weak write; .symver old, wr@OLD'
	} | assemble x86_64
	echo 'OLD { }; NEW { global: write; __write; local: old; } OLD;' >versions
	link_with x86_64 bfd -shared --version-script=versions
	name=$(address_of code w)
	place_samples code "$name"
	assert_equal "$(placed_rows)" write=1
	x86_64-linux-gnu-strip code
	place_samples code "$name"
	assert_equal "$(placed_rows)" write=1
}

@test "a damaged symbol table costs one warning, and damage anywhere no report" {
	local good sixty at size
	good=$(workload split) sixty=$(address_of "$good" sixty) size=$(stat -c %s "$good")
	for ((at = 1024; at < size; at += size / 24)); do
		cp "$good" code
		head -c 600 /dev/zero | tr '\0' '\377' |
			dd of=code bs=1 seek=$at conv=notrunc status=none
		place_samples code "$sixty"
		[[ $(placed_rows) == @(sixty|"$(nameless "$sixty")"|'(no symbols)')=1 ]] ||
			fail "damage at $at: $(placed_rows)"
	done
	head -c $((size - 100)) "$good" >code
	place_samples code "$sixty"
	assert_equal "$(placed_rows)" '(no symbols)=1'
	assert_equal "$(grep -c 'cannot read the symbols' placed.err)" 1
	assert_contains "$(tail -1 placed.err)" 'see the warning above'
}
