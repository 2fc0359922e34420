# SPDX-License-Identifier: GPL-2.0-or-later
# Building, and booting a guest with the result: for tests/run and
# utils/quickstart, which set $top to the source and $build to the build directory.
: "${top:?}" "${build:?}"
sudo=()

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 1
}

# quietly COMMAND...: shows its output only if it fails, and then exits.
quietly() {
	local output
	output=$("$@" 2>&1) || {
		echo "$output" >&2
		die "failed: $*"
	}
}

# need_root WHAT: makes "${sudo[@]}" COMMAND run as root.
need_root() {
	((EUID)) || return 0
	command -v sudo >/dev/null || die "$1 need root, and there is no sudo: run this as root"
	say "$1 need root: using sudo."
	sudo true
	sudo=(sudo)
}

perf_is_for_root() {
	(($(</proc/sys/kernel/perf_event_paranoid) > 2))
}

# build_tree CONFIGURE_OPTION...: configures again only if they have changed.
build_tree() {
	say "building in $build"
	[[ -x $top/configure ]] || quietly "$top/autogen.sh"
	mkdir -p "$build"
	if [[ ! -f $build/Makefile || $(cat "$build/options" 2>/dev/null) != "$*" ]]; then
		quietly env -C "$build" "$top/configure" "$@"
		echo "$*" >"$build/options"
	fi
	quietly make -j"$(nproc)" -C "$build"
}

declare -gA releases=()

# build_for_guest SERIES: the module for that guest's kernel. The tree must have
# been configured with some kernel's headers.
build_for_guest() {
	local headers
	headers=$("$top/tests/guest/kernel-headers" "$1") || exit
	releases[$1]=${headers##*/linux-headers-}
	quietly make -C "$build" "module/${releases[$1]}/oprofile.ko" \
		KERNEL_RELEASE="${releases[$1]}" KERNEL_HEADERS="$headers"
}

# in_guest SERIES [GUEST_RUN_OPTION]... -- COMMAND...: boots, runs `make install`
# and then COMMAND, in the current directory. build_for_guest comes first.
# Debian's modules are hidden from depmod, which would spend long unpacking them.
in_guest() {
	local release=${releases[$1]} options=()
	while shift && [[ $1 != -- ]]; do options+=("$1"); done
	[[ $PWD == @(/|/tmp) ]] || options+=(-r "$PWD")
	# shellcheck disable=SC2016
	"${sudo[@]}" "$top/tests/guest/guest-run" -r "$top" -r "$build" "${options[@]}" \
		"$release" sh -ec '
		dmesg --clear
		mount -t tmpfs -o mode=755 local /usr/local
		stock=/lib/modules/$(uname -r)/kernel
		mount -t tmpfs hidden "$stock"
		make -s -C "$1" install KERNEL_RELEASE="$(uname -r)" >/dev/null
		umount "$stock"
		cd "$2"
		shift 2
		exec "$@"' sh "$build" "$PWD" "${@:2}"
}
