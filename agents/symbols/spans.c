#include "agents/symbols/spans.h"

GArray *psc_spans_create(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct psc_span));
}

void psc_spans_add(GArray *spans, uint64_t start, uint64_t end, void *owner)
{
    struct psc_span span = {start, end, owner};

    if (start < end)
        g_array_append_val(spans, span);
}

static int highest_first(const void *left, const void *right)
{
    const struct psc_span *a = left;
    const struct psc_span *b = right;

    return (a->start < b->start) - (a->start > b->start);
}

void psc_spans_sort(GArray *spans)
{
    g_array_sort(spans, highest_first);
}

void *psc_spans_find(const GArray *spans, uint64_t address)
{
    const struct psc_span *all = (const struct psc_span *)spans->data;
    size_t low = 0;
    size_t high = spans->len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (all[middle].start > address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < spans->len && address < all[low].end ? all[low].owner : NULL;
}
