#include <stdint.h>

int compare_times(const void *a, const void *b);
