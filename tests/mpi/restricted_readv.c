/* Preloaded: process_vm_readv as a container may restrict it. With XCHG_TEST_READV=denied it fails;
 * with XCHG_TEST_READV=short it reads at most 5000 bytes per call. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

constexpr size_t MAX_READ_BYTES = 5000;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
[[gnu::visibility("default")]] ssize_t process_vm_readv(pid_t pid, const struct iovec *local,
                                                        unsigned long, const struct iovec *remote,
                                                        unsigned long, unsigned long flags)
{
    const char *mode = getenv("XCHG_TEST_READV");
    if (!mode || strcmp(mode, "short") != 0) {
        errno = EPERM;
        return -1;
    }
    struct iovec part = {.iov_base = local->iov_base,
                         .iov_len = MIN(local->iov_len, MAX_READ_BYTES)};
    return syscall(SYS_process_vm_readv, pid, &part, 1, remote, 1, flags);
}
