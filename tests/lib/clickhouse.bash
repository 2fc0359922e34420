# SPDX-License-Identifier: GPL-2.0-or-later
# Private ClickHouse servers on loopback, in the directory $CLICKHOUSE. They are
# numbered from 1, and are the shards of the cluster "both". They are Debian's,
# or the current release in the library $OP_CHDB, if that is set.
# shellcheck source=unpack.bash
source "${BASH_SOURCE[0]%/*}/unpack.bash"

CLICKHOUSE_PASSWORD=$'s3cret \'"&:<%word'
export no_proxy=127.0.0.1,localhost
unset "${!OPROFILE_FLEET_@}"

# free_ports COUNT: below those that the kernel gives out, so that a port stays
# free while its server is down.
free_ports() {
	python3 - "$1" <<-'END'
		import random, socket, sys
		held = []
		while len(held) < int(sys.argv[1]):
		    try:
		        held.append(socket.create_server(("127.0.0.1", random.randrange(20000, 32000))))
		    except OSError:
		        pass
		print(*(one.getsockname()[1] for one in held), sep="\n")
	END
}

# clickhouse_port SERVER 1|2|3: for HTTP, for HTTPS, and for the other shards.
clickhouse_port() {
	sed -n "$((3 * ($1 - 1) + $2))p" "$CLICKHOUSE/ports"
}

clickhouse_url() {
	echo "http://127.0.0.1:$(clickhouse_port "$1" 1)"
}

# Users with what only a current release has, each named for its profile or its rights.
clickhouse_later_users() {
	local name rest='<password/><networks><ip>127.0.0.1</ip></networks>'
	local select='<query>GRANT SELECT ON granted.*</query>'
	cat <<-END
		<yandex>
		<profiles>
			<limited><limit>2</limit></limited>
			<cached><use_query_cache>1</use_query_cache>
				<query_cache_system_table_handling>ignore</query_cache_system_table_handling>
				<constraints><use_query_cache><readonly/></use_query_cache></constraints></cached>
			<hasty><wait_for_async_insert>0</wait_for_async_insert>
				<constraints><wait_for_async_insert><readonly/></wait_for_async_insert></constraints></hasty>
		</profiles>
		<users>
			$(for name in limited cached hasty; do echo "<$name>$rest<profile>$name</profile></$name>"; done)
			<selects>$rest<grants>$select</grants></selects>
			<inserts>$rest<grants>${select/SELECT/SELECT, INSERT}</grants></inserts>
		</users>
		</yandex>
	END
}

# The user "lax" has settings that would allow a partial answer.
clickhouse_users() {
	local rest='<networks><ip>127.0.0.1</ip></networks><quota>default</quota>' hash
	hash=$(printf %s "$CLICKHOUSE_PASSWORD" | sha256sum)
	cat <<-END
		<yandex>
		<profiles>
			<default/>
			<reader><readonly>1</readonly></reader>
			<lax><skip_unavailable_shards>1</skip_unavailable_shards>
				<distributed_group_by_no_merge>1</distributed_group_by_no_merge></lax>
		</profiles>
		<users>
			<default><password/><profile>default</profile>$rest</default>
			<reader><password/><profile>reader</profile>$rest</reader>
			<lax><password/><profile>lax</profile>$rest</lax>
			<pusher><password_sha256_hex>${hash%% *}</password_sha256_hex>
				<profile>default</profile>$rest</pusher>
		</users>
		<quotas><default/></quotas>
		</yandex>
	END
}

# clickhouse_config SERVER COUNT
clickhouse_config() {
	local i shards=
	for ((i = 1; i <= $2; i++)); do
		shards+="<shard><replica><host>127.0.0.1</host><port>$(clickhouse_port "$i" 3)</port></replica></shard>"
	done
	cat <<-END
		<yandex>
		<logger><level>warning</level><log>$CLICKHOUSE/$1/log</log></logger>
		<listen_host>127.0.0.1</listen_host>
		<http_port>$(clickhouse_port "$1" 1)</http_port>
		<https_port>$(clickhouse_port "$1" 2)</https_port>
		<tcp_port>$(clickhouse_port "$1" 3)</tcp_port>
		<openSSL><server>
			<certificateFile>$CLICKHOUSE/certificate.pem</certificateFile>
			<privateKeyFile>$CLICKHOUSE/key.pem</privateKeyFile>
			<verificationMode>none</verificationMode>
		</server></openSSL>
		<path>$CLICKHOUSE/$1/</path>
		<users_config>$CLICKHOUSE/users.xml</users_config>
		<default_profile>default</default_profile>
		<mark_cache_size>268435456</mark_cache_size>
		<timezone>Asia/Tokyo</timezone>
		<remote_servers><both>$shards</both></remote_servers>
		</yandex>
	END
}

# clickhouse_sql SERVER STATEMENT: in the database $DATABASE, if that is set.
clickhouse_sql() {
	curl -sS --fail-with-body --data-binary @- \
		"$(clickhouse_url "$1")/?database=${DATABASE:-default}" <<<"$2"
}

clickhouse_start() {
	local try server=("$OP_WORKLOADS/clickhouse-server")
	[[ -z ${OP_CHDB-} ]] || server=(env TZ=Asia/Tokyo python3
		"${BASH_SOURCE[0]%/*}/../chdb/server.py" "$OP_CHDB" --log-level=warning)
	"${server[@]}" --config-file="$CLICKHOUSE/$1/config.xml" \
		>"$CLICKHOUSE/$1/output" 2>&1 3>&- &
	echo $! >"$CLICKHOUSE/$1/pid"
	disown
	for ((try = 0; try < 600; try++)); do
		DATABASE='' clickhouse_sql "$1" 'SELECT 1' &>/dev/null && return
		kill -0 $! || break
		sleep 0.1
	done
	cat "$CLICKHOUSE/$1"/{output,log} >&2
	return 1
}

# As a power cut would.
clickhouse_kill() {
	local pid
	pid=$(<"$CLICKHOUSE/$1/pid") || return 0
	rm "$CLICKHOUSE/$1/pid"
	kill -KILL "$pid" || return 0
	while [[ $(ps -o stat= -p "$pid") == @([^Z]*|Zl*) ]]; do sleep 0.05; done
}

# clickhouse_begin DIR COUNT: starts so many.
clickhouse_begin() {
	local i
	export CLICKHOUSE=$1
	[[ -n ${OP_CHDB-} ]] || unpack_server clickhouse-server "$OP_WORKLOADS"
	mkdir -p "$1"
	free_ports $((3 * $2)) >"$1/ports"
	clickhouse_users >"$1/users.xml"
	[[ -z ${OP_CHDB-} ]] || clickhouse_later_users | install -D /dev/stdin "$1/users.d/later.xml"
	openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test \
		-addext subjectAltName=IP:127.0.0.1 \
		-keyout "$1/key.pem" -out "$1/certificate.pem" 2>/dev/null
	for ((i = 1; i <= $2; i++)); do
		mkdir -p "$1/$i"
		clickhouse_config "$i" "$2" >"$1/$i/config.xml"
		clickhouse_start "$i" || return
	done
}

clickhouse_end() {
	local file
	for file in "${CLICKHOUSE:?}"/*/pid; do
		[[ ! -f $file ]] || clickhouse_kill "$(basename "${file%/pid}")"
	done
}
