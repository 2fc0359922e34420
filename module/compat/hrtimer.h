/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Linux 6.13 replaced hrtimer_init() with hrtimer_setup(). */
#ifndef OP_COMPAT_HRTIMER_H
#define OP_COMPAT_HRTIMER_H

#include <linux/hrtimer.h>

#include "probed.h"

#ifndef HAVE_HRTIMER_SETUP
static inline void
hrtimer_setup(struct hrtimer *timer,
	      enum hrtimer_restart (*function)(struct hrtimer *),
	      clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#endif
