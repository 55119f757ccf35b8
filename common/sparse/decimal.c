#include "common/sparse/decimal.h"

#include "common/base/memory.h"

#include <float.h>

constexpr int MAX_DIGITS = 19;
constexpr int MAX_EXACT_DOUBLE_POWER = 22;
constexpr int MAX_EXACT_LONG_DOUBLE_POWER = 27;
constexpr int SATURATED_EXPONENT = 100000;

static const long double powers_of_ten[MAX_EXACT_LONG_DOUBLE_POWER + 1] = {
    1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
    1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
    1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L,
};

/* The value digits * 10^exponent; valid if digit_count <= MAX_DIGITS. */
struct decimal {
    uint64_t digits;
    long digit_count, exponent;
};

static char *scan_digits(char *text, struct decimal *number)
{
    while (number->digit_count == 0 && *text == '0')
        text++;
    uint64_t digits = number->digits;
    char *end = text;
    for (; is_digit(*end); end++)
        digits = 10 * digits + (uint64_t)(*end - '0');
    number->digits = digits;
    number->digit_count += end - text;
    return end;
}

static char *scan_exponent(char *text, struct decimal *number)
{
    if (*text != 'e' && *text != 'E' && *text != 'd' && *text != 'D')
        return text;
    char *end = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_digit(*end))
        return text;
    long exponent = 0;
    for (; is_digit(*end); end++)
        exponent = MIN(10 * exponent + (*end - '0'), SATURATED_EXPONENT);
    if (exponent == SATURATED_EXPONENT)
        number->digit_count = MAX_DIGITS + 1;
    number->exponent += text[1] == '-' ? -exponent : exponent;
    *text = 'e';
    return end;
}

/* Clinger's fast path: one operation on exact operands is correctly rounded. In long double, the
 * second rounding to double is also correct unless the result is a tie between two doubles. */
static bool try_exact_conversion(struct decimal number, double *value)
{
    long magnitude = labs(number.exponent);
    if (number.digit_count > MAX_DIGITS || magnitude > MAX_EXACT_LONG_DOUBLE_POWER)
        return false;
    if (number.digits >> DBL_MANT_DIG == 0 && magnitude <= MAX_EXACT_DOUBLE_POWER) {
        double power = (double)powers_of_ten[magnitude];
        *value =
            number.exponent < 0 ? (double)number.digits / power : (double)number.digits * power;
        return true;
    }
    long double extended = number.exponent < 0 ? number.digits / powers_of_ten[magnitude]
                                               : number.digits * powers_of_ten[magnitude];
    *value = (double)extended;
    long double reflected = extended + (extended - *value);
    bool is_tie = reflected != extended && (double)reflected == reflected;
    return (LDBL_MANT_DIG == 64 || LDBL_MANT_DIG == 113) && !is_tie;
}

char *scan_decimal(char *text, double *value)
{
    char *start = text + (*text == '-' || *text == '+');
    if (!is_digit(start[*start == '.']))
        return nullptr;
    struct decimal number = {};
    char *end = scan_digits(start, &number);
    if (*end == '.') {
        char *fraction = end + 1;
        end = scan_digits(fraction, &number);
        number.exponent = fraction - end;
    }
    end = scan_exponent(end, &number);
    if (!try_exact_conversion(number, value))
        *value = strtod(start, nullptr);
    *value *= *text == '-' ? -1 : 1;
    return end;
}
