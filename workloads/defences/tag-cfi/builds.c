/* The programs, once with each instrumentation. */

#include "programs.h"

#define THIS_FRAME ((frame_record)__builtin_frame_address(0))
#define UNTIL_RETURN(undo) __attribute__((cleanup(undo))) frame_record frame

#define OWN(name) plain_##name
#define ENTER
#include "instrumented.h"

#define OWN(name) shadow_##name
#define ENTER                                                                 \
    UNTIL_RETURN(pop_shadow) =                                                \
        push_shadow(THIS_FRAME, __builtin_return_address(0))
#include "instrumented.h"

#define OWN(name) locking_##name
#define ENTER                                                                 \
    UNTIL_RETURN(unlock_return_address) =                                     \
        tag_return_address(THIS_FRAME, RESERVED_TAG)
#include "instrumented.h"

#define OWN(name) range_##name
#define ENTER
#define ENTRY entry_in_range
#include "instrumented.h"

#define OWN(name) tag_##name
#define ENTER
#define ENTRY entry_by_tag
#include "instrumented.h"

#define OWN(name) ldg_##name
#define ENTER
#define ENTRY entry_by_ldg
#include "instrumented.h"
