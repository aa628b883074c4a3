// One level of a make-believe game, whose templates make megabytes of debug information. The
// benchmark links many copies, each with another number in the name of its namespace.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "levels.h"

namespace level_0000
{

template <int Kind>
struct Body {
    float place[2 + Kind % 3];
    unsigned id;
    std::string name;
};

template <int Kind>
struct Spawn {
    Body<Kind> body;
};

template <int Kind>
struct Hit {
    unsigned id;
};

template <int Kind>
class System
{
  public:
    unsigned update(unsigned seed)
    {
        std::vector<std::variant<Spawn<Kind>, Hit<Kind>>> events;
        for (unsigned i = 0; i < 48; i++) {
            seed = seed * 1664525 + 1013904223;
            if (seed >> 30)
                events.emplace_back(Spawn<Kind>{{{float(seed % 997)}, seed >> 24, "crate"}});
            else
                events.emplace_back(Hit<Kind>{seed >> 22 & 255});
        }
        for (auto &event : events)
            std::visit([this](auto &each) { this->apply(each); }, event);
        std::stable_sort(bodies.begin(), bodies.end(),
                         [](auto &left, auto &right) { return left.place[0] < right.place[0]; });
        return std::accumulate(
            bodies.begin(), bodies.end(), seed,
            [this](unsigned sum, auto &body) { return sum + this->score(body); });
    }

  private:
    void apply(Spawn<Kind> &spawn)
    {
        by_id[spawn.body.id] = std::make_shared<Body<Kind>>(spawn.body);
        bodies.push_back(std::move(spawn.body));
    }

    void apply(Hit<Kind> &hit)
    {
        if (auto found = by_id.find(hit.id); found != by_id.end())
            wounded.emplace(hit.id, *found->second);
    }

    std::vector<Body<Kind>> bodies;
    std::unordered_map<unsigned, std::shared_ptr<Body<Kind>>> by_id;
    std::map<unsigned, std::optional<Body<Kind>>> wounded;
    std::function<unsigned(const Body<Kind> &)> score = [this](auto &body) {
        return body.id + unsigned(wounded.count(body.id));
    };
};

// As in a real game, most of the code does not run in a given scene.
template <int... Kinds>
unsigned play(unsigned seed, std::integer_sequence<int, Kinds...>)
{
    ((seed = Kinds % 4 == 0 || seed == 1 ? System<Kinds>().update(seed) | 2 : seed), ...);
    return seed;
}

} // namespace level_0000

static unsigned play_level(unsigned seed)
{
    return level_0000::play(seed, std::make_integer_sequence<int, 16>());
}

__attribute__((constructor)) static void enrol()
{
    add_level(play_level);
}
