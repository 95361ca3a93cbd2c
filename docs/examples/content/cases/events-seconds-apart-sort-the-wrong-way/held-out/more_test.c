#include "tests/check.h"

void more_tests(void)
{
    EXPECT("apart by half the range", UINT64_C(1) << 63, 0, 1);
    EXPECT("zero against the largest time", 0, UINT64_MAX, -1);
    EXPECT("neighbours at the top of the range", UINT64_MAX - 1, UINT64_MAX, -1);
}
