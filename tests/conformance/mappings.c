/* Which mappings can have PROT_MTE, and what becomes of their tags. */
#include "harness.h"
#include "mte.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum
{
    MTE = READ_WRITE | PROT_MTE,
    ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS
};

/* Gives a page's first and last granules tag GOOD and data PATTERN. */
static char *
mark(char *page)
{
    store64(set_tags(page, GRANULE, GOOD), PATTERN);
    store64(set_tags(page + PAGE - GRANULE, GRANULE, GOOD), PATTERN);
    return page;
}

static bool
holds(const char *page, unsigned tag, uint64_t data)
{
    const char *last = page + PAGE - GRANULE;
    return memory_tag(page) == tag && memory_tag(last) == tag &&
           load64(with_tag(page, tag)) == data &&
           load64(with_tag(last, tag)) == data;
}

static bool
is_marked(const char *page)
{
    return holds(page, GOOD, PATTERN);
}

static bool
is_blank(const char *page)
{
    return holds(page, 0, 0);
}

/* Whether a page has PROT_MTE: it must then both keep tags and check them. */
static bool
has_mte(char *page)
{
    char *p = page + PAGE / 2;
    bool keeps_tags = memory_tag(set_tags(p, GRANULE, GOOD)) == GOOD;
    set_mode(SYNC);
    WATCH(load64(with_tag(p, BAD)));
    set_tags(p, GRANULE, 0);
    CHECK_EQ(faults.count, keeps_tags);
    return keeps_tags;
}

static char *
map(void *address, int protection, int flags, int fd)
{
    char *p = mmap(address, PAGE, protection, flags, fd, 0);
    CHECK(p != MAP_FAILED);
    return p;
}

/* mmap and munmap */

CASE(private_anonymous_memory_starts_blank)
{
    char *p = map_mte(1);
    CHECK_EQ(p, untagged(p));
    CHECK(is_blank(p));
    CHECK(has_mte(p));
    CHECK(!has_mte(map_plain(1)));
}

CASE(shared_anonymous_memory_starts_blank)
{
    char *p = map(NULL, MTE, MAP_SHARED | MAP_ANONYMOUS, -1);
    CHECK(is_blank(p));
    CHECK(has_mte(p));
}

CASE(tagging_a_page_that_was_read_does_not_tag_others)
{
    char *p = map_mte(2);
    CHECK(is_blank(p) && is_blank(p + PAGE));
    CHECK(is_marked(mark(p)));
    CHECK(is_blank(p + PAGE));
}

CASE(map_fixed_replaces_tags_and_prot_mte)
{
    char *p = mark(map_mte(1));
    CHECK(is_blank(map(p, MTE, ANONYMOUS | MAP_FIXED, -1)));
    CHECK(is_blank(map(mark(p), READ_WRITE, ANONYMOUS | MAP_FIXED, -1)));
    CHECK(!has_mte(p));
    protect(p, 1, MTE);
    CHECK(is_blank(p));
}

CASE(reused_addresses_and_frames_start_blank)
{
    for (int round = 0; round < 4; round++) {
        char *p = map_mte(1);
        store64(p, 0);
        CHECK(is_blank(p));
        CHECK_EQ(munmap(mark(p), PAGE), 0);
    }
    CHECK(!has_mte(map_plain(1)));
}

CASE(munmap_leaves_the_neighbours)
{
    char *p = map_mte(3);
    mark(p);
    mark(p + PAGE);
    mark(p + 2 * PAGE);
    CHECK_EQ(munmap(p + PAGE, PAGE), 0);
    EXPECT_SIGNAL(SIGSEGV, SEGV_MAPERR, load64(with_tag(p + PAGE, GOOD)));
    CHECK(is_marked(p) && has_mte(p));
    CHECK(is_marked(p + 2 * PAGE) && has_mte(p + 2 * PAGE));
}

/* Files. The program's own must not be on tmpfs. */

static void
check_refuses_mte(const char *path)
{
    int fd = open(path, O_RDONLY);
    CHECK(fd >= 0);
    CHECK_ERROR(mmap(NULL, PAGE, MTE, MAP_PRIVATE, fd, 0), EINVAL);
    CHECK_ERROR(mmap(NULL, PAGE, PROT_READ | PROT_MTE, MAP_SHARED, fd, 0),
                EINVAL);
    char *p = map(NULL, READ_WRITE, MAP_PRIVATE, fd);
    CHECK_ERROR(mprotect(p, PAGE, MTE), EINVAL);
    CHECK(!has_mte(p));
    CHECK_EQ(close(fd), 0);
}

CASE(a_regular_file_refuses_prot_mte)
{
    check_refuses_mte(program_invocation_name);
}

