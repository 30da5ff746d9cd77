#include "tools/sfathom/export/opening_usage.hpp"

#include "common/text.hpp"

#include <cmath>
#include <numbers>

namespace fathom::snapshot {

OpeningUsage::OpeningUsage(Survey& survey)
    : begin_(survey.snapshot.manifest.begin), from_(begin_), until_(begin_),
      half_life_(
          parse_duration(survey.conf.value_of("PriorityDecayHalfLife")).value_or(Seconds())) {
    if (!survey.conf.value_of("PriorityType").ends_with("multifactor")) {
        return;
    }
    for_each_row(survey.snapshot.files[associations_file], '\t', [&](const Record& row) {
        if (!row["User"].empty()) {
            usage_[{lowercase(row["Account"]), lowercase(row["User"]),
                    std::string(row["Partition"])}];
        }
    });
    for_each_row(survey.snapshot.files[qos_file], '\t', [&](const Record& row) {
        factors_.emplace(row["Name"], parse_number<double>(row["UsageFactor"]).value_or(1));
    });
    if (const auto reset = survey.conf.value_of("PriorityUsageResetPeriod");
        reset != "NONE" && !reset.empty()) {
        survey.add_gap("Slurm resets usage by the calendar, and the simulation counts that period "
                       "from its own start.");
    }

    constexpr Seconds longest_lead = std::chrono::days(120);
    const Seconds age = survey.present - begin_;
    const bool decays = half_life_ > Seconds(0);
    const auto shares = age <= (decays ? std::min(2 * half_life_, longest_lead) : longest_lead) &&
                                !survey.hidden.contains("usage")
                            ? ask({"sshare", "-aPm", "-o", "Account,User,Partition,RawUsage"})
                            : fail("");
    if (!shares) {
        from_ -= decays ? std::min(4 * half_life_, longest_lead) : longest_lead;
        return;
    }
    until_ = survey.present;
    for_each_row(*shares, '|', [&](const Record& row) {
        if (double* usage = usage_of(row)) {
            *usage = parse_number<double>(row["RawUsage"]).value_or(0) * weight_at(until_);
        }
    });
}

double OpeningUsage::weight_at(Timestamp time) const {
    return half_life_ > Seconds(0) ? std::exp2(RealSeconds(time - begin_) / half_life_) : 1;
}

double* OpeningUsage::usage_of(const Record& record) {
    Key key{lowercase(record["Account"]), lowercase(record["User"]),
            std::string(record["Partition"])};
    auto found = usage_.find(key);
    if (found == usage_.end()) {
        key.back().clear();
        found = usage_.find(key);
    }
    return found != usage_.end() ? &found->second : nullptr;
}

void OpeningUsage::add(const Record& job, Timestamp start, Timestamp end) {
    start = std::max(start, from_);
    end = std::min(end, until_);
    double* usage = start < end ? usage_of(job) : nullptr;
    if (usage == nullptr) {
        return;
    }
    const RealSeconds weighted = half_life_ > Seconds(0) ? (weight_at(end) - weight_at(start)) *
                                                               half_life_ / std::numbers::ln2
                                                         : RealSeconds(end - start);
    const auto factor = factors_.find(job["QOS"]);
    *usage += (start < begin_ ? 1 : -1) * weighted.count() *
              amount_of("billing", job["AllocTRES"]) *
              (factor != factors_.end() ? factor->second : 1);
}

std::string OpeningUsage::table() const {
    std::string rows;
    for (const auto& [key, usage] : usage_) {
        if (usage >= 0.5) {
            add_row(rows, std::array<std::string_view, 4>{key[0], key[1], key[2],
                                                          fmt::format("{:.0f}", usage)});
        }
    }
    return rows.empty() ? "" : "Account\tUser\tPartition\tRawUsage\n" + rows;
}

} // namespace fathom::snapshot
