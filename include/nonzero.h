/* The C interface, by its short name. */
#include <nonzero/nonzero.h>