CASE(dev_zero_refuses_prot_mte)
{
    check_refuses_mte("/dev/zero");
}

CASE(the_data_segment_refuses_prot_mte)
{
    static _Alignas(PAGE) char data[PAGE] = {1};
    CHECK(!has_mte(data));
    CHECK_ERROR(mprotect(data, PAGE, MTE), EINVAL);
}

CASE(huge_pages_refuse_prot_mte)
{
    int flags = ANONYMOUS | MAP_HUGETLB | MAP_NORESERVE;
    CHECK_ERROR(mmap(NULL, 2 << 20, MTE, flags, -1, 0), EINVAL);
}

/*
 * memfd. A system call separates accesses through different mappings of a
 * page, because a simulated core may order accesses by virtual address.
 */

static int
new_memfd(void)
{
    int fd = memfd_create("tags", 0);
    CHECK(fd >= 0);
    CHECK_EQ(ftruncate(fd, 2 * PAGE), 0);
    return fd;
}

CASE(a_memfd_takes_prot_mte)
{
    int fd = new_memfd();
    char *p = map(NULL, MTE, MAP_SHARED, fd);
    CHECK(is_blank(p));
    CHECK(has_mte(p));
    p = map(NULL, READ_WRITE, MAP_SHARED, fd);
    protect(p, 1, MTE);
    CHECK(has_mte(p));
}

CASE(mappings_of_one_page_share_its_tags)
{
    int fd = new_memfd();
    char *one = map(NULL, MTE, MAP_SHARED, fd);
    char *two = map(NULL, MTE, MAP_SHARED, fd);
    mark(one);
    set_mode(SYNC);
    CHECK(is_marked(two));
    EXPECT_SYNC_FAULT(two, load64(two));
    set_tags(two, GRANULE, BAD);
    enter_kernel();
    EXPECT_SYNC_FAULT(one, load64(with_tag(one, GOOD)));
    CHECK_EQ(load64(with_tag(one, BAD)), PATTERN);
}

CASE(tags_follow_the_file_offset)
{
    int fd = new_memfd();
    char *whole = mmap(NULL, 2 * PAGE, MTE, MAP_SHARED, fd, 0);
    CHECK(whole != MAP_FAILED);
    mark(whole + PAGE);
    char *second = mmap(NULL, PAGE, MTE, MAP_SHARED, fd, PAGE);
    CHECK(second != MAP_FAILED);
    CHECK(is_marked(second));
    CHECK(is_blank(whole));
}

CASE(a_plain_mapping_of_a_tagged_page_sees_only_data)
{
    int fd = new_memfd();
    char *tagged = mark(map(NULL, MTE, MAP_SHARED, fd));
    char *plain = map(NULL, READ_WRITE, MAP_SHARED, fd);
    set_mode(SYNC);
    CHECK(holds(plain, 0, PATTERN));
    store64(set_tags(plain, GRANULE, BAD), OTHER_PATTERN);
    enter_kernel();
    CHECK_EQ(memory_tag(tagged), GOOD);
    CHECK_EQ(load64(with_tag(tagged, GOOD)), OTHER_PATTERN);
}

CASE(a_memfd_keeps_its_tags_while_unmapped)
{
    int fd = new_memfd();
    CHECK_EQ(munmap(mark(map(NULL, MTE, MAP_SHARED, fd)), PAGE), 0);
    CHECK(is_marked(map(NULL, MTE, MAP_SHARED, fd)));
}

CASE(a_private_memfd_mapping_has_its_own_tags)
{
    int fd = new_memfd();
    char *private = mark(map(NULL, MTE, MAP_PRIVATE, fd));
    CHECK(is_blank(map(NULL, MTE, MAP_SHARED, fd)));
    CHECK(is_marked(private));
}

/* mprotect */

CASE(mprotect_adds_prot_mte_to_just_its_range)
{
    char *p = map_plain(3);
    mark(p + PAGE);
    protect(p + PAGE, 1, MTE);
    CHECK(holds(p + PAGE, 0, PATTERN));
    CHECK(!has_mte(p));
    CHECK(has_mte(p + PAGE));
    CHECK(!has_mte(p + 2 * PAGE));
}

CASE(mprotect_adds_prot_mte_to_a_reservation)
{
    char *p = map_pages(2, PROT_NONE);
    protect(p, 1, MTE);
    CHECK(is_blank(p) && has_mte(p));
    EXPECT_SIGNAL(SIGSEGV, SEGV_ACCERR, load64(p + PAGE));
}

CASE(mprotect_with_prot_mte_keeps_tags)
{
    char *p = mark(map_mte(1));
    protect(p, 1, MTE);
    CHECK(is_marked(p));
}

