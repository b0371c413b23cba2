#pragma once

#include "model/tagstore/tag_store.hh"

namespace mtesim::model
{

struct TagPrefetcherContext
{
    const Settings &settings;
    Counters &counters;
    /** The prefetcher calls this store's prefetchTags(). */
    TagStore &store;
};

/**
 * A plug-in's prefetcher for the tag cache. The system has an instance of each
 * prefetcher that is loaded, provided that its tag store has a tag cache.
 */
class TagPrefetcher
{
  public:
    virtual ~TagPrefetcher() = default;

    /** The store has accepted a request for tags, in a measured region. */
    virtual void observe(const LineRequest &request) = 0;
};

using TagPrefetchers = Registry<TagPrefetcher, const TagPrefetcherContext &>;

} // namespace mtesim::model
