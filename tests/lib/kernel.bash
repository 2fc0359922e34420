# SPDX-License-Identifier: GPL-2.0-or-later
# Files in the forms that kernels come in, made from small programs.

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

hex_of() {
	od -An -v -tx1 "$1" | tr -d ' \n'
}

bytes_of() {
	local i
	for ((i = 0; i < ${#1}; i += 2)); do printf %b "\\x${1:i:2}"; done
}

# The header of a note that holds a build id of 20 bytes.
BUILD_ID_NOTE=040000001400000003000000474e5500

running_build_id() {
	[[ $(hex_of /sys/kernel/notes) =~ $BUILD_ID_NOTE(.{40}) ]] &&
		echo "${BASH_REMATCH[1]}"
}

# kernel_stand_in FILE BUILD_ID RELEASE: an ELF file with a kernel's marks.
kernel_stand_in() {
	bytes_of "$BUILD_ID_NOTE$2" >"$1.note"
	printf 'Linux version %s (' "$3" >"$1.banner"
	objcopy --update-section .note.gnu.build-id="$1.note" \
		--add-section .init.text="$1.banner" /bin/true "$1"
	rm "$1.note" "$1.banner"
}

running_kernel_stand_in() {
	kernel_stand_in "$1" "$(running_build_id)" "$(uname -r)"
}

# as_bzimage: the compressed input behind a header with one sector of setup.
as_bzimage() {
	head -c $((0x1f1)) /dev/zero
	printf '\1%16sHdrS%66s\20\0\0\0' '' ''
	head -c $((0x410 - 0x24c)) /dev/zero
	cat
	echo 'and what follows the payload'
}

# as_zboot: the same for EFI zboot.
as_zboot() {
	printf 'MZ\0\0zimg\100\0\0\0%52s' ''
	cat
}

# arm64_image BUILD_ID RELEASE: with a vDSO before the kernel's own note.
arm64_image() {
	printf '%56sARM\x64%4036s\177ELF' '' ''
	bytes_of "$BUILD_ID_NOTE$(printf 'ee%.0s' {1..20})"
	printf '%4096sLinux version %s (' '' "$2"
	bytes_of "$BUILD_ID_NOTE$1"
}
