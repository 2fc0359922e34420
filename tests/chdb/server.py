# SPDX-License-Identifier: GPL-2.0-or-later
"""server.py LIBCHDB OPTION...: ClickHouse's own HTTP and TCP servers, until killed.

The library is `clickhouse local`, which listens while it has a query to run.
It has no HTTPS.
"""
import ctypes
import os
import sys

SERVE = """--query=SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
    SELECT sleep(1) FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null"""

chdb = ctypes.CDLL(sys.argv[1])
chdb.chdb_query_cmdline.restype = ctypes.c_void_p
chdb.chdb_result_error.argtypes = [ctypes.c_void_p]
chdb.chdb_result_error.restype = ctypes.c_char_p
words = [os.fsencode(word) for word in ["clickhouse", *sys.argv[2:], SERVE]]
result = chdb.chdb_query_cmdline(len(words), (ctypes.c_char_p * len(words))(*words))
sys.exit(f"the server has ended: {chdb.chdb_result_error(result)}")
