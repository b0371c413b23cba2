/* Tagged, mismatching and wild pointers passed to system calls. */
#include "harness.h"
#include "mte.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

struct pipe
{
    int out, in;
};

static struct pipe
new_pipe(void)
{
    int fds[2];
    CHECK_EQ(pipe2(fds, 0), 0);
    return (struct pipe){fds[0], fds[1]};
}

/* A pipe that holds one granule of PATTERN. */
static struct pipe
loaded_pipe(void)
{
    static const uint64_t words[] = {PATTERN, PATTERN};
    struct pipe pipe = new_pipe();
    CHECK_EQ(write(pipe.in, words, GRANULE), GRANULE);
    return pipe;
}

static uint64_t
read_word(int fd)
{
    uint64_t word;
    CHECK_EQ(read(fd, &word, sizeof word), sizeof word);
    return word;
}

/* Waits for a value that the word does not have: EAGAIN if it was read. */
static long
futex_compare(const void *word)
{
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 1, NULL);
}

static char *
tagged_path(void)
{
    size_t size = strlen(program_invocation_name) + 1;
    CHECK(size <= PAGE);
    return memcpy(new_tagged(size), program_invocation_name, size);
}

/* Without PR_TAGGED_ADDR_ENABLE */

CASE(tagged_buffers_need_bit_0)
{
    struct pipe pipe = loaded_pipe();
    char *p = new_tagged(GRANULE);
    set_control(SYNC);
    CHECK_ERROR(write(pipe.in, p, GRANULE), EFAULT);
    CHECK_ERROR(read(pipe.out, p, GRANULE), EFAULT);
    CHECK_EQ(load64(p), 0);
    CHECK_EQ(read_word(pipe.out), PATTERN);
}

CASE(any_bit_of_the_top_byte_needs_bit_0)
{
    char *p = with_tag(map_plain(1), 0x80);
    CHECK_ERROR(write(new_pipe().in, p, 1), EFAULT);
}

CASE(tagged_iovec_entries_need_bit_0)
{
    struct iovec vector = {new_tagged(GRANULE), GRANULE};
    CHECK_ERROR(writev(new_pipe().in, &vector, 1), EFAULT);
}

CASE(tagged_futexes_need_bit_0)
{
    CHECK_ERROR(futex_compare(new_tagged(GRANULE)), EFAULT);
}

/* Matching tags */

CASE(read_and_write_take_tagged_buffers_and_keep_the_tags)
{
    struct pipe pipe = new_pipe();
    char *from = new_tagged(LINE);
    char *to = set_tags(map_mte(2) + PAGE - 32, LINE, BAD);
    fill(from, LINE, PATTERN);
    set_mode(SYNC);
    CHECK_EQ(write(pipe.in, with_tag(from, 0xf0 | GOOD), LINE), LINE);
    CHECK_EQ(read(pipe.out, to, LINE), LINE);
    CHECK(is_filled(to, LINE, PATTERN));
    CHECK(has_tags(to, LINE, BAD));
}

CASE(vectors_and_their_entries_may_be_tagged)
{
    struct pipe pipe = new_pipe();
    struct iovec *vector = (void *)new_tagged(2 * sizeof *vector);
    char *page = map_mte(1);
    char *first = set_tags(page, GRANULE, 4);
    char *second = set_tags(page + GRANULE, GRANULE, 5);
    fill(first, GRANULE, PATTERN);
    fill(second, GRANULE, OTHER_PATTERN);
    set_mode(SYNC);
    vector[0] = (struct iovec){first, GRANULE};
    vector[1] = (struct iovec){second, GRANULE};
    CHECK_EQ(writev(pipe.in, vector, 2), 2 * GRANULE);
    vector[0].iov_base = second;
    vector[1].iov_base = first;
    CHECK_EQ(readv(pipe.out, vector, 2), 2 * GRANULE);
    CHECK(is_filled(first, GRANULE, OTHER_PATTERN));
    CHECK(is_filled(second, GRANULE, PATTERN));
}

CASE(paths_may_be_tagged)
{
    char magic[4];
    set_mode(SYNC);
    int fd = open(tagged_path(), O_RDONLY);
    CHECK(fd >= 0);
    CHECK_EQ(read(fd, magic, sizeof magic), sizeof magic);
    CHECK_EQ(memcmp(magic, "\177ELF", sizeof magic), 0);
}

