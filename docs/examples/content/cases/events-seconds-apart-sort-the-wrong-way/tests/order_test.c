#include <stdio.h>

#include "check.h"
#include "order.h"

static const uint64_t SECOND = 1000000000;
static int count;

void expect(const char *name, uint64_t first, uint64_t second, int sign, const char *file, int line)
{
    int result = compare_times(&first, &second);
    int passed = (result > 0) - (result < 0) == sign;
    printf("%sok %d - %s\n", passed ? "" : "not ", ++count, name);
    if (!passed)
        printf("#   %s:%d: got %d, and its sign should be %d\n", file, line, result, sign);
}

int main(void)
{
    EXPECT("equal times", 5, 5, 0);
    EXPECT("one nanosecond earlier", 5, 6, -1);
    EXPECT("two seconds later", 2 * SECOND, 0, 1);
    EXPECT("three seconds later", 3 * SECOND, 0, 1);
    EXPECT("three seconds earlier", 0, 3 * SECOND, -1);
    EXPECT("apart by exactly 2 to the 32nd", UINT64_C(1) << 32, 0, 1);
    EXPECT("the largest time against a small one", UINT64_MAX, 7, 1);
    if (more_tests)
        more_tests();
    printf("1..%d\n", count);
    return 0;
}
