// Slurm's lists of trackable resources, such as "cpu=4,mem=6G,gres/gpu=1". What they say of a
// resource that the site lacks is named as not modelled.
#pragma once

#include "select/site/pairs.hpp"
#include "select/site/site.hpp"

namespace fathom::select {

// Of each resource. Empty if the key is not there.
std::vector<double> weights_in(Pairs& pairs, std::string_view key, Site& site);

// The limits whose keys are spelled like Grp_TRES_ or Max_Jobs_PU, without the underscores.
Cap cap_in(Pairs& pairs, std::string_view prefix, std::string_view suffix, Site& site);

// Takes from the parent's cap each limit that the child's lacks.
void inherit(Cap& child, const Cap& parent);

} // namespace fathom::select
