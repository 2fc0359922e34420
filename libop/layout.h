/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names inside a session directory. */
#ifndef LIBOP_LAYOUT_H
#define LIBOP_LAYOUT_H

#define OP_SYSTEM_SESSION_DIR "/var/lib/oprofile"
#define OP_LOCAL_SESSION_DIR "oprofile_data"

#define OP_SAMPLES_DIR "samples" /* holds one directory for each session */
#define OP_CURRENT_SESSION "current"
#define OP_PREVIOUS_SESSION "previous"
#define OP_IMAGES_DIR "images" /* what the sessions keep of their images */
#define OP_SOURCES_DIR "sources" /* in an archive: source files, by path */
#define OP_LOCK_FILE "lock"
#define OP_CONTROL_SOCKET "control"
#define OP_DAEMON_LOG OP_SAMPLES_DIR "/oprofiled.log"
#define OP_OPERF_LOG OP_SAMPLES_DIR "/operf.log"
#define OP_OLD_LOG_SUFFIX ".old"
#define OP_PUSH_LOCK_FILE OP_SAMPLES_DIR "/.push"
#define OP_RESERVE_FILE OP_SAMPLES_DIR "/.reserve" /* room for a full disk */

#define OP_DEVICE_DIR "/dev/oprofile"
#define OP_DEVICE OP_DEVICE_DIR "/device"

#endif
