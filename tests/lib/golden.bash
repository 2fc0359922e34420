# SPDX-License-Identifier: GPL-2.0-or-later
# Finds the golden folder: archives of the classic tools, commands, and what
# those tools printed. It is not part of the project, and may be absent.

# golden_folder TOP: prints its path, if it is there. TOP is the checkout.
golden_folder() {
	local folder=${OP_GOLDEN:-$1/../shared/compat/golden}
	[[ -f $folder/cases.tsv ]] && realpath "$folder"
}
