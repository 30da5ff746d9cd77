// Decides who may program a board.
#include "gres/broker/image_claims.hpp"

#include <algorithm>

namespace fathom::vfpga {

void ImageClaims::ask(const Claim& claim) {
    std::erase_if(line_, [&](const Claim& other) { return other.process == claim.process; });
    line_.push_back(claim);
}

void ImageClaims::hold(const Claim& claim) {
    drop(claim.process);
    holders_.push_back(claim);
    loaded_ = claim.image.empty() ? loaded_ : claim.image;
}

void ImageClaims::drop(pid_t process) {
    const auto is_its = [&](const Claim& claim) { return claim.process == process; };
    std::erase_if(holders_, is_its);
    std::erase_if(line_, is_its);
}

bool ImageClaims::fits(const Claim& claim) const {
    // Between the processes of one job the runtime decides, as it would without Fathom.
    return std::ranges::all_of(holders_, [&](const Claim& holder) {
        return holder.job == claim.job ||
               (mode_ == BoardMode::shared_image && holder.image == claim.image);
    });
}

std::vector<Claim>::const_iterator ImageClaims::next_to_enter(Instant now) const {
    const bool may_pass = now - line_.front().since < patience;
    const auto passing = std::ranges::find_if(line_, [&](const Claim& claim) {
        // A holder may be waiting for another process of its job.
        const bool joins_its_job = std::ranges::count(holders_, claim.job, &Claim::job) != 0;
        const bool is_loaded = !claim.image.empty() && claim.image == loaded_;
        return fits(claim) && (joins_its_job || (may_pass && is_loaded));
    });
    return passing == line_.end() && fits(line_.front()) ? line_.begin() : passing;
}

void ImageClaims::advance(Instant now, std::vector<Letter>& letters) {
    while (!line_.empty()) {
        const auto next = next_to_enter(now);
        if (next == line_.end()) {
            break;
        }
        const Claim claim = *next; // NOLINT(performance-unnecessary-copy-initialization): erased
        const bool reloads = !claim.image.empty() && claim.image != loaded_;
        hold(claim);
        letters.push_back({claim.process, {.say = Say::claimed, .flag = reloads}});
    }
}

std::string ImageClaims::save() const {
    std::vector<Words> lines{Words().add("loaded", loaded_).add("holders", holders_.size())};
    for (const Claim& claim : holders_) {
        lines.emplace_back()
            .add("process", claim.process)
            .add("job", claim.job)
            .add("image", claim.image);
    }
    return to_document(lines);
}

void ImageClaims::restore(std::span<const Words> lines) {
    for (const Words& words : lines) {
        if (const auto process = words.number<pid_t>("process"); process > 0) {
            holders_.push_back({process, words.number<std::uint32_t>("job"), words.text("image")});
        } else {
            loaded_ = words.text("loaded");
        }
    }
}

std::string claims_file_name(std::string_view node, std::string_view board) {
    return fmt::format("{}.{}.claims", node, board);
}

} // namespace fathom::vfpga
