/* Addresses and ranges as texts in an arena, for messages and pages. */
#pragma once

#include "base/types/address.h"

const char *address_text(struct arena *arena, const struct address *address);

/* Returns a text such as 203.0.113.0/24. A range of one address is written as that address. */
const char *address_range_text(struct arena *arena, const struct address_range *range);

/* Returns the range that address_network() treats as one caller: an IPv4 address, or an IPv6 /64.
 */
struct address_range address_network_range(const struct address *address);
