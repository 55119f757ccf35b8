#include "common/transport/copy.h"

#ifdef __x86_64__

#include <immintrin.h>

constexpr size_t LINE_BYTES = 64;

[[gnu::target("avx2")]] static void stream_lines(char *to, const char *from, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += LINE_BYTES) {
        __m256i low = _mm256_loadu_si256((const void *)(from + offset));
        __m256i high = _mm256_loadu_si256((const void *)(from + offset + sizeof low));
        _mm256_stream_si256((void *)(to + offset), low);
        _mm256_stream_si256((void *)(to + offset + sizeof low), high);
    }
    _mm_sfence();
}

void copy_nontemporal(char *to, const char *from, size_t bytes)
{
    size_t head = -(uintptr_t)to % LINE_BYTES;
    if (bytes < head + LINE_BYTES || !__builtin_cpu_supports("avx2")) {
        memcpy(to, from, bytes);
        return;
    }
    size_t body = (bytes - head) / LINE_BYTES * LINE_BYTES;
    memcpy(to, from, head);
    stream_lines(to + head, from + head, body);
    memcpy(to + head + body, from + head + body, bytes - head - body);
}

#else

void copy_nontemporal(char *to, const char *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

#endif