CASE(mprotect_cannot_remove_prot_mte)
{
    char *p = mark(map_mte(1));
    protect(p, 1, READ_WRITE);
    CHECK(is_marked(p) && has_mte(p));
    protect(p, 1, PROT_NONE);
    protect(p, 1, READ_WRITE);
    CHECK(is_marked(p) && has_mte(p));
}

CASE(mprotect_refuses_bad_ranges)
{
    char *p = map_plain(2);
    CHECK_ERROR(mprotect(p + GRANULE, PAGE, MTE), EINVAL);
    CHECK_EQ(munmap(p + PAGE, PAGE), 0);
    CHECK_ERROR(mprotect(p + PAGE, PAGE, MTE), ENOMEM);
    CHECK(!has_mte(p));
}

static void
check_gains_mte(char *page)
{
    CHECK(!has_mte(page));
    protect(page, 1, MTE);
    CHECK(has_mte(page));
}

CASE(bss_can_gain_prot_mte)
{
    static _Alignas(PAGE) char bss[2 * PAGE];
    check_gains_mte(bss + PAGE);
}

CASE(the_stack_can_gain_prot_mte)
{
    char frame[2 * PAGE];
    check_gains_mte(frame + -(uintptr_t)frame % PAGE);
}

/* brk */

static char *
grow_heap(void)
{
    char *end = sbrk(0);
    char *page = end + -(uintptr_t)end % PAGE;
    CHECK_EQ(brk(page + PAGE), 0);
    return page;
}

CASE(the_heap_can_gain_prot_mte_but_growth_does_not_inherit_it)
{
    check_gains_mte(grow_heap());
    CHECK(!has_mte(grow_heap()));
}

CASE(a_regrown_heap_page_is_plain_and_blank)
{
    char *page = grow_heap();
    protect(page, 1, MTE);
    CHECK_EQ(brk(mark(page)), 0);
    CHECK_EQ(grow_heap(), page);
    CHECK(is_blank(page));
    CHECK(!has_mte(page));
}

/* mremap */

static char *
move_to(char *from, char *to, size_t pages)
{
    return mremap(from, PAGE, pages * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to);
}

CASE(mremap_moves_tags_and_prot_mte)
{
    char *from = mark(map_mte(1));
    char *to = map_plain(2);
    CHECK_EQ(move_to(from, to, 2), to);
    CHECK(is_marked(to) && has_mte(to));
    CHECK(is_blank(to + PAGE) && has_mte(to + PAGE));
    EXPECT_SIGNAL(SIGSEGV, SEGV_MAPERR, load64(from));
}

CASE(mremap_of_a_plain_page_replaces_prot_mte)
{
    char *from = map_plain(1);
    char *to = mark(map_mte(1));
    CHECK_EQ(move_to(from, to, 1), to);
    CHECK(is_blank(to));
    CHECK(!has_mte(to));
}

CASE(mremap_moves_a_mapping_that_cannot_grow_in_place)
{
    char *p = mark(map_mte(2));
    protect(p + PAGE, 1, PROT_NONE);
    CHECK_ERROR(mremap(p, PAGE, 2 * PAGE, 0), ENOMEM);
    char *moved = mremap(p, PAGE, 2 * PAGE, MREMAP_MAYMOVE);
    CHECK(moved != MAP_FAILED && moved != p);
    CHECK(has_mte(moved + PAGE));
    CHECK(is_marked(moved));
}

CASE(mremap_grows_with_prot_mte)
{
    char *p = mremap(map_mte(1), PAGE, 2 * PAGE, MREMAP_MAYMOVE);
    CHECK(p != MAP_FAILED);
    CHECK(is_blank(p + PAGE) && has_mte(p + PAGE));
}

CASE(mremap_shrinks_and_regrows_in_place)
{
    char *p = mark(map_mte(2));
    mark(p + PAGE);
    CHECK_EQ(mremap(p, 2 * PAGE, PAGE, 0), p);
    CHECK_EQ(mremap(p, PAGE, 2 * PAGE, 0), p);
    CHECK(is_marked(p));
    CHECK(is_blank(p + PAGE) && has_mte(p + PAGE));
}

/* As realloc does to a large block, which grows in place whenever it can. */
CASE(mremap_moves_a_mapping_that_has_grown_in_place)
{
    char *p = mark(map_mte(1));
    for (size_t pages = 1; pages < 6; ++pages) {
        char *room = map_plain(pages + 1);
        CHECK_EQ(munmap(room + pages * PAGE, PAGE), 0);
        p = mremap(p, pages * PAGE, pages * PAGE,
                   MREMAP_MAYMOVE | MREMAP_FIXED, room);
        CHECK_EQ(p, room);
        CHECK_EQ(mremap(p, pages * PAGE, (pages + 1) * PAGE, 0), p);
        CHECK(is_blank(p + pages * PAGE));
        mark(p + pages * PAGE);
        for (size_t page = 0; page <= pages; ++page)
            CHECK(is_marked(p + page * PAGE));
    }
}

