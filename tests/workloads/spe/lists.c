/* A program for synthetic SPE records to point at. It is never run. */
struct node {
    struct node *next;
    long value;
};

/* Two counters in one cache line, and one in a line of its own. */
struct {
    long produced;
    long consumed;
} statistics __attribute__((aligned(64)));
long tickets __attribute__((aligned(64)));
struct node pool[4096] __attribute__((aligned(64)));

static inline __attribute__((always_inline)) long weigh(const struct node *node)
{
    return node->value * 3; /* line: inlined load */
}

static __attribute__((noinline)) long walk(const struct node *node)
{
    long sum = 0;
    while (node) { /* line: branch */
        sum += weigh(node);
        node = node->next; /* line: missing load */
    }
    return sum;
}

static __attribute__((noinline)) void produce(long count)
{
    statistics.produced = count; /* line: producer's store */
}

static __attribute__((noinline)) void consume(long count)
{
    statistics.consumed = count; /* line: consumer's store */
}

static __attribute__((noinline)) void draw(long number)
{
    tickets = number; /* line: ticket */
}

int main(int count, char **words)
{
    produce(count);
    consume(count);
    draw(count);
    return (int)walk(words ? pool : 0);
}