CASE(structures_may_be_tagged)
{
    set_mode(SYNC);
    int *fds = (void *)new_tagged(GRANULE);
    CHECK_EQ(pipe2(fds, 0), 0);
    CHECK(fds[0] > STDERR_FILENO && fds[1] > fds[0]);

    struct timespec *pause = (void *)new_tagged(sizeof *pause);
    pause->tv_nsec = 1000;
    CHECK_EQ(nanosleep(pause, NULL), 0);

    sigset_t *set = (void *)new_tagged(sizeof *set);
    block_signal(SIGUSR1);
    CHECK_EQ(sigprocmask(SIG_BLOCK, NULL, set), 0);
    CHECK(sigismember(set, SIGUSR1));
}

CASE(futexes_may_be_tagged)
{
    set_mode(SYNC);
    CHECK_ERROR(futex_compare(new_tagged(GRANULE)), EAGAIN);
}

CASE(the_kernel_faults_in_untouched_buffers)
{
    struct pipe pipe = loaded_pipe();
    char *p = map_mte(2);
    set_mode(SYNC);
    CHECK_EQ(read(pipe.out, p, GRANULE), GRANULE);
    CHECK_EQ(load64(p), PATTERN);
    CHECK_EQ(write(pipe.in, p + PAGE, 8), 8);
    CHECK_EQ(read_word(pipe.out), 0);
}

/* Mismatches. A signal would fail these cases. */

CASE(sync_mode_refuses_a_mismatching_source)
{
    set_mode(SYNC);
    CHECK_ERROR(write(new_pipe().in, new_mismatch(), GRANULE), EFAULT);
    CHECK_ERROR(write(new_pipe().in, untagged(new_mismatch()), 1), EFAULT);
}

CASE(sync_mode_refuses_a_mismatching_destination)
{
    struct pipe pipe = loaded_pipe();
    char *p = new_mismatch();
    set_mode(SYNC);
    CHECK_ERROR(read(pipe.out, p, GRANULE), EFAULT);
    CHECK_EQ(load64(with_tag(p, GOOD)), 0);
    CHECK_EQ(read_word(pipe.out), PATTERN);
}

CASE(sync_mode_refuses_mismatching_vectors)
{
    struct pipe pipe = loaded_pipe();
    struct iovec *vector = (void *)new_tagged(sizeof *vector);
    *vector = (struct iovec){new_mismatch(), GRANULE};
    set_mode(SYNC);
    CHECK_ERROR(readv(pipe.out, vector, 1), EFAULT);
    CHECK_ERROR(writev(new_pipe().in, vector, 1), EFAULT);
    vector->iov_base = new_tagged(GRANULE);
    CHECK_ERROR(writev(pipe.in, (void *)with_tag(vector, BAD), 1), EFAULT);
}

CASE(sync_mode_refuses_a_mismatching_path)
{
    set_mode(SYNC);
    CHECK_ERROR(open(with_tag(tagged_path(), BAD), O_RDONLY), EFAULT);
}

CASE(sync_mode_refuses_a_mismatching_futex)
{
    set_mode(SYNC);
    CHECK_ERROR(futex_compare(new_mismatch()), EFAULT);
}

CASE(the_kernel_s_checks_ignore_tco)
{
    set_mode(SYNC);
    set_tco(true);
    CHECK_ERROR(write(new_pipe().in, new_mismatch(), GRANULE), EFAULT);
    CHECK_EQ(get_tco(), TCO_BIT);
}

static void
check_stops_within(ssize_t result, ssize_t valid)
{
    if (result < 0)
        CHECK_EQ(errno, EFAULT);
    else
        CHECK(result > 0 && result <= valid);
}

CASE(a_write_stops_at_a_later_mismatch)
{
    set_mode(SYNC);
    check_stops_within(write(new_pipe().in, new_tagged(LINE), 2 * LINE), LINE);
}

CASE(a_read_stops_at_a_later_mismatch)
{
    int fd = open(program_invocation_name, O_RDONLY);
    char *p = new_tagged(LINE);
    CHECK(fd >= 0);
    set_mode(SYNC);
    check_stops_within(read(fd, p, 2 * LINE), LINE);
    CHECK(is_filled(untagged(p + LINE), LINE, 0));
}

CASE(getrandom_stops_at_a_later_mismatch)
{
    char *p = new_tagged(LINE);
    set_mode(SYNC);
    check_stops_within(syscall(SYS_getrandom, p, 2 * LINE, 0), LINE);
    CHECK(is_filled(untagged(p + LINE), LINE, 0));
}

