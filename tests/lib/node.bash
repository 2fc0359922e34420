# SPDX-License-Identifier: GPL-2.0-or-later
# The npm packages of tests/package.json, which are kept out of the source tree.

# node_modules: prints their folder, after installing them in ~/.cache if need be.
# Programs are in its .bin/, and `NODE_PATH=FOLDER node` can require() the rest.
node_modules() {
	node_modules_of "${BASH_SOURCE[0]%/*}/.."
}

# node_modules_of DIR: the same, for the package.json there.
node_modules_of() (
	cache=${XDG_CACHE_HOME:-$HOME/.cache}/oprofile/node
	home=$cache/$(sha256sum <"$1/package-lock.json" | cut -c-16)
	if [[ ! -d $home ]]; then
		mkdir -p "$cache" && new=$(mktemp -d "$home.XXXXXX") || exit
		trap 'rm -rf "$new"' EXIT
		chmod 755 "$new"
		cp "$1"/package{,-lock}.json "$new" || exit
		env -C "$new" npm ci --include=dev --ignore-scripts --no-audit --no-fund \
			--no-update-notifier --loglevel=error >&2 || {
			echo "npm cannot install $1/package.json; 'utils/packages test' installs npm" >&2
			exit 1
		}
		# Another run may have been quicker.
		mv -T "$new" "$home" 2>/dev/null || [[ -d $home ]] || exit
	fi
	echo "$home/node_modules"
)
