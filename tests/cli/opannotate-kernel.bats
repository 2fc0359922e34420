#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Addresses, lines and instructions of the kernel and its modules. The sessions
# are written by kernel-session.c, so every sample's place is known.
load ../lib/common
load ../lib/kernel

setup() {
	enter_scratch
	mkdir -p files/deep
}

# find_symbol FILE NAME: sets $address and $size.
find_symbol() {
	read -r address size < <(nm -S "$1" | awk -v name="$2" '$4 == name { print "0x" $1, "0x" $2 }')
}

# Our own module. Its .text is second in the session, unlike in the file.
module_session() {
	local modules=("$OP_BUILD"/module/*/oprofile.ko) text=$((1 << 32))
	MODULE=files/deep/o-profile.ko
	cp "${modules[0]}" "$MODULE"
	find_symbol "$MODULE" init_module
	local start="$address $size start_up"
	find_symbol "$MODULE" op_cookies_create
	printf '%s\n' "$start" "$((text + address)) $size op_cookies_create" \
		"0 2" "$((text + address)) 5" "$((text + address + 1)) 3" |
		"$OP_BUILD/tests/cli/kernel-session" /o_profile "$(build_id "$MODULE")" .init.text,.text
}

# kernel_session PATH: a program stands in for the vmlinux.
kernel_session() {
	local text
	KERNEL=files/deep/vmlinux
	cp "$(workload split)" "$KERNEL"
	text=0x$(objdump -h "$KERNEL" | awk '$2 == ".text" { print $4 }')
	find_symbol "$KERNEL" sixty
	printf '%s\n' "$((address - text)) $size sixty" "$((address - text)) 7" |
		"$OP_BUILD/tests/cli/kernel-session" "$1" "$(build_id "$KERNEL")"
}

annotate() {
	opannotate --session-dir=. --assembly "$@"
}

# has_module_line OPTION...: without a word about the module.
has_module_line() {
	run -0 --separate-stderr opreport --session-dir=. -gl "$@"
	[[ $output =~ \.c:[0-9]+\ .*op_cookies_create ]]
	assert_equal "${stderr-}" ''
}

@test "a module's code is found by section name, with its calls named" {
	module_session
	run -0 annotate --image-path=files
	assert_contains "$output" 'Disassembly of section .init.text:'
	assert_contains "$output" "$(printf '%016x' "$address") <op_cookies_create>: /* op_cookies_create total:"
	[[ $output =~ (call|bl)[[:space:]]+0\ \<vzalloc ]]
	# The second sample is inside the first instruction.
	[[ $output =~ \ 8\ 80.0000\ :\ +$(printf %x "$address"): ]]
}

@test "a module has the lines that addr2line gives" {
	module_session
	local place
	place=$(addr2line -e "$MODULE" -j .text "$address")
	run -0 opreport --session-dir=. -glw --image-path=files
	[[ $output =~ 0*$(printf %x "$address")\ +8\ .*${place##*/}\ .*op_cookies_create ]]
	run -0 annotate --source --image-path=files
	assert_contains "$output" 'op_cookies_create(void)'
}

@test "without its file a module keeps its names, and the option is named" {
	module_session
	run -0 --separate-stderr opreport --session-dir=. -l
	assert_equal "$(samples op_cookies_create "$output") ${stderr-}" '8 '
	run -0 opreport --session-dir=. -gl
	assert_contains "$output" 'o_profile.ko with --image-path'
	run -1 annotate
	assert_contains "$output" 'o_profile.ko with --image-path'
	assert_equal "${#lines[@]}" 1
}

@test "the files that the kernel and its modules lack are asked for once" {
	local image
	for image in '/vmlinux ab' '/one cd .text' '/two ef .text'; do
		# shellcheck disable=SC2086
		printf '%s\n' '0 16 work' '4 1' | "$OP_BUILD/tests/cli/kernel-session" $image
	done
	run -0 --separate-stderr opreport --session-dir=. -gl
	assert_contains "$stderr" '/vmlinux, /one, /two have no source lines; install'
	assert_equal "$(wc -l <<<"$stderr")" 1
	run -1 annotate
	assert_contains "$output" 'cannot disassemble /vmlinux, /one, /two:'
	assert_equal "${#lines[@]}" 1
	run -1 opannotate --session-dir=. --source
	assert_equal "$(grep -c /vmlinux <<<"$output")" 1
	assert_contains "$output" 'no source to annotate'
}

