/* Parses decimal numbers with the same result as strtod, several times faster. */
#ifndef XCHG_SPARSE_DECIMAL_H
#define XCHG_SPARSE_DECIMAL_H

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Returns the end of the number at the start of `text`, or null if there is none. Accepts Fortran's
 * D exponent, and overwrites it with E. Overflow gives infinity. */
char *scan_decimal(char *text, double *value);

#endif
