# SPDX-License-Identifier: GPL-2.0-or-later
# A private nginx with two workers, on loopback, in the current directory.
# shellcheck source=unpack.bash
source "${BASH_SOURCE[0]%/*}/unpack.bash"

# nginx_fetch DIR: leaves the program there.
nginx_fetch() {
	unpack_server nginx "$1"
}

nginx_has_workers() {
	(($(pgrep -c -P "$NGINX") == 2))
}

# Sets NGINX to the parent's pid.
start_nginx() {
	nginx_fetch "$OP_WORKLOADS"
	NGINX_PORT=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	seq 100000 >page.html
	chmod a+r page.html
	cat >nginx.conf <<-END
		daemon off; worker_processes 2; pid nginx.pid; events {}
		http {
			access_log off; gzip on; gzip_comp_level 6;
			client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
			uwsgi_temp_path temp; scgi_temp_path temp;
			server { listen 127.0.0.1:$NGINX_PORT reuseport; root .; }
		}
	END
	"$OP_WORKLOADS/nginx" -p "$PWD" -c nginx.conf -e nginx.log 3>&- &
	NGINX=$!
	wait_until nginx_has_workers
}

# load_nginx COUNT: that many requests, each on a connection of its own.
load_nginx() {
	python3 - "$NGINX_PORT" "$1" <<-'END'
		import http.client, sys
		for _ in range(int(sys.argv[2])):
		    server = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=60)
		    server.request("GET", "/page.html", headers={"Accept-Encoding": "gzip"})
		    reply = server.getresponse()
		    assert reply.status == 200 and reply.read()
	END
}