@test "a difference asks for a module's file only if it shows lines" {
	module_session
	run -0 --separate-stderr opreport --session-dir=. -l '{' session:current '}' '{}'
	assert_equal "${stderr-}" ''
	run -0 opreport --session-dir=. -gl '{' session:current '}' '{}'
	assert_contains "$output" 'o_profile.ko with --image-path'
}

@test "another build of a module is passed over" {
	module_session
	cp "$(workload split)" "$MODULE"
	run -1 annotate --image-path=files
	assert_contains "$output" "$MODULE is not the build that was profiled"
}

@test "the vmlinux given at recording has the kernel's addresses, lines and code" {
	kernel_session "$PWD/files/deep/vmlinux"
	run -0 opreport --session-dir=. -glw
	[[ $output =~ $(printf %x "$address")\ +7\ .*(split.c|work.h):[0-9]+\ .*sixty ]]
	run -0 annotate
	[[ $output =~ \ 7\ 100.000\ :\ +$(printf %x "$address"): ]]
}

@test "a vmlinux is found through --image-path" {
	kernel_session /no-vmlinux
	run -1 annotate
	assert_contains "$output" 'vmlinux with --image-path'
	run -0 annotate --image-path=files
	assert_contains "$output" "$KERNEL:     file format"
}

@test "an archive has a module's names, and its code if that was found" {
	module_session
	local names code
	names=$(opreport --session-dir=. -l)
	code=$(annotate --image-path=files | grep -E '^ +[0-9]+ ')
	run -0 oparchive --session-dir=. -o names
	assert_equal "$output" ''
	oparchive --session-dir=. -o code --image-path=files
	rm -r files samples images
	assert_contains "$names" op_cookies_create
	assert_equal "$(opreport -l archive:names)" "$names"
	assert_equal "$(opannotate --assembly archive:code | grep -E '^ +[0-9]+ ')" "$code"
}

@test "a compressed module has its lines and code" {
	module_session
	local packer
	for packer in gzip:gz xz:xz zstd:zst; do
		mkdir "${packer#*:}"
		"${packer%:*}" -1 <"$MODULE" >"${packer#*:}/o-profile.ko.${packer#*:}"
		has_module_line --image-path="${packer#*:}"
		run -0 annotate --image-path="${packer#*:}"
		assert_contains "$output" '<vzalloc'
	done
	run -0 annotate --image-path=xz --objdump-params=-r
	assert_contains "$output" vzalloc
}

@test "a module's code and lines may come from two files, also in an archive" {
	module_session
	objcopy --only-keep-debug "$MODULE" files/o_profile.ko.debug
	strip -g "$MODULE"
	xz "$MODULE"
	run -0 annotate --source --image-path=files
	assert_contains "$output" 'op_cookies_create(void)'
	assert_contains "$output" '<vzalloc'
	oparchive --session-dir=. -o archive --image-path=files
	rm "$MODULE.xz"
	run -1 annotate --image-path=files
	assert_contains "$output" 'o_profile.ko.debug has no usable code'
	rm -r files
	run -0 opannotate --assembly --source archive:archive
	assert_contains "$output" 'op_cookies_create(void)'
	assert_contains "$output" '<vzalloc'
}

@test "a module is found where distributions put it, beside other builds" {
	module_session
	local place
	for place in lib/modules/6.0/kernel/o-profile.ko \
		usr/lib/debug/lib/modules/6.0/kernel/o-profile.ko.debug \
		usr/lib/debug/usr/lib/modules/6.0/kernel/o_profile.ko.debug; do
		install -D /bin/true root/lib/modules/5.0/o_profile.ko
		install -D "$MODULE" "root/$place"
		has_module_line --root=root
		rm -r root
	done
}

