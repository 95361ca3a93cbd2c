#include <stdint.h>

/* One test: the comparison of the two times must have this sign. */
#define EXPECT(name, first, second, sign) expect(name, first, second, sign, __FILE__, __LINE__)
void expect(const char *name, uint64_t first, uint64_t second, int sign, const char *file, int line);

/* It is null unless a file that defines it is linked. */
void more_tests(void) __attribute__((weak));
