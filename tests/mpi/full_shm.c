/* A preloaded library under which only the first part of a shared file can be allocated. */
#include <errno.h>
#include <fcntl.h>

__attribute__((visibility("default"))) int posix_fallocate(int fd, off_t offset, off_t len)
{
    if (offset > 0)
        return ENOSPC;
    return fallocate(fd, 0, offset, len) == 0 ? 0 : errno;
}