@test "a damaged module costs one warning, and no name" {
	module_session
	xz -1 <"$MODULE" | head -c 3000 >cut.xz
	head -c 3000 "$MODULE" >short
	truncate -s 100G huge
	local file option
	for file in cut.xz short huge; do
		mv "$file" "$MODULE"
		for option in -l -gl; do
			run -0 --separate-stderr opreport --session-dir=. $option --image-path=files
			assert_equal "$(samples op_cookies_create "$output") $(wc -l <<<"$stderr")" '8 1'
			assert_contains "$stderr" 'passed over'
	assert_contains "$stderr" "$MODULE"
		done
		run -1 annotate --image-path=files
		assert_equal "${#lines[@]}" 1
	done
}

@test "a file that was passed over is named, though another is found" {
	module_session
	install -D "$MODULE" root/lib/modules/6.0/o_profile.ko
	cp /bin/true "$MODULE"
	run -0 opreport --session-dir=. -gl --image-path=files --root=root
	assert_contains "$output" "$MODULE is not the build"
	assert_contains "$output" 'cookie.c:'
}

@test "without kept symbols, a matching file gives a module's names" {
	module_session
	local id
	id=$(build_id "$MODULE")
	rm -r samples images
	printf '%s\n' '0 2' "$(((1 << 32) + address)) 5" |
		"$OP_BUILD/tests/cli/kernel-session" /o_profile "$id" .init.text,.text
	run -0 opreport --session-dir=. -l --image-path=files
	assert_equal "$(samples op_cookies_create "$output")" 5
	assert_equal "$(samples init_module "$output")" 2
	cp /bin/true "$MODULE"
	run -0 opreport --session-dir=. -l --image-path=files
	assert_contains "$output" 'no symbols'
	assert_contains "$output" 'passed over'
}

@test "a vmlinuz gives the code, and a debug-only file the lines" {
	kernel_session "$PWD/vmlinuz"
	strip -o stripped "$KERNEL"
	zstd <stripped | as_bzimage >vmlinuz
	run -0 annotate
	[[ $output =~ \ 7\ 100.000\ :\ +$(printf %x "$address"): ]]
	assert_contains "$output" '<sixty+0x'
	run -0 opreport --session-dir=. -lw
	assert_contains "$output" "$(printf %x "$address") 7"
	run -0 opreport --session-dir=. -gl
	assert_contains "$output" 'debug package'
	objcopy --only-keep-debug "$KERNEL"
	run -0 annotate --source --image-path=files
	assert_contains "$output" 'vmlinuz:     file format'
	assert_contains "$output" 'sixty('
}

@test "names alone do not unpack the kernel" {
	kernel_session "$PWD/vmlinuz"
	xz <"$KERNEL" | head -c 99 | as_bzimage >vmlinuz
	run -0 --separate-stderr opreport --session-dir=. -l
	assert_equal "$(samples sixty "$output") ${stderr-}" '7 '
	run -1 annotate
	assert_contains "$output" "cannot unpack $PWD/vmlinuz"
}

@test "the kernel is found where Debian, Fedora and SUSE put it" {
	kernel_session /vmlinux
	local place
	for place in usr/lib/debug/boot/vmlinux-6.0 usr/lib/debug/lib/modules/6.0/vmlinux \
		usr/lib/debug/usr/lib/modules/6.0/vmlinux.debug boot/vmlinux-6.0.gz \
		usr/lib/modules/6.0/vmlinux.xz boot/vmlinuz-6.0 lib/modules/6.0/vmlinuz; do
		install -D /bin/true 'ro[o]t/boot/vmlinux-5.0'
		case $place in
		*vmlinuz*) gzip | as_bzimage ;;
		*.gz) gzip ;;
		*.xz) xz ;;
		*) cat ;;
		esac <"$KERNEL" >packed
		install -D packed "ro[o]t/$place"
		run -0 annotate --root='ro[o]t'
		assert_contains "$output" "$place:     file format"
		rm -r 'ro[o]t'
	done
}
