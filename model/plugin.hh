#pragma once

/**
 * @file
 * The one header that a plug-in includes. docs/plugins.md describes the four
 * kinds of mechanism, and examples/ has a file for three of them.
 */

#include "model/checks/check_rule.hh"
#include "model/tagstore/miss_pool.hh"
#include "model/tagstore/replacement.hh"
#include "model/tagstore/tag_cache.hh"
#include "model/tagstore/tag_prefetcher.hh"
#include "model/tagstore/tag_store_wrapper.hh"
#include "model/util/counters.hh"
#include "model/util/keys.hh"