CASE(only_the_bytes_transferred_are_checked)
{
    struct pipe pipe = loaded_pipe();
    set_mode(SYNC);
    CHECK_EQ(read(pipe.out, new_tagged(GRANULE), LINE), GRANULE);
    CHECK_EQ(write(pipe.in, new_mismatch(), 0), 0);
}

static void
check_nothing_is_checked(enum mode mode)
{
    struct pipe pipe = loaded_pipe();
    char *p = new_mismatch();
    set_mode(mode);
    CHECK_ERROR(futex_compare(p), EAGAIN);
    CHECK_EQ(read(pipe.out, p, GRANULE), GRANULE);
    CHECK_EQ(write(pipe.in, p, GRANULE), GRANULE);
    CHECK_EQ(read_word(pipe.out), PATTERN);
    CHECK_EQ(memory_tag(p), GOOD);
}

CASE(mode_none_checks_no_buffer)
{
    check_nothing_is_checked(NONE);
}

CASE(async_mode_checks_no_buffer)
{
    check_nothing_is_checked(ASYNC);
}

CASE(buffers_on_plain_pages_are_not_checked)
{
    char *p = with_tag(map_plain(1), BAD);
    set_mode(SYNC);
    CHECK_EQ(read(loaded_pipe().out, p, GRANULE), GRANULE);
    CHECK_EQ(load64(p), PATTERN);
}

/* Pointers that are bad whatever their tag */

CASE(wild_pointers_give_efault)
{
    struct pipe pipe = loaded_pipe();
    char *forbidden = map_pages(2, PROT_NONE);
    char *unmapped = forbidden + PAGE;
    CHECK_EQ(munmap(unmapped, PAGE), 0);
    char *const wild[] = {forbidden, unmapped, with_tag(unmapped, GOOD),
                          (char *)16, (char *)0xffff800000000000};
    set_mode(SYNC);
    for (size_t i = 0; i < COUNT(wild); i++) {
        struct iovec vector = {wild[i], 8};
        CHECK_ERROR(syscall(SYS_read, pipe.out, wild[i], 8), EFAULT);
        CHECK_ERROR(syscall(SYS_write, pipe.in, wild[i], 8), EFAULT);
        CHECK_ERROR(writev(pipe.in, &vector, 1), EFAULT);
        CHECK_ERROR(syscall(SYS_readv, pipe.out, wild[i], 1), EFAULT);
        CHECK_ERROR(syscall(SYS_openat, AT_FDCWD, wild[i], O_RDONLY), EFAULT);
        CHECK_ERROR(syscall(SYS_pipe2, wild[i], 0), EFAULT);
        CHECK_ERROR(syscall(SYS_rt_sigaction, SIGUSR1, wild[i], NULL, 8),
                    EFAULT);
        CHECK_ERROR(futex_compare(wild[i]), EFAULT);
    }
}

CASE(a_read_only_destination_gives_efault)
{
    char *p = new_tagged(GRANULE);
    protect(p, 1, PROT_READ);
    set_mode(SYNC);
    CHECK_ERROR(read(loaded_pipe().out, p, GRANULE), EFAULT);
    CHECK_EQ(load64(p), 0);
}

CASE(a_write_stops_at_an_unmapped_page)
{
    struct pipe pipe = new_pipe();
    char *p = map_plain(2);
    CHECK_EQ(munmap(p + PAGE, PAGE), 0);
    check_stops_within(write(pipe.in, p, PAGE + LINE), PAGE);
}

/* Arguments at their limits */

CASE(a_path_can_be_too_long)
{
    char *path = memset(map_plain(2), 'a', PAGE + 1);
    CHECK_ERROR(access(path, F_OK), ENAMETOOLONG);
    CHECK_ERROR(open(path, O_RDONLY), ENAMETOOLONG);
}

CASE(the_time_calls_take_null)
{
    CHECK(syscall(SYS_times, NULL) != -1);
    CHECK_EQ(syscall(SYS_gettimeofday, NULL, NULL), 0);
}

CASE(an_absolute_sleep_leaves_the_remainder_alone)
{
    struct timespec now, left = {7, 7};
    CHECK_EQ(clock_gettime(CLOCK_MONOTONIC, &now), 0);
    CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &now, &left), 0);
    CHECK_EQ(left.tv_sec, 7);
}
