# SPDX-License-Identifier: GPL-2.0-or-later
# Python 3.12 is the first to write a perf map, and Debian 12 does not have it.

# python_with_perf: prints its path, after installing it in ~/.cache if need be.
python_with_perf() {
	local home=${XDG_CACHE_HOME:-$HOME/.cache}/oprofile-ng/python3.12
	local ask='import sys; print(sys.executable)'
	python3.12 -c "$ask" 2>/dev/null && return
	if [[ ! -x $home/bin/python3.12 ]]; then
		command -v micromamba >/dev/null || return
		micromamba create -q -y -p "$home" -c conda-forge python=3.12 >&2 || return
	fi
	echo "$home/bin/python3.12"
}
