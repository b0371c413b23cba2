#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace mtesim::model
{

/**
 * A fully associative table that has LRU replacement. Unlike one wide set of
 * LruSets, a lookup takes constant time.
 */
class LruTable
{
  public:
    explicit LruTable(unsigned entries) : nodes(entries + 1)
    {
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            nodes[i].older = &nodes[(i + 1) % nodes.size()];
            nodes[i].older->newer = &nodes[i];
        }
    }

    LruTable(const LruTable &) = delete;
    LruTable &operator=(const LruTable &) = delete;

    /** Look a key up, and on a hit make it the most recently used. */
    bool use(std::uint64_t key)
    {
        if (nodes[0].older->key == key)
            return true;
        for (Node *node = bucketOf(key); node; node = node->nextInBucket) {
            if (node->key == key) {
                promote(*node);
                return true;
            }
        }
        return false;
    }

    /** Insert a key that is absent. */
    void insert(std::uint64_t key)
    {
        Node &victim = *nodes[0].newer;
        if (victim.key != Empty)
            leaveBucket(victim);
        victim.key = key;
        victim.nextInBucket = bucketOf(key);
        bucketOf(key) = &victim;
        promote(victim);
    }

    template <typename Matches>
    void eraseIf(Matches matches)
    {
        for (Node &node : nodes) {
            if (node.key == Empty || !matches(node.key))
                continue;
            leaveBucket(node);
            node.key = Empty;
            if (&node != nodes[0].newer)
                moveBehind(node, *nodes[0].newer);
        }
    }

  private:
    static constexpr std::uint64_t Empty = ~std::uint64_t{0};

    struct Node
    {
        std::uint64_t key = Empty;
        Node *older = nullptr, *newer = nullptr, *nextInBucket = nullptr;
    };

    Node *&bucketOf(std::uint64_t key)
    {
        return buckets[key % buckets.size()];
    }

    void leaveBucket(const Node &node)
    {
        Node **place = &bucketOf(node.key);
        while (*place != &node)
            place = &(*place)->nextInBucket;
        *place = node.nextInBucket;
    }

    void promote(Node &node) { moveBehind(node, nodes[0]); }

    /** Make `node` the next older than `newer`. */
    static void moveBehind(Node &node, Node &newer)
    {
        node.older->newer = node.newer;
        node.newer->older = node.older;
        node.newer = &newer;
        node.older = newer.older;
        node.older->newer = newer.older = &node;
    }

    /** A circular list in order of use. nodes[0] is its sentinel. */
    std::vector<Node> nodes;
    std::array<Node *, 512> buckets{};
};

} // namespace mtesim::model
