// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/kallsyms.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "symbol.h"

int op_symbol_describe(struct oprofile_symbol __user *user)
{
	struct oprofile_symbol *symbol;
	u64 address;
	int err;

	BUILD_BUG_ON(sizeof(symbol->text) < KSYM_SYMBOL_LEN);
	if (copy_from_user(&address, &user->address, sizeof(address)))
		return -EFAULT;
	symbol = kzalloc(sizeof(*symbol), GFP_KERNEL);
	if (!symbol)
		return -ENOMEM;
	symbol->address = address ?: (unsigned long)sprint_symbol;
	sprint_symbol(symbol->text, symbol->address);
	err = copy_to_user(user, symbol, sizeof(*symbol)) ? -EFAULT : 0;
	kfree(symbol);
	return err;
}
