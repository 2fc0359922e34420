# SPDX-License-Identifier: GPL-2.0-or-later
# A private MariaDB under sysbench. It lives in one directory, reads no option
# file and listens only on a socket there.

MARIADB_OPTIONS=(--no-defaults --innodb-log-file-size=8M
	--innodb-buffer-pool-size=64M --innodb-flush-log-at-trx-commit=0
	--innodb-use-native-aio=0 --innodb-flush-method=fsync)
((EUID)) || MARIADB_OPTIONS+=(--user=root)

mariadb_sql() {
	mariadb --no-defaults --socket="$MARIADB_DIR/socket" --user=root -e "$1"
}

# mariadb_start DIR: sets MARIADB_PID, and returns when the server answers.
mariadb_start() {
	MARIADB_DIR=$1
	/usr/sbin/mariadbd "${MARIADB_OPTIONS[@]}" --datadir="$1/data" \
		--skip-networking --socket="$1/socket" --pid-file="$1/pid" \
		>"$1/log" 2>&1 3>&- &
	MARIADB_PID=$!
	until [[ -S $1/socket ]] && mariadb_sql 'do 0'; do
		kill -0 "$MARIADB_PID" || { cat "$1/log" >&2; return 1; }
		sleep 0.2
	done
}

mariadb_stop() {
	[[ -n ${MARIADB_PID-} ]] || return 0
	kill "$MARIADB_PID"
	wait "$MARIADB_PID" || :
	MARIADB_PID=
}

# mariadb_sysbench [OPTION]... prepare|run
mariadb_sysbench() {
	sysbench oltp_read_write --mysql-socket="$MARIADB_DIR/socket" \
		--mysql-user=root --table-size=10000 --rand-type=uniform "$@"
}

# mariadb_create DIR: a data directory with sysbench's table. An emulator takes
# long over this, so guests copy one that was made outside.
mariadb_create() {
	local status=0
	mkdir -p "$1"
	mariadb-install-db "${MARIADB_OPTIONS[@]}" --datadir="$1/data" --force \
		--auth-root-authentication-method=normal --skip-test-db \
		>"$1/log" 2>&1 || { cat "$1/log" >&2; return 1; }
	mariadb_start "$1" || return
	mariadb_sql 'create database sbtest' && mariadb_sysbench prepare >/dev/null ||
		status=$?
	mariadb_stop
	return $status
}
