/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Telling the reader of samples that it must see while their thread lives, so
 * that it can sleep through all others. OPROFILE_IOC_NEWS says which they are.
 */
#ifndef OP_NEWS_H
#define OP_NEWS_H

#include "oprofile_uapi.h"

/* Process context, while nothing is sampled. */
void op_news_clear(void);

/* IRQ context, once @sample is in its ring. */
void op_news_check(const struct oprofile_sample *sample);

/* Whether there was any since the last call. The next will @wake the reader. */
bool op_news_take(bool wake);

/* For the device's poll method. */
bool op_news_is_urgent(void);

#endif
