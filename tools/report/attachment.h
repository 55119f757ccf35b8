/* A text file or an image to embed at the end of the acceptance page. */
#ifndef XCHG_TOOLS_REPORT_ATTACHMENT_H
#define XCHG_TOOLS_REPORT_ATTACHMENT_H

#include "common/base/text.h"

struct attachment {
    char *title;
    const char *image_type; /* a MIME type, or null for text */
    char *data;
    size_t size;
};

/* Free the attachment even on failure. */
[[nodiscard]] bool attachment_load(struct attachment *attachment, const char *path,
                                   struct error *error);
void attachment_free(struct attachment *attachment);

#endif
