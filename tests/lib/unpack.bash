# SPDX-License-Identifier: GPL-2.0-or-later
# Debian's servers would enable a service, so tests unpack them in ~/.cache.

# unpack_server PACKAGE DIR: leaves there the program of that name.
unpack_server() {
	local cache=${XDG_CACHE_HOME:-$HOME/.cache}/oprofile/$1
	[[ ! -x $2/$1 ]] || return 0
	if [[ ! -x $cache/usr/sbin/$1 ]]; then
		mkdir -p "$cache"
		(cd "$cache" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$1" &&
			dpkg -x "$1"_*.deb . && rm "$1"_*.deb) >&2 || return
	fi
	install -D "$cache/usr/sbin/$1" "$2/$1"
}
