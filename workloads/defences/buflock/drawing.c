#include "drawing.h"

#include <string.h>

#include "runtime/defence.h"

#define SEGMENT_BYTES 12
#define PATHS_IN_GROUP 4

static struct drawing drawing;
static uint64_t random_state;

static void
markup(const char *text)
{
    drawing.bytes = stpcpy(drawing.text + drawing.bytes, text) - drawing.text;
}

/* What the parser will report. Each ? becomes a digit. */
static void
content(const char *pattern)
{
    for (; *pattern; pattern++) {
        char next = *pattern;
        if (next == '?')
            next = (char)('0' + random_below(&random_state, 10));
        drawing.text[drawing.bytes++] = next;
        drawing.sum += (uint8_t)next;
    }
}

static void
begin_element(const char *name)
{
    markup("<");
    content(name);
}

static void
attribute(const char *name, const char *pattern, unsigned times)
{
    markup(" ");
    content(name);
    markup("=\"");
    while (times-- > 0)
        content(pattern);
    markup("\"");
}

static void
group(unsigned segments)
{
    begin_element("a");
    attribute("href", "#drawing-????", 1);
    markup(">");
    for (int i = 0; i < PATHS_IN_GROUP; i++) {
        begin_element("path");
        attribute("fill", "#??????", 1);
        attribute("d", "m??.?? ??.??",
                  1 + random_below(&random_state, 2 * segments - 1));
        attribute("fill-rule", "nonzero", 1);
        markup("/>");
    }
    begin_element("text");
    markup(">");
    content("Figure ??, part ?");
    markup("</text></a>");
}

struct drawing
draw(size_t bytes, unsigned segments)
{
    size_t longest_group =
        PAGE_BYTES + (size_t)PATHS_IN_GROUP * 2 * segments * SEGMENT_BYTES;
    drawing = (struct drawing){.text = map_untagged(bytes + longest_group)};
    random_state = first_random();
    while (drawing.bytes < bytes)
        group(segments);
    return drawing;
}
