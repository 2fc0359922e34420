// SPDX-License-Identifier: GPL-2.0-or-later
#define FUNCTION older
#include "edition.h"
