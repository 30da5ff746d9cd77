// PreemptType, PreemptMode and PreemptParameters.
#include "select/site/conf.hpp"
#include "select/site/inventory.hpp"

namespace fathom::select {

std::optional<PreemptMode> preempt_mode_in(Pairs& pairs, Site& site) {
    std::optional<PreemptMode> mode;
    for (const std::string_view word : split(pairs.text({"PreemptMode"}), ",")) {
        const auto is = [&](std::string_view name) { return equal_ignoring_case(word, name); };
        if (is("REQUEUE") || is("CANCEL") || is("OFF")) {
            mode = is("OFF") ? PreemptMode::off
                             : (is("CANCEL") ? PreemptMode::cancel : PreemptMode::requeue);
        } else if (is("SUSPEND") || is("ON") || is("GANG") || is("WITHIN") || is("PRIORITY")) {
            leave_out(site, fmt::format("PreemptMode={}", word));
            mode = is("SUSPEND") || is("ON") ? PreemptMode::off : mode;
        } else if (!is("CLUSTER")) {
            pairs.refuse(*pairs.take({"PreemptMode"}), "one of OFF, REQUEUE, CANCEL, SUSPEND");
        }
    }
    return mode;
}

void read_preemption(Pairs& settings, Site& site) {
    PreemptSettings& preemption = site.preemption;
    settings.choose({"PreemptType"}, preemption.type,
                    {{"preempt/none", PreemptType::none},
                     {"preempt/partition_prio", PreemptType::partition},
                     {"preempt/qos", PreemptType::qos},
                     {"none", PreemptType::none},
                     {"partition_prio", PreemptType::partition},
                     {"qos", PreemptType::qos}});
    preemption.mode = preempt_mode_in(settings, site).value_or(PreemptMode::off);
    for (const std::string_view word : split(settings.text({"PreemptParameters"}), ",")) {
        if (equal_ignoring_case(word, "youngest_first")) {
            preemption.youngest_first = true;
        } else {
            leave_out(site, fmt::format("PreemptParameters={}", word.substr(0, 40)));
        }
    }
    const Pair* type = settings.take({"PreemptType"});
    const bool preempts = preemption.type != PreemptType::none;
    if (preempts && settings.take({"PreemptMode"}) == nullptr) {
        settings.refuse(*type, "allowed without PreemptMode=REQUEUE or CANCEL");
    } else if (type == nullptr && preemption.mode != PreemptMode::off) {
        settings.refuse(*settings.take({"PreemptMode"}), "allowed without a PreemptType");
    }
    if (settings.text({"JobRequeue"}) == "0" && preempts) {
        leave_out(site, "JobRequeue=0");
    }
}

} // namespace fathom::select
