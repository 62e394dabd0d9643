#include "cpu/watch/visit.h"

#include "device/shadow.h"

enum {
    /* With no barrier to end a page of the book, its older half is forgotten at this size. */
    MOST_BOOK_VISITS = 1 << 16,
    
};

void wg_book_close_page(struct wg_book *book, uint32_t floor)
{
    book->floor = WG_MAX(book->floor, floor);
    uint32_t kept = book->next_id - book->floor;
    if (kept > book->floor - book->first_id)
        return;
    if (kept)
        memmove(book->visits, wg_book_visit(book, book->floor), kept * sizeof *book->visits);
    book->first_id = book->floor;
}

static void start_book_over(const struct wg_cluster *cluster)
{
    struct wg_book *book = cluster->book;
    book->first_id = book->floor = book->next_id = 1;
    for (uint32_t rank = 0; rank < cluster->size; rank++) {
        struct wg_block *block = cluster->blocks[rank];
        memset(block->shared + 2 * block->shared_size, 0, WG_STAMP_PLANES * block->shared_size);
        for (uint32_t i = 0; i < block->warp_count; i++) {
            struct wg_warp_watch *watch = &block->watch->warps[i];
            watch->epoch++;
            watch->unreleased[WG_IN_SHARED] = 0;
            watch->copies.count = 0;
        }
    }
}

void wg_book_make_room(const struct wg_cluster *cluster)
{
    struct wg_book *book = cluster->book;
    if (book->next_id == WG_LAST_VISIT_ID)
        start_book_over(cluster);
    if (book->next_id - book->first_id == MOST_BOOK_VISITS)
        wg_book_close_page(book, book->next_id - MOST_BOOK_VISITS / 2);
    if (book->next_id - book->first_id == book->capacity) {
        book->capacity = WG_MAX(2 * book->capacity, 64);
        book->visits = wg_realloc(book->visits, book->capacity, sizeof *book->visits);
    }
}

uint32_t wg_visit_take(struct wg_warp *warp, const struct wg_site *site, enum wg_realm realm,
                       enum wg_access_mode mode, uint8_t bytes)
{
    bool is_copy = site->is_indirect && mode == WG_WRITE && realm == WG_IN_SHARED &&
                   site->instruction->form->opcode == WG_PTX_OP_CP_ASYNC;
    return wg_visit_take_inline(warp, site, realm, mode, bytes, is_copy);
}