CASE(mremap_moves_a_grown_mapping_with_its_protection)
{
    char *p = mark(map_mte(3)), *to = map_plain(2);
    CHECK_EQ(mremap(p, 3 * PAGE, PAGE, 0), p);
    CHECK_EQ(mremap(p, PAGE, 2 * PAGE, 0), p);
    mark(p + PAGE);
    protect(p, 2, PROT_NONE);
    CHECK_EQ(mremap(p, 2 * PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to),
             to);
    EXPECT_SIGNAL(SIGSEGV, SEGV_ACCERR, load64(to + PAGE));
    protect(to, 2, MTE);
    CHECK(is_marked(to) && is_marked(to + PAGE));
}

/* madvise */

CASE(dontneed_blanks_private_pages_and_keeps_prot_mte)
{
    char *p = mark(map_mte(2));
    mark(p + PAGE);
    CHECK_EQ(madvise(p, PAGE, MADV_DONTNEED), 0);
    CHECK(is_blank(p) && has_mte(p));
    CHECK(is_marked(p + PAGE));
}

CASE(dontneed_keeps_shared_pages)
{
    char *p = mark(map(NULL, MTE, MAP_SHARED | MAP_ANONYMOUS, -1));
    CHECK_EQ(madvise(p, PAGE, MADV_DONTNEED), 0);
    CHECK(is_marked(p));
}

CASE(madv_free_keeps_or_blanks_a_page)
{
    char *p = mark(map_mte(1));
    CHECK_EQ(madvise(p, PAGE, MADV_FREE), 0);
    CHECK(is_marked(p) || is_blank(p));
    CHECK(has_mte(p));
}

/* Tagged addresses as arguments. They do not need bit 0 of the prctl value. */

CASE(munmap_strips_the_tag)
{
    char *p = map_mte(1);
    CHECK_EQ(munmap(with_tag(p, BAD), PAGE), 0);
    EXPECT_SIGNAL(SIGSEGV, SEGV_MAPERR, load64(p));
}

CASE(mprotect_strips_the_tag)
{
    char *p = map_plain(1);
    CHECK_EQ(mprotect(with_tag(p, BAD), PAGE, MTE), 0);
    CHECK(has_mte(p));
}

CASE(madvise_strips_the_tag)
{
    char *p = mark(map_mte(1));
    CHECK_EQ(madvise(with_tag(p, BAD), PAGE, MADV_DONTNEED), 0);
    CHECK(is_blank(p));
}

CASE(msync_and_mlock_strip_the_tag)
{
    char *p = with_tag(mark(map_mte(1)), BAD);
    CHECK_EQ(msync(p, PAGE, MS_SYNC), 0);
    CHECK_EQ(mlock(p, PAGE), 0);
    CHECK_EQ(munlock(p, PAGE), 0);
    CHECK(is_marked(p));
}

CASE(mincore_strips_the_tag)
{
    char *p = with_tag(mark(map_mte(1)), BAD);
    unsigned char resident = 0;
    CHECK_EQ(mincore(p, PAGE, &resident), 0);
    CHECK_EQ(resident & 1, 1);
}

CASE(mremap_strips_the_tag_of_the_old_address)
{
    char *p = map_mte(2);
    CHECK_EQ(mremap(with_tag(p, BAD), 2 * PAGE, PAGE, 0), p);
}

CASE(mprotect_strips_the_tag_with_bit_0_too)
{
    char *p = map_plain(1);
    set_mode(SYNC);
    CHECK_EQ(mprotect(with_tag(p, BAD), PAGE, MTE), 0);
    CHECK(has_mte(p));
}

/* These refuse a tagged address even when bit 0 is set. */

CASE(mremap_refuses_a_tagged_new_address)
{
    char *to = with_tag(map_plain(1), BAD);
    set_mode(NONE);
    CHECK_ERROR(move_to(map_mte(1), to, 1), EINVAL);
}

CASE(map_fixed_refuses_a_tagged_address)
{
    char *p = mark(map_mte(1));
    set_mode(NONE);
    CHECK_ERROR(
        mmap(with_tag(p, GOOD), PAGE, MTE, ANONYMOUS | MAP_FIXED, -1, 0),
        ENOMEM);
    CHECK(is_marked(p));
}

CASE(brk_refuses_a_tagged_address)
{
    char *end = sbrk(0);
    set_mode(NONE);
    CHECK_EQ(syscall(SYS_brk, with_tag(end + PAGE, GOOD)), end);
}
