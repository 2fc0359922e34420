/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Linux 6.17 added system_dfl_wq, to replace system_unbound_wq. Since Linux 7.2
 * the kernel warns of work that is queued on the old one.
 */
#ifndef OP_COMPAT_WORKQUEUE_H
#define OP_COMPAT_WORKQUEUE_H

#include <linux/workqueue.h>

#include "probed.h"

#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#endif
