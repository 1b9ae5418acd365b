/* libmuster holds Debian's static usrsctp, so that a game links nothing new. That is compiled for
 * programs, and its use of the C library's in6addr_any could not be linked into a shared library.
 * This copy is private to libmuster, as all names but muster_* are. */
#include <netinet/in.h>

const struct in6_addr in6addr_any = IN6ADDR_ANY_INIT;
