// SPDX-License-Identifier: GPL-2.0-or-later
#define FUNCTION newer
#include "edition.h"
