# SPDX-License-Identifier: GPL-2.0-or-later
# What the suites in tests/guest/packaged/ load. tests/slow/packages.bats runs them
# under systemd, with the packages in OP_DEBS. Their tests build on each other.
# shellcheck source=guest.bash
source "${BASH_SOURCE[0]%/*}/guest.bash"

# unit_property NAME [UNIT]
unit_property() {
	systemctl show --value --property="$1" "${2:-oprofile.service}"
}

# assert_recording COLLECTOR: by the daemon that systemd watches.
assert_recording() {
	local fields='"\(.state) \(.daemon.collector) \(.daemon.pid)"'
	assert_equal "$(opcontrol --status --format=json | jq -r "$fields")" \
		"running $1 $(unit_property MainPID)"
}

# assert_named REPORT NAME...
assert_named() {
	local name
	for name in "${@:2}"; do
		assert_that "$(samples "$name" "$1") > 0" "samples in $name" || fail "$1" || return
	done
}

show_journal_on_failure() {
	[[ -n ${BATS_TEST_COMPLETED-} ]] || journalctl --no-pager --lines=30 --unit='oprofile*'
}
