// Gathers the NodeName, NodeSet or PartitionName lines of a slurm.conf.
#include "common/hostlist.hpp"
#include "select/site/conf.hpp"
#include "select/text/lines.hpp"

#include <map>

namespace fathom::select {
namespace {

constexpr std::size_t most_definitions = 200'000;

class DefinitionReader {
public:
    DefinitionReader(Scope scope, Definitions& definitions)
        : scope_(scope), definitions_(definitions) {}

    Status add(const ConfLine& line, const Pairs& own) {
        const std::string& list = line.pairs.front().second;
        Pairs whole = own;
        whole.add(defaults_);
        if (equal_ignoring_case(list, "DEFAULT")) {
            defaults_ = whole;
            return {};
        }
        const auto names = scope_ == Scope::node ? expand_hostlist(list) : std::vector{list};
        if (!names) {
            return failure_of(names);
        }
        const std::size_t fresh = keep(whole);
        std::map<std::size_t, std::size_t> amended;
        for (const std::string& name : *names) {
            const auto [known, is_new] = positions_.try_emplace(name, definitions_.names.size());
            if (is_new && positions_.size() > most_definitions) {
                return fail("the machine is past the limit of {} {}", most_definitions,
                            scope_ == Scope::node ? "nodes" : "partitions");
            }
            if (is_new) {
                definitions_.names.push_back({name, fresh});
                continue;
            }
            if (scope_ == Scope::node && line.place != set_option) {
                return fail("node {} is defined twice", excerpt(name));
            }
            std::size_t& earlier = definitions_.names[known->second].pairs;
            if (!amended.contains(earlier)) {
                Pairs merged = own;
                merged.add(definitions_.pairs[earlier]);
                amended[earlier] = keep(merged);
            }
            earlier = amended[earlier];
        }
        return {};
    }

private:
    std::size_t keep(const Pairs& pairs) {
        definitions_.pairs.push_back(pairs);
        return definitions_.pairs.size() - 1;
    }

    Scope scope_;
    Definitions& definitions_;
    Pairs defaults_;
    std::unordered_map<std::string, std::size_t> positions_;
};

} // namespace

Result<Definitions> definitions_of(const SlurmConf& conf, Scope scope, Site& site) {
    Definitions definitions;
    DefinitionReader reader(scope, definitions);
    for (const ConfLine& line : conf.lines) {
        if (scope_of(line) != scope) {
            continue;
        }
        const auto pairs = pairs_of(line, scope, site);
        if (!pairs) {
            return failure_of(pairs);
        }
        if (const Status added = reader.add(line, *pairs); !added) {
            return fail("{}: {}", line.place, added.error().message);
        }
    }
    return definitions;
}

} // namespace fathom::select
