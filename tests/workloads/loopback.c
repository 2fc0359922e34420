// SPDX-License-Identifier: GPL-2.0-or-later
/* loopback [MESSAGES]: sends itself that many by SCTP. */
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>

#include "work.h"

static int must(long result, const char *what)
{
	if (result < 0) {
		perror(what);
		exit(EXIT_FAILURE);
	}
	return (int)result;
}

int main(int argc, char **argv)
{
	struct sockaddr_in place = { .sin_family = AF_INET,
				     .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct sockaddr *address = (struct sockaddr *)&place;
	socklen_t size = sizeof(place);
	int server = must(socket(AF_INET, SOCK_STREAM, IPPROTO_SCTP), "socket");
	int client = must(socket(AF_INET, SOCK_STREAM, IPPROTO_SCTP), "socket");

	must(bind(server, address, size), "bind");
	must(getsockname(server, address, &size), "getsockname");
	must(listen(server, 1), "listen");
	must(connect(client, address, size), "connect");

	int peer = must(accept(server, NULL, NULL), "accept");
	char message[64] = { 0 };
	/* Each answer acknowledges its message, so that no timer holds it up.
	 */
	for (long n = (long)number_arg(argc, argv, 1, 2000); n > 0; n--) {
		must(send(client, message, sizeof(message), 0), "send");
		must(recv(peer, message, sizeof(message), 0), "recv");
		must(send(peer, message, sizeof(message), 0), "send");
		must(recv(client, message, sizeof(message), 0), "recv");
	}
	return 0;
}
