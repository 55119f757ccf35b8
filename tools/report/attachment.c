#include "tools/report/attachment.h"

#include "common/base/text_file.h"
#include "tools/report/inputs.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

constexpr int MAX_ATTACHMENT_BYTES = 16 << 20;

/* "out/pair_test.txt" becomes "Pair test". */
static char *make_title(const char *path)
{
    char *title = sanitize_text(basename(path));
    char *extension = strrchr(title, '.');
    if (extension && extension > title)
        *extension = '\0';
    for (char *c = title; *c; c++)
        *c = (char)(*c == '_' ? ' ' : c == title ? toupper((unsigned char)*c) : *c);
    return title;
}

static bool load_image(struct attachment *attachment, const char *path, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, "%s: %s", path, strerror(errno));
    attachment->data = allocate_array(MAX_ATTACHMENT_BYTES + 1, 1);
    attachment->size = fread(attachment->data, 1, MAX_ATTACHMENT_BYTES + 1, file);
    fclose(file);
    return (attachment->size > 0 && attachment->size <= MAX_ATTACHMENT_BYTES) ||
           FAIL(error, "%s: empty, or larger than the limit of %s", path,
                format_size(MAX_ATTACHMENT_BYTES).text);
}

static bool load_text(struct attachment *attachment, const char *path, struct error *error)
{
    struct text_file file;
    FILE *text = nullptr;
    bool ok = text_file_open(&file, path, MAX_ATTACHMENT_BYTES, error) &&
              ((text = open_memstream(&attachment->data, &attachment->size)) ||
               FAIL(error, "%s: %s", path, strerror(errno)));
    for (const char *line; ok && (line = text_file_read_line(&file));) {
        char *sanitized = sanitize_text(line);
        fprintf(text, "%s\n", sanitized);
        free(sanitized);
    }
    if (text)
        fclose(text);
    text_file_close(&file);
    return ok;
}

bool attachment_load(struct attachment *attachment, const char *path, struct error *error)
{
    const char *extension = strrchr(path, '.');
    *attachment = (struct attachment){.title = make_title(path)};
    if (extension && strcasecmp(extension, ".png") == 0)
        attachment->image_type = "image/png";
    if (extension && strcasecmp(extension, ".svg") == 0)
        attachment->image_type = "image/svg+xml";
    return (attachment->image_type ? load_image : load_text)(attachment, path, error);
}

void attachment_free(struct attachment *attachment)
{
    free(attachment->title);
    free(attachment->data);
}
